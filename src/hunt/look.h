/* Fetches a job's repositories and finds the next range to hunt. */
#pragma once

#include "job/job.h"

/*
 * `request` may have the points (see hunt/lines.h) "baseline"; "broken", a later one that does
 * not build; and "anchor", if that is due to be compared. The result has:
 *
 *   "job": its snapshot, with the sources as they are now
 *   "line": from the baseline on. It begins elsewhere at the first look and after a force-push,
 *           and is that one point if there is nothing to hunt
 *   "from_anchor": true if the line leads from the anchor to the baseline instead
 *   "anchor_lost": true if the anchor is no longer part of the history
 *   "behind": commits from the baseline to the tips
 *   "backfill": at the first look, a line of old history, if the job asks for that
 *   "notice": what was unusual, if anything
 */
json_t *look_at_job(const Job *job, const char *state, const json_t *request, GError **error);
