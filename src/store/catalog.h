/* The things that measurements refer to. */
#pragma once

#include "store/db.h"

/* 0 if there is none. */
int64_t store_find_job(Store *store, const char *name);
int64_t store_find_benchmark(Store *store, int64_t job, const char *name);

/* Each finds its row or adds it, and gives its id. */
int64_t store_job(Store *store, const char *name);
int64_t store_benchmark(Store *store, int64_t job, const char *name);
int64_t store_board(Store *store, const char *name);
int64_t store_payload(Store *store, const char *identity, uint64_t code_size);

/* `snapshot` is from job_to_json(). With `newest`, it becomes the job's own. */
int64_t store_config(Store *store, int64_t job, const json_t *snapshot, bool newest);
json_t *store_config_snapshot(Store *store, int64_t config);

/* The job's own config, which says how its messages are sent. */
int64_t store_job_config(Store *store, int64_t job);
void store_job_set_config(Store *store, int64_t job, int64_t config);

/* The ids of the last config that was stored for each job, or with a name for that one. */
GArray *store_last_configs(Store *store, const char *job);

/* A commit of any component. */
typedef struct {
	const char *sha, *subject, *author_name, *author_email;
	int64_t committed_at;
	const char *reverts;  /* the commit that it undoes, if one is known */
	const char *original; /* of a try's own commit: the stored one that it stands for, if any */
} Revision;
RECORD_DECLARE(Revision);

void store_revision(Store *store, const Revision *revision);

/* How a point differs from its project's history. Only a plain point is part of that. */
typedef enum {
	VARIANT_NONE,
	VARIANT_FIX,    /* a commit of it is a candidate fix, which only the mirror has */
	VARIANT_TRY,    /* of a try. So is its base, whose runs would else be history */
	VARIANT_LAYOUT, /* it is built with the flags of an experiment, which its recipe covers */
	VARIANT_REVERT, /* a commit of it reverts a culprit, and only the mirror has that */
} Variant;

/*
 * `commits` maps each component to a stored revision. `component` is the one that moved to reach
 * the point, or NULL.
 */
int64_t store_point(Store *store, int64_t job, const json_t *commits, Variant variant,
		    const char *component);
json_t *store_point_commits(Store *store, int64_t point);
bool store_point_is_tried(Store *store, int64_t point);

/* The commit that stands for a point, in full. */
char *store_point_sha(Store *store, int64_t point);

/* When its newest commit was made. */
int64_t store_point_date(Store *store, int64_t point);

/* The commit that this one is known to undo, or NULL. */
char *store_revision_reverts(Store *store, const char *sha);

/* The commit that a try's own stands for; any other as it is. */
char *store_revision_original(Store *store, const char *sha);

char *store_payload_identity(Store *store, int64_t payload);
