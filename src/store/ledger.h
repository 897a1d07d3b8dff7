/* The stretches of commits that benchmarks have yet to judge. sql/014-ledger.sql explains them. */
#pragma once

#include "store/db.h"
#include "sys/array.h"

typedef enum {
	STRETCH_UNTRIED,
	STRETCH_GOOD_BUILD,
	STRETCH_BAD_BUILD,
	STRETCH_GOOD_RUN,
	STRETCH_BAD_RUN,
	STRETCH_ERROR,
	STRETCH_OTHER,
	STRETCH_CUT_SHORT,
} StretchFault;

typedef struct {
	int64_t id, job, benchmark, good, bad, hunt, config;
	const char *name; /* of the benchmark; not saved */
	const char *kind, *reason;
	StretchFault fault;
	bool is_located;
	unsigned tries;
	double retry_at;
} Stretch;

typedef struct {
	Stretch *all;
	size_t count;
} Stretches;

#define EACH_STRETCH(each, stretches)                                                              \
	Stretch *each = (stretches).all;                                                           \
	(each) < ARRAY_END((stretches).all, (stretches).count);                                    \
	(each)++

/* Those that a hunt is trying: of one benchmark, or of all if that is 0. */
Stretches store_ledger_of_hunt(Store *store, Arena *arena, int64_t hunt, int64_t benchmark);

/* Those of a job that no hunt is trying and that are not dormant, by benchmark. */
Stretches store_ledger_waiting(Store *store, Arena *arena, int64_t job);

/* Adds it, and sets its id, if that is 0. If it is due at once, its job has more to do. */
void store_ledger_save(Store *store, Stretch *stretch);
void store_ledger_remove(Store *store, int64_t stretch);

/*
 * Enters a new hunt's range for each of its benchmarks, to be tried again as `kind`. It takes over
 * the stretches that wait at its good end.
 */
void store_ledger_open(Store *store, int64_t hunt, const char *kind);

/* The hunts that have ended and still hold stretches, as a GArray of int64_t. */
GArray *store_ledger_ended_hunts(Store *store);

/* `benchmarks` are those that the job has now. */
void store_ledger_set_dormant(Store *store, int64_t job, const char *const *benchmarks);

/* Whether an error has stopped a stretch of the job that is still unjudged. */
bool store_ledger_has_error(Store *store, int64_t job);
void store_ledger_note_error(Store *store, int64_t hunt);

/* For a person: forgets the waiting stretches of a job, or of one benchmark. Gives how many. */
int64_t store_ledger_drop(Store *store, const char *job, const char *benchmark);

/* A stretch as people see it. `from` is the last commit before it. */
typedef struct {
	const char *job, *benchmark, *from, *to, *reason;
	bool is_stuck; /* false if nothing is wrong, and it only waits for its hunt */
} Unjudged;
RECORD_DECLARE(Unjudged);

enum { MOST_UNJUDGED = 1000 };

/* Of one job, or of all if that is 0. Those that are stuck come first. */
Unjudged *store_unjudged(Store *store, Arena *arena, int64_t job, size_t *count);
