/* What a cost is measured in. Whatever differs from one metric to another is a member here. */
#pragma once

#include <stdbool.h>

typedef enum {
	METRIC_FROM_PROFILE, /* the samples of a run, by function */
	METRIC_FROM_PAYLOAD, /* the symbols of a build: no run is needed */
	METRIC_FROM_RUN,     /* one number for each run */
} MetricSource;

typedef enum {
	METRIC_NOISE_NONE,     /* one value settles it */
	METRIC_NOISE_COUNTING, /* Poisson counts, on top of the board's noise */
	METRIC_NOISE_SCATTER,  /* known only from how its own values differ */
} MetricNoise;

typedef struct Metric {
	const char *name;           /* in job files, the database and JSON */
	const char *unit;           /* plural */
	const char *worse, *better; /* its two directions, as a report words them */
	const char *unit_of_mean;   /* of a cost that a report gives */
	const char *quantity;       /* what a benchmark has of it: "its speed" */
	const char *appeared;       /* what a function is that had no cost before */
	MetricSource source;
	MetricNoise noise;
	bool is_duration;    /* it is a cost of the work done, and the samples may account for it */
	double least_change; /* in its unit: less is overhead, whatever the threshold */
	/* Of samples that only say where a value went: that value, which alone is judged. */
	const struct Metric *explains;
} Metric;

extern const Metric metric_time, metric_size, metric_elapsed, metric_memory, metric_build_time,
	metric_score;

/* The toolchain's samples in a timed build. It goes by the name of build time. */
extern const Metric metric_build_samples;

/* All the others, ending with NULL. */
extern const Metric *const metrics[];

/* NULL for a name that is none of them. */
const Metric *metric_find(const char *name);

static inline bool metric_needs_runs(const Metric *metric)
{
	return metric->source != METRIC_FROM_PAYLOAD;
}
