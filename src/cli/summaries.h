/* The files in which `run`, `try` and `compare` leave their outcome for a CI system. */
#pragma once

#include "cli/cli.h"
#include "report/report.h"

typedef struct {
	char *junit, *markdown; /* paths, or NULL */
} Summaries;

void summaries_clear(Summaries *summaries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summaries, summaries_clear)

/* So that a wrong path shows before a hunt of hours. */
bool summaries_check(const Cli *cli, const Summaries *summaries, GError **error);

/* Whether one goes to standard output, where it stands in for the report. */
bool summaries_take_output(const Summaries *summaries);

/* These log their errors, as standard output has its one document already. */
bool summaries_write(const Summaries *summaries, const Reports *reports);
void summaries_write_trouble(const Summaries *summaries, const char *job_path, const GError *why);
