/* Fetches a job's repositories and finds the next range to hunt. */
#pragma once

#include "job/job.h"
#include "store/line.h"

/* Each point here is given by its commits, or is NULL. */
typedef struct {
	int64_t job;
	const json_t *baseline;
	const json_t *broken; /* a later point that does not build */
	bool retries_broken;  /* even if nothing has come after it */
	const json_t *anchor; /* if that is due to be compared */

	/* A stretch of the ledger that is due, and goes first. */
	int64_t stretch;
	const json_t *good, *bad;

	int64_t baseline_at, good_at; /* their dates, in case their commits are gone */
	const char *const *culprits;  /* that are not fixed */
	const char *const *submitted; /* those of them that the daemon has not found itself */
	const char *const *cited;     /* commits that matter if a force-push drops them */
	bool is_regular;              /* it does not merely go on from the last look */
} LookRequest;
RECORD_DECLARE(LookRequest);

typedef struct {
	const json_t *job; /* its snapshot, with the sources as they are now */
	/*
	 * From the baseline on. It begins elsewhere at the first look and after a force-push, and
	 * is that one point if there is nothing to hunt.
	 */
	Line line;
	bool from_anchor;           /* the line leads from the anchor to the baseline instead */
	bool of_stretch;            /* or it is what history still has of the stretch */
	bool anchor_lost;           /* the anchor is no longer part of the history */
	int64_t behind;             /* commits from the baseline to the tips */
	Line backfill;              /* at the first look, old history, if the job asks for that */
	const char *const *dropped; /* of `cited` or `submitted`, those not in the branch */
	const char *notice;         /* what was unusual, if anything */
} LookResult;
RECORD_DECLARE(LookResult);

LookResult *look_at_job(const Job *job, const char *state, const LookRequest *request, Arena *arena,
			GError **error);
