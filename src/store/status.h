/* The service at a glance, for `bisect status` and the dashboard. docs/service.md has the fields.
 */
#pragma once

#include "store/board.h"
#include "store/hunt.h"
#include "store/ledger.h"

typedef struct {
	const char *name, *baseline, *anchor, *broken, *problem, *notice, *review_problem;
	OptionalInt behind, hunt, looked_at, progressed_at, stalled_at;
	const Unjudged *unjudged;
	size_t unjudged_count;
	unsigned stuck; /* how many of those, which come first, are */
} StatusJob;

typedef struct {
	int64_t id;
	const char *job, *kind, *good, *bad, *problem;
	HuntState state;
	OptionalInt commits, started_at;
	unsigned builds, runs, builds_left, runs_left;
	double seconds_left;
	bool attached;
	bool served; /* an engine works on it */
} StatusHunt;

typedef struct {
	int64_t id;
	const char *kind, *resource, *summary;
	OptionalInt hunt, pid;
	double started_at;
	double usual_seconds, longest_seconds; /* of a build: of the like ones before it */
} StatusWork;

typedef struct {
	const char *name, *problem;
	BoardState state;
	bool is_used; /* a job or a running hunt names it */
	unsigned faults;
	OptionalInt failing_since, worked_at;
	double noise_common, noise_own;
} StatusBoard;

typedef struct {
	const char *job, *channel, *recipient, *subject, *state, *problem;
	unsigned tries;
	double retry_at;
	OptionalInt composed_at;
} StatusMessage;

typedef struct {
	unsigned waiting, failed, sent; /* failed in the last week, sent in the last day */
	StatusMessage *messages;        /* the first of those that wait or failed */
	size_t message_count;
} StatusOutbox;

typedef struct {
	StatusJob *jobs;
	StatusHunt *hunts; /* the unfinished ones */
	StatusWork *work;
	StatusBoard *boards;
	size_t job_count, hunt_count, work_count, board_count;
	StatusOutbox outbox;
	bool daemon;
} Status;

RECORD_DECLARE(StatusJob);
RECORD_DECLARE(StatusHunt);
RECORD_DECLARE(Status);

/* All but `daemon`, `served` and `pid`, which the database does not know. */
Status *store_status(Store *store, Arena *arena);

typedef struct {
	double shortest, median, longest; /* NaN if there were none */
} BuildTimes;

/*
 * Of the last few points that the hunt's job built. With `is_clean` set, only those that were built
 * in that way count, if there are any: a build from clean trees may take a hundred times as long.
 */
BuildTimes store_build_times(Store *store, Arena *arena, int64_t hunt, OptionalInt is_clean);

/* One hunt, whatever its state; or NULL. */
StatusHunt *store_status_of_hunt(Store *store, Arena *arena, int64_t hunt);
