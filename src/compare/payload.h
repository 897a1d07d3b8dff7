/* What is known of one payload: its functions, who calls whom, and whether it runs. */
#pragma once

#include "compare/identity.h"
#include "compare/observation.h"

typedef enum {
	SEARCH_CODE_UNKNOWN,
	SEARCH_CODE_CHANGED,
	SEARCH_CODE_MOVED,
	SEARCH_CODE_IDENTICAL,
} SearchCode;

typedef struct {
	Name name;
	uint64_t fingerprint, address, size;
} Symbol;

typedef struct {
	int64_t id;
	Catalog *catalog; /* the benchmark's; NULL where nothing is known of the code */
	Meanings meanings;
	Symbol *symbols; /* sorted by name */
	size_t n_symbols;
	uint64_t *calls; /* sorted; the callee in the upper half, the caller in the lower */
	size_t n_calls;
	uint64_t code_size;
	unsigned passes[SEARCH_TIMED_OUT + 1]; /* by outcome */
} Payload;

Payload *payload_new(const ObservedBuild *build, Catalog *catalog);
void payload_free(Payload *payload);

/* Notes the run's outcome, and the functions and calls that it saw. */
void payload_add_run(Payload *payload, const ObservedRun *run, unsigned repeat);

/* Of a function that the payload or its runs have. */
Name payload_function(const Payload *payload, const char *text);

/* NULL if the payload has no such function. */
const Symbol *payload_symbol(const Payload *payload, Name name);
bool payload_calls(const Payload *payload, Name caller, Name callee);

/* The function's caller number `index`, or NO_NAME after the last. */
Name payload_caller(const Payload *payload, Name callee, size_t index);
SearchCode payload_code(const Payload *before, const Payload *after, Name name);

/* Whether two functions are one piece of code there, as after identical code folding. */
bool payload_folds(const Payload *payload, Name one, Name other);

/* Whether `outcome` is the failure `like`, or one that would hide it: a crash hides wrong output.
 */
bool outcome_is_as_bad(SearchOutcome outcome, SearchOutcome like);

/* How many of its passes failed at least that badly, and how many it has had. */
unsigned payload_failures(const Payload *payload, SearchOutcome like);
unsigned payload_passes(const Payload *payload);

/* The way in which it failed most often; SEARCH_RAN if in none. */
SearchOutcome payload_usual_failure(const Payload *payload);

/* It fails too often to be measured. A failure or two may be the board's fault. */
bool payload_is_unusable(const Payload *payload);
