/* What `run`, `try` and `compare` share: a hunt for each job of a file, awaited and reported. */
#pragma once

#include "cli/range.h"
#include "cli/summaries.h"

typedef struct {
	Range range;
	const char *known; /* says that all has been measured before */
	double patience;
	gboolean strict, names_gains;
	Summaries summaries;
} Hunting;

void hunting_clear(Hunting *hunting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunting, hunting_clear)

/* clang-format off */
#define HUNTING_OPTION_ENTRIES(hunting) \
	{"wait-for-boards", 0, 0, G_OPTION_ARG_DOUBLE, &(hunting).patience, \
	 "When every board is lost, wait this long for one to return (default: 120)", "SECONDS"}, \
	{"junit", 0, 0, G_OPTION_ARG_FILENAME, &(hunting).summaries.junit, \
	 "Also write the outcome as JUnit XML", "FILE"}, \
	{"markdown", 0, 0, G_OPTION_ARG_FILENAME, &(hunting).summaries.markdown, \
	 "Also write a summary in Markdown", "FILE"}
/* clang-format on */

/* For the job file that is the first argument. Prints the outcome, and gives the exit status. */
int hunting_run(const Cli *cli, const Hunting *hunting);
