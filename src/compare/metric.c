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

const Metric *const metrics[] = {&metric_time, &metric_size, NULL};

const Metric *metric_find(const char *name)
{
	for (const Metric *const *metric = metrics; name && *metric; metric++)
		if (strcmp((*metric)->name, name) == 0)
			return *metric;
	return NULL;
}
