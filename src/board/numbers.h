/* Gathers the work and the scores of a run. Each error is ERROR_PAYLOAD, and names the number. */
#pragma once

#include "board/spec.h"
#include "score/printed.h"
#include "score/scores.h"

/* How each pattern's number was first printed. Runs that are to be compared share one. */
GHashTable *first_printed_new(void);

/* What the invocations of one pass over `run` have given so far. */
typedef struct {
	const RunSpec *spec;
	Scores *scores;            /* borrowed; it lasts over all passes */
	GHashTable *first_printed; /* borrowed, or NULL */
	double work;
	Printed *printed; /* for each of the spec's scores; its number is 0 until then */
	bool has_results;
	char *last_output;
} PassNumbers;

PassNumbers pass_numbers_start(const RunSpec *spec, Scores *scores, GHashTable *first_printed);
void pass_numbers_clear(PassNumbers *pass);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PassNumbers, pass_numbers_clear)

/* Whether any number is looked for in what `run` prints. */
bool numbers_are_printed(const RunSpec *spec);

bool pass_numbers_read_output(PassNumbers *pass, const GString *output, GError **error);
bool pass_numbers_read_results(PassNumbers *pass, const GString *content, GError **error);

/* Fails if one is missing. */
bool pass_numbers_finish(PassNumbers *pass, GError **error);
