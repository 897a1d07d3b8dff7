/* Gathers the work and the scores of a run. Each error is ERROR_PAYLOAD, and names the number. */
#pragma once

#include "board/spec.h"
#include "score/scores.h"

/* What the invocations of one pass over `run` have given so far. */
typedef struct {
	const RunSpec *spec;
	Scores *scores; /* borrowed; it lasts over all passes */
	double work;
	double *printed; /* for each of the spec's scores; 0: not yet */
	bool has_results;
	char *last_output;
} PassNumbers;

PassNumbers pass_numbers_start(const RunSpec *spec, Scores *scores);
void pass_numbers_clear(PassNumbers *pass);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PassNumbers, pass_numbers_clear)

/* Whether any number is looked for in what `run` prints. */
bool numbers_are_printed(const RunSpec *spec);

bool pass_numbers_read_output(PassNumbers *pass, const GString *output, GError **error);
bool pass_numbers_read_results(PassNumbers *pass, const GString *content, GError **error);

/* Fails if one is missing. */
bool pass_numbers_finish(PassNumbers *pass, GError **error);
