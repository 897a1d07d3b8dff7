/* What builds and runs showed, as it is handed in. */
#pragma once

#include "compare/metric.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
	const char *name;     /* as in profiles, with clones folded; unique in its payload */
	uint64_t fingerprint; /* 0: unknown */
	uint64_t address, size;
	const size_t *callees; /* direct calls, as indices into the same array */
	size_t n_callees;
} ObservedFunction;

/* One benchmark at one point. When a component does not build, add one for each benchmark. */
typedef struct {
	int64_t point;
	size_t benchmark;
	bool broken;
	bool earlier;                      /* made for another hunt: costs nothing of the budget */
	int64_t payload;                   /* equal for equal payloads */
	const ObservedFunction *functions; /* read only if !search_knows_payload() */
	size_t n_functions;
	uint64_t code_size;
} ObservedBuild;

typedef enum {
	SEARCH_RAN,
	SEARCH_CRASHED,
	SEARCH_WRONG_OUTPUT,
	SEARCH_TIMED_OUT,
} SearchOutcome;

typedef struct {
	const char *name; /* counts that share a name are summed */
	double samples;   /* self cost; 0 where the profile gives weights alone */
	double weight;    /* summed periods; 0 to use `samples` */
} ObservedCount;

typedef struct {
	const char *caller, *callee;
} ObservedCall;

/* A number that one pass gave, and by which the benchmark is judged. */
typedef struct {
	const Metric *metric;
	const char *score; /* its name, or NULL */
	double value;      /* above zero */
	double threshold;  /* a fraction */
	bool higher_is_better;
	double sampled; /* of a duration: the seconds in the code that is sampled; 0 if not known */
} ObservedValue;

typedef struct {
	int64_t point, payload;
	SearchOutcome outcome;
	const ObservedCount *counts; /* summed over the repeats */
	size_t n_counts;
	const ObservedCall *calls; /* seen in call chains; optional */
	size_t n_calls;
	const ObservedValue *values;
	size_t n_values;
	double work; /* summed over the repeats; 0 if it is not given */
} ObservedRun;

typedef enum { SEARCH_DETECT, SEARCH_LOCATE, SEARCH_CONFIRM, SEARCH_SIZE } SearchPurpose;

/* Two runs, back to back on one board. Add it after the builds of both payloads. */
typedef struct {
	int64_t id; /* comes back as a finding's evidence */
	size_t benchmark;
	int64_t board;
	SearchPurpose purpose; /* as in the step */
	bool b_first;
	unsigned repeat; /* as in the step */
	bool earlier;    /* made for another hunt: may steer, never confirms, costs nothing */
	ObservedRun a, b;
	bool values_only; /* its samples say nothing of a commit, and were left out */
} ObservedPair;
