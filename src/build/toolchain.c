#include "build/toolchain.h"

#include "build/benchmark.h"
#include "build/payload.h"
#include "job/timed.h"

static bool take_outcome(const BuildRequest *request, const BuildSlot *slot, const Prefix *prefix,
			 BuiltBenchmark *all, size_t index, GError **error)
{
	BuiltBenchmark *built = &all[index];
	const char *name = timed_build_benchmark(built->benchmark);

	for (const BuiltBenchmark *done = all; done < built; done++) {
		if (!g_str_equal(done->benchmark, name))
			continue;
		built_benchmark_reset(built);
		built->outcome = done->outcome;
		built->reason = g_strdup(done->reason);
		built->log = g_strdup(done->log);
		built->own_seconds = done->own_seconds;
		built->own_cpu_seconds = done->own_cpu_seconds;
		return true;
	}

	/* What is amiss with the benchmark's own payload is of no concern here. */
	BuildRequest once = *request;
	once.check_reproducible = false;
	if (!build_benchmark(&once, slot, prefix, built, error))
		return false;
	g_clear_pointer(&built->identity, g_free);
	g_clear_pointer(&built->warning, g_free);
	return true;
}

static char *publish_prefix(const BuildSlot *slot, GError **error)
{
	g_autofree char *prefix = build_slot_path(slot, "prefix");
	g_autofree char *copy = build_slot_empty_folder(slot, "payload", error);

	if (!copy || !file_copy_tree(prefix, copy, error) ||
	    !build_payload_detach(slot, copy, prefix, error))
		return NULL;
	return build_payload_publish(slot, copy, error);
}

bool build_toolchain(const BuildRequest *request, const BuildSlot *slot, const Prefix *prefix,
		     BuiltBenchmark *all, size_t index, GError **error)
{
	BuiltBenchmark *built = &all[index];

	if (!take_outcome(request, slot, prefix, all, index, error))
		return false;
	if (built->outcome != BUILD_OK)
		return true;
	for (const BuiltBenchmark *done = all; done < built && !built->identity; done++)
		if (is_timed_build(done->benchmark))
			built->identity = g_strdup(done->identity);
	if (!built->identity)
		built->identity = publish_prefix(slot, error);
	return built->identity != NULL;
}
