/* What becomes of findings later: their cost is won back, or their commits are rewritten. */
#pragma once

#include "search/search.h"
#include "store/hunt.h"

/* A real finding that is not fixed. Of those that were made more than once, the newest. */
typedef struct {
	int64_t id, hunt;
	const char *first_bad, *benchmark, *metric, *score, *function;
	const char *const *group;
	SearchKind kind;
	double change, low, high;
	double after;  /* the cost just after the culprit */
	double gain;   /* of its recoveries so far, summed */
	bool is_first; /* no earlier hunt made it */
} Outstanding;

/* Those of a benchmark, the newest first, that came no later than `point` of a hunt's range. */
Outstanding *store_outstanding(Store *store, Arena *arena, const HuntRow *hunt, int64_t benchmark,
			       int64_t point, size_t *count);

/* sql/014-ledger.sql explains the members. */
typedef struct {
	int64_t finding, hunt, point;
	const char *component, *sha;
	double gain, won_back;
	bool closes;
} Recovered;

/* If it closes the finding, it closes the finding's repeats and copies too. */
void store_recovery_add(Store *store, const Recovered *recovered);

typedef struct {
	int64_t benchmark;
	const char *metric, *score;
	const char *function; /* NULL: any */
} Cost;

/* The gain at a point's commit that has been credited already. */
double store_recovery_credited(Store *store, int64_t point, const Cost *cost);

/* Makes the newest open finding in a hunt's benchmarks its parent. */
void store_recovery_set_parent(Store *store, int64_t hunt);

/* The commits of a job's newest findings that are not fixed; and of the others, with the fixes. */
const char **store_open_culprits(Store *store, Arena *arena, int64_t job);
const char **store_culprits_and_fixes(Store *store, Arena *arena, int64_t job);

/* Of those that are not fixed, the ones that only hunts of a person's range have found. */
const char **store_submitted_culprits(Store *store, Arena *arena, int64_t job);

/* For commits that are not in the branch: marks their findings, and takes back their recoveries. */
void store_commits_dropped(Store *store, int64_t job, const char *const *commits);

/* For a hunt of new commits: its culprits are in the branch, even if they once were not. */
void store_culprits_landed(Store *store, const HuntRow *hunt);

/* Ties each culprit of a hunt to the finding that it is a rebased or cherry-picked copy of. */
void store_link_copies(Store *store, int64_t hunt);
