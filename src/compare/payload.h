/* What is known of one payload: its functions, who calls whom, and whether it runs. */
#pragma once

#include "compare/names.h"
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
	Symbol *symbols; /* sorted by name */
	size_t n_symbols;
	uint64_t *calls; /* sorted; the callee in the upper half, the caller in the lower */
	size_t n_calls;
	uint64_t code_size;
	unsigned ran, failed;
	SearchOutcome failure; /* the latest */
} Payload;

Payload *payload_new(const SearchBuild *build, Names *names);
void payload_free(Payload *payload);

/* Notes the run's outcome and the calls that it saw. */
void payload_add_run(Payload *payload, const SearchRun *run, Names *names);

/* NULL if the payload has no such function. */
const Symbol *payload_symbol(const Payload *payload, Name name);
bool payload_calls(const Payload *payload, Name caller, Name callee);

/* The function's caller number `index`, or NO_NAME after the last. */
Name payload_caller(const Payload *payload, Name callee, size_t index);
SearchCode payload_code(const Payload *before, const Payload *after, Name name);

/* It fails too often to be measured. A failure or two may be the board's fault. */
bool payload_is_unusable(const Payload *payload);
