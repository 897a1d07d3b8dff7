#include "compare/metric.h"

#include <string.h>

const Metric metric_time = {
	.name = "time",
	.unit = "samples",
	.worse = "slower",
	.better = "faster",
	.unit_of_mean = "samples a run",
	.quantity = "speed",
	.appeared = "newly hot",
	.source = METRIC_FROM_PROFILE,
	.noise = METRIC_NOISE_COUNTING,
};

const Metric metric_size = {
	.name = "size",
	.unit = "bytes",
	.worse = "bigger",
	.better = "smaller",
	.unit_of_mean = "bytes",
	.quantity = "code",
	.appeared = "new",
	.source = METRIC_FROM_PAYLOAD,
	.noise = METRIC_NOISE_NONE,
};

/* The least changes are chosen: a few scheduler ticks, and the pages that a fault maps ahead. */
const Metric metric_elapsed = {
	.name = "elapsed",
	.unit = "seconds",
	.worse = "slower",
	.better = "faster",
	.unit_of_mean = "seconds a run",
	.quantity = "elapsed time",
	.source = METRIC_FROM_RUN,
	.noise = METRIC_NOISE_SCATTER,
	.is_duration = true,
	.least_change = 0.01,
};

const Metric metric_memory = {
	.name = "memory",
	.unit = "bytes",
	.worse = "larger",
	.better = "smaller",
	.unit_of_mean = "bytes",
	.quantity = "peak memory",
	.source = METRIC_FROM_RUN,
	.noise = METRIC_NOISE_SCATTER,
	.least_change = 512 << 10,
};

const Metric metric_build_time = {
	.name = "build_time",
	.unit = "seconds",
	.worse = "slower",
	.better = "faster",
	.unit_of_mean = "seconds a build",
	.quantity = "build time",
	.source = METRIC_FROM_RUN,
	.noise = METRIC_NOISE_SCATTER,
	.least_change = 0.01,
};

const Metric metric_build_samples = {
	.name = "build_time",
	.unit = "samples",
	.worse = "slower",
	.better = "faster",
	.unit_of_mean = "samples a build",
	.quantity = "build time",
	.appeared = "newly hot",
	.source = METRIC_FROM_PROFILE,
	.noise = METRIC_NOISE_COUNTING,
	.explains = &metric_build_time,
};

const Metric metric_score = {
	.name = "score",
	.unit = "",
	.worse = "worse",
	.better = "better",
	.unit_of_mean = "",
	.quantity = "score",
	.source = METRIC_FROM_RUN,
	.noise = METRIC_NOISE_SCATTER,
};

const Metric *const metrics[] = {
	&metric_time,  &metric_size, &metric_elapsed, &metric_memory, &metric_build_time,
	&metric_score, NULL};

const Metric *metric_find(const char *name)
{
	for (const Metric *const *metric = metrics; name && *metric; metric++)
		if (strcmp((*metric)->name, name) == 0)
			return *metric;
	return NULL;
}
