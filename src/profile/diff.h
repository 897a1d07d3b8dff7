/* Compares runs that were not made in pairs, function by function. */
#pragma once

#include "profile/profile.h"
#include "stats/compare.h"

/* One run's self cost by canonical function name. */
typedef struct {
	char *event;
	char *benchmark, *board; /* NULL unless it is a stored run */
	GArray *counts;          /* private */
	GStringChunk *names;     /* private */
} DiffRun;

DiffRun *diff_run_new(const char *event, const char *benchmark, const char *board);
DiffRun *diff_run_of(const Profile *profile, const ProfileEvent *event);
void diff_run_add(DiffRun *run, const char *name, const char *object, double samples,
		  double weight);
void diff_run_free(DiffRun *run);

typedef struct {
	const char *name, *object;
	Comparison comparison;
	bool took_over; /* it is slower by no more than the cost of functions that are gone */
} DiffRow;

/* Borrows from its runs. */
typedef struct {
	const char *event, *benchmark, *board;
	unsigned runs_before, runs_after;
	bool knows_samples; /* otherwise costs are in no particular unit */
	Comparison total;
	GArray *rows; /* of DiffRow, the greatest growth first */
} Diff;

/* Each side holds at least one DiffRun. Fails if they count different events. */
Diff *diff_new(const GPtrArray *before, const GPtrArray *after, Thresholds thresholds,
	       GError **error);
void diff_free(Diff *diff);

bool diff_row_regressed(const DiffRow *row);
bool diff_regressed(const Diff *diff);
