#include "build/point.h"

#include "build/benchmark.h"
#include "build/toolchain.h"
#include "job/timed.h"
#include "state/locks.h"
#include "state/paths.h"

void build_result_free(BuildResult *result)
{
	if (!result)
		return;
	for (size_t i = 0; i < result->benchmark_count; i++) {
		built_benchmark_reset(&result->benchmarks[i]);
		g_free(result->benchmarks[i].benchmark);
	}
	g_free(result->benchmarks);
	g_strfreev(result->component_logs);
	g_free(result->failed_component);
	g_free(result->prefix);
	g_free(result);
}

static BuildResult *result_new(const BuildRequest *request, GError **error)
{
	const Job *job = request->job;
	const char *const *names = request->benchmarks;
	g_autoptr(BuildResult) result = g_new0(BuildResult, 1);

	result->benchmark_count = names ? g_strv_length((char **)names) : job->benchmark_count;
	result->benchmarks = g_new0(BuiltBenchmark, result->benchmark_count);
	for (size_t i = 0; i < result->benchmark_count; i++) {
		const char *name = names ? names[i] : job->benchmarks[i].name;

		if (!job_find_benchmark(job, name)) {
			error_set(error, "job %s has no benchmark \"%s\"", job->name, name);
			return NULL;
		}
		result->benchmarks[i].benchmark = g_strdup(name);
	}
	return g_steal_pointer(&result);
}

static void fail_all(const Job *job, const Prefix *prefix, BuildResult *result)
{
	result->failed_component = g_strdup(job->components[prefix->failed].name);
	for (size_t i = 0; i < result->benchmark_count; i++) {
		BuiltBenchmark *built = &result->benchmarks[i];

		built_benchmark_reset(built);
		built->outcome = prefix->end.outcome;
		built->reason = g_strdup(prefix->end.reason);
		built->log = g_strdup(prefix->logs[prefix->failed]);
	}
}

/* Stops at a benchmark that fails on an incremental prefix: a stale object may be to blame. */
static bool build_all(const BuildRequest *request, const BuildSlot *slot, Prefix *prefix,
		      BuildResult *result, bool *needs_clean, GError **error)
{
	g_autoptr(GTimer) timer = g_timer_new();

	if (!build_prefix(request, slot, *needs_clean, prefix, error))
		return false;
	*needs_clean = false;
	result->component_seconds += g_timer_elapsed(timer, NULL);
	if (prefix->end.outcome != BUILD_OK) {
		fail_all(request->job, prefix, result);
		return true;
	}
	for (size_t i = 0; i < result->benchmark_count && !*needs_clean; i++) {
		if (is_timed_build(result->benchmarks[i].benchmark)
			    ? !build_toolchain(request, slot, prefix, result->benchmarks, i, error)
			    : !build_benchmark(request, slot, prefix, &result->benchmarks[i],
					       error))
			return false;
		*needs_clean = prefix->incremental && result->benchmarks[i].outcome != BUILD_OK;
	}
	return true;
}

BuildResult *build_point(const BuildRequest *request, GError **error)
{
	g_autoptr(BuildResult) result = result_new(request, error);
	g_auto(BuildSlot) slot = {.lock = -1};
	g_auto(Prefix) prefix = {0};
	g_auto(Fd) machine = -1;
	bool needs_clean = false;

	if (!result ||
	    !build_slot_take(&slot, request->job, request->state, request->slot, error) ||
	    !build_flags_prepare(&request->flags, &slot, error))
		return NULL;
	if (!request->job->builders.use_slurm &&
	    (machine = state_share_machine(request->state, error)) < 0)
		return NULL;
	do {
		if (!build_all(request, &slot, &prefix, result, &needs_clean, error))
			return NULL;
	} while (needs_clean);
	if (!slot.review)
		result->prefix = state_entry(NULL, STATE_BUILDERS, "%u/prefix", request->slot);
	result->is_clean = !prefix.incremental;
	result->component_builds = prefix.builds;
	result->component_logs = g_steal_pointer(&prefix.logs);
	return g_steal_pointer(&result);
}
