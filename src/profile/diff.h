/* Compares two sets of runs, function by function. */
#pragma once

#include "compare/runs.h"
#include "profile/profile.h"

/* One run's self cost by canonical function name. */
typedef struct {
	char *event;
	char *benchmark, *board; /* NULL unless it is a stored run */
	int64_t id, pair;        /* of a stored run, or 0 */
	unsigned repeat;         /* the passes over which its counts are summed */
	GArray *counts;          /* private */
	GStringChunk *names;     /* private */
} DiffRun;

DiffRun *diff_run_new(const char *event, const char *benchmark, const char *board);
DiffRun *diff_run_of(const Profile *profile, const ProfileEvent *event);
void diff_run_add(DiffRun *run, const char *name, const char *object, double samples,
		  double weight);
void diff_run_free(DiffRun *run);

/* Each side holds at least one DiffRun. If `paired`, the runs of one index are a pair. */
typedef struct {
	GPtrArray *runs[2];
	bool paired;
	const DiffRun *model; /* one of them; a stored one, if any is */
} DiffSet;

typedef struct {
	const char *name, *object;
	Difference comparison;
	bool took_over; /* it is slower by no more than the cost of functions that are gone */
} DiffRow;

/* Borrows from its runs. */
typedef struct {
	const char *event, *benchmark;
	char *board; /* pairs may come from several: "a, b" */
	unsigned runs_before, runs_after;
	bool paired;
	bool knows_samples; /* otherwise costs are in no particular unit */
	Difference total;
	GArray *rows; /* of DiffRow, the greatest growth first */
} Diff;

/* Fails if the runs count different events. */
Diff *diff_new(const DiffSet *set, Thresholds thresholds, GError **error);
void diff_free(Diff *diff);

bool diff_regressed(const Diff *diff);
