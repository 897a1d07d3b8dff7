#include "job/timed.h"

const char *timed_build_name(const char *benchmark)
{
	g_autofree char *name = g_strconcat(benchmark, TIMED_BUILD_SUFFIX, NULL);

	return g_intern_string(name);
}

const char *timed_build_benchmark(const char *name)
{
	if (!is_timed_build(name))
		return name;

	g_autofree char *benchmark = g_strndup(name, strlen(name) - strlen(TIMED_BUILD_SUFFIX));
	return g_intern_string(benchmark);
}
