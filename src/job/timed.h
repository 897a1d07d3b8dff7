/*
 * With thresholds.build_time, the build of each benchmark NAME is judged as one more benchmark,
 * NAME/build-time. No job can give that name itself. job_find_benchmark() answers it with NAME's.
 */
#pragma once

#include "job/job.h"

#define TIMED_BUILD_SUFFIX "/build-time"

static inline bool is_timed_build(const char *name)
{
	return name && g_str_has_suffix(name, TIMED_BUILD_SUFFIX);
}

/* The name of a benchmark's timed build. It is never freed. */
const char *timed_build_name(const char *benchmark);

/* The benchmark whose build `name` stands for; any other name as it is. It is never freed. */
const char *timed_build_benchmark(const char *name);
