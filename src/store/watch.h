/* Where the daemon stands with each job. sql/003-service.sql explains the members. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t job, baseline, broken, anchor, anchor_age, anchor_checked, hunt, behind;
	bool requested, has_more;
	double looked_at, look_at, progressed_at, stalled_at;
	bool has_problem; /* not saved */
} Watch;

Watch store_watch(Store *store, int64_t job);
void store_watch_save(Store *store, const Watch *watch);

/* Starts to watch a job if need be, and asks for a look at it now. */
void store_watch_request(Store *store, int64_t job);

/* The ids of all watched jobs. */
GArray *store_watched_jobs(Store *store);

/* Of the jobs with this one's file, repositories and branches, that of the last looked at; or 0. */
int64_t store_watch_sibling_baseline(Store *store, int64_t job);

char *store_watch_problem(Store *store, int64_t job);
void store_watch_set_problem(Store *store, int64_t job, const char *problem);
void store_watch_set_notice(Store *store, int64_t job, const char *notice);

/* When any job was last looked at. */
double store_watch_last_look(Store *store);

/* For a clock that was set back: all that waited for a time is due, and nothing is dated later. */
void store_forget_deadlines(Store *store, double now);

/* Forgets the problem and the stall. With a `hunt`, only if that is the watch's own. */
void store_watch_progress(Store *store, int64_t job, int64_t hunt);
