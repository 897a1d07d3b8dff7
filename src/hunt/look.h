/* Fetches a job's repositories and finds the next range to hunt. */
#pragma once

#include "job/job.h"
#include "store/line.h"

typedef struct {
	int64_t job;
	const json_t *baseline; /* these three are commits, or NULL */
	const json_t *broken;   /* later ones that do not build */
	const json_t *anchor;   /* if that is due to be compared */
} LookRequest;
RECORD_DECLARE(LookRequest);

typedef struct {
	const json_t *job; /* its snapshot, with the sources as they are now */
	/*
	 * From the baseline on. It begins elsewhere at the first look and after a force-push, and
	 * is that one point if there is nothing to hunt.
	 */
	Line line;
	bool from_anchor;   /* the line leads from the anchor to the baseline instead */
	bool anchor_lost;   /* the anchor is no longer part of the history */
	int64_t behind;     /* commits from the baseline to the tips */
	Line backfill;      /* at the first look, old history, if the job asks for that */
	const char *notice; /* what was unusual, if anything */
} LookResult;
RECORD_DECLARE(LookResult);

LookResult *look_at_job(const Job *job, const char *state, const LookRequest *request, Arena *arena,
			GError **error);
