/* How commands ask for a hunt and wait for it, whether or not a daemon runs. */
#pragma once

#include "hunt/try.h"
#include "job/job.h"
#include "store/catalog.h"
#include "store/hunt.h"

enum { HUNT_DEFAULT_PATIENCE = 120 };

typedef struct {
	const char *kind; /* see hunt/kinds.c */
	const Job *job;
	/* A revision for each component, in the job's order; a NULL one is its branch's tip. */
	const char *const *good, *const *bad;
	Variant variant;               /* of the bad end */
	const char *const *benchmarks; /* names, ending with NULL; NULL: all */
	bool fresh;                    /* start anew, and reuse no build or run */
	bool is_fetched;               /* just now, for another job of its matrix */
	bool detached;                 /* for the daemon: it goes on while no command waits */
	double patience; /* seconds to wait for a lost board; 0: the default; negative: none */
	const HuntClaim *claims; /* if any, they alone are tested, on their benchmarks */
	size_t claim_count;
	const TryChange *changes; /* of a try: they go on top of `good`, in place of `bad` */
	size_t change_count;
} HuntRequest;

/*
 * Fetches, checks the range and gives a hunt's id, or 0 with an error. That is an earlier hunt if
 * the same was asked before: an unfinished one, or unless `fresh` a finished one.
 */
int64_t hunt_request(Store *store, const char *state, const HuntRequest *request, GError **error);

/* The same for the ends and the benchmarks of another hunt of that job. */
int64_t hunt_request_like(Store *store, const char *state, int64_t other, HuntRequest request,
			  GError **error);

/*
 * Shows progress until the hunt has its reports and experiments: as the engine, or by following the
 * one that holds the state folder. Fails with the cause if the hunt does, or with
 * ERROR_INTERRUPTED.
 */
bool hunt_await(Store *store, const char *state, int64_t hunt, GError **error);

/* Its two halves, for hunts that go on side by side. The list ends with 0. */
bool hunts_await(Store *store, const char *state, const int64_t *hunts, GError **error);
bool hunt_check_end(Store *store, int64_t hunt, GError **error);
