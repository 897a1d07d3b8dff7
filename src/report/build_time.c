#include "report/build_time.h"

#include "job/timed.h"
#include "render/number.h"

char *build_time_subject(const ReportBenchmark *benchmark)
{
	return g_strconcat(is_timed_build(benchmark->name) ? "the build of " : "",
			   timed_build_benchmark(benchmark->name), NULL);
}

static char *describe_change(SearchChange change)
{
	g_autofree char *estimate = format_percent(change.change);
	g_autofree char *low = format_percent(change.low);
	g_autofree char *high = format_percent(change.high);

	return g_strdup_printf("%s [%s, %s]", estimate, low, high);
}

char *build_time_overall(const ReportFinding *finding)
{
	g_autofree char *share = format_magnitude(finding->share);
	g_autofree char *whole = describe_change(finding->benchmark_change);

	if (!(finding->share > 0))
		return g_strdup_printf("The build time: %s.", whole);
	return g_strdup_printf("It had %s of the build's samples. The build time: %s.", share,
			       whole);
}

char *build_time_doubt(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	const char *name = timed_build_benchmark(benchmark->name);

	if (!ends->pairs)
		return g_strdup_printf("The build of %s was not timed: no pair compared the ends.",
				       name);
	if (!ends->too_noisy)
		return NULL;
	return g_strdup_printf("The build time of %s is too noisy to judge at its threshold. About "
			       "%u builds would resolve that; set budget.runs, or keep this "
			       "machine quieter.",
			       name, ends->runs_needed);
}

char *build_time_coverage(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;

	if (ends->identical)
		return g_strdup("The same toolchain at both ends, so no build had to be timed.");
	if (!ends->pairs)
		return g_strdup("Its build time was not compared.");

	g_autofree char *change = describe_change(ends->change);
	g_autofree char *pairs = format_count(ends->pairs, "pair");
	return g_strdup_printf(
		"%s in build time over the range, from %s of builds.%s", change, pairs,
		benchmark->is_unsampled ? " They were not sampled, so no function can be named."
					: "");
}
