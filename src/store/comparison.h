/* The stored runs that `diff` and the dashboard compare. */
#pragma once

#include "store/measured.h"

typedef struct {
	int64_t id;
	int64_t pair; /* 0 if it was imported */
	unsigned repeat;
	const char *benchmark, *board, *event;
} ComparedRun;

/* The runs with counts of a point, and of equal payloads at other points, newest first. */
ComparedRun *store_compared_runs(Store *store, Arena *arena, int64_t point,
				 const MeasuredFilter *filter, size_t *count);

/* Summed over the run's repeats. */
typedef struct {
	const char *name, *object;
	double samples, weight;
} ComparedCount;

ComparedCount *store_compared_counts(Store *store, Arena *arena, int64_t run, size_t *count);
