#include "build/benchmark.h"

#include "build/outside.h"
#include "build/payload.h"
#include "code/identity.h"

#define WORK_FOLDER "benchmark"

void built_benchmark_reset(BuiltBenchmark *built)
{
	g_free(built->reason);
	g_free(built->log);
	g_free(built->identity);
	g_free(built->artifacts);
	g_free(built->warning);
	*built = (BuiltBenchmark){.benchmark = built->benchmark};
}

/* Leaves the payload in the work folder. `artifacts` is where to pack those, or NULL. */
static bool build_once(const BuildStep *step, const char *artifacts, BuiltBenchmark *built,
		       GError **error)
{
	const JobBenchmark *benchmark = job_find_benchmark(step->job, step->benchmark);
	g_autofree char *folder = build_slot_empty_folder(step->slot, WORK_FOLDER, error);
	g_autofree char *path =
		artifacts ? g_build_filename(step->slot->state, artifacts, NULL) : NULL;
	BuildEnd end = {0};
	bool packed;

	bool ran = folder && build_step_run(step, &end, error);
	built->outcome = end.outcome;
	built->reason = end.reason;
	built->own_seconds = end.seconds;
	built->own_cpu_seconds = end.cpu_seconds;
	/* After a failure too: what made a compiler crash is worth having. */
	if (!ran || !file_make_folder(folder, error) ||
	    !build_artifacts_take(step->slot, folder, benchmark->artifacts, path, &packed, error))
		return false;
	built->artifacts = packed ? g_strdup(artifacts) : NULL;
	return end.outcome != BUILD_OK || (build_payload_detach(step->slot, folder, NULL, error) &&
					   (!metric_needs_runs(step->job->metric) ||
					    build_check_outside(step->slot, &benchmark->spec,
								folder, &built->warning, error)));
}

static bool compare_with_second_build(const BuildStep *step, const char *first,
				      BuiltBenchmark *built, GError **error)
{
	g_autofree char *second = build_slot_path(step->slot, WORK_FOLDER);
	BuiltBenchmark again = {0};

	bool ran = build_log_note(step->log, error, "once more, to see that the result repeats") &&
		   build_once(step, NULL, &again, error);
	g_autofree char *failure = again.reason;
	g_free(again.warning);
	if (!ran)
		return false;

	g_auto(GStrv) differences = failure ? NULL : payload_differences(first, second, error);
	if (!failure && (!differences || !*differences))
		return differences != NULL;

	g_autofree char *where = failure ? g_strconcat("the second time, ", failure, NULL)
					 : g_strjoinv("; ", differences);
	built->varies = !failure;
	g_free(built->warning);
	built->warning =
		g_strdup_printf("the build of %s is not reproducible (%s), so commits that "
				"change nothing in it still cost runs",
				step->benchmark, where);
	return true;
}

static bool publish(const BuildStep *step, bool check, BuiltBenchmark *built, GError **error)
{
	g_autofree char *work = build_slot_path(step->slot, WORK_FOLDER);
	g_autofree char *payload = build_slot_path(step->slot, "payload");
	g_auto(GStrv) names = file_list(work, error);

	if (!names || !file_remove_tree(payload, error) || !file_rename(work, payload, error))
		return false;
	if (!*names)
		built->warning = g_strdup_printf(
			"the build of %s left nothing in its folder, so all commits look alike; "
			"copy what is to be measured there from $BISECT_PREFIX",
			step->benchmark);
	else if (check && !compare_with_second_build(step, payload, built, error))
		return false;
	built->identity = build_payload_publish(step->slot, payload, error);
	return built->identity != NULL;
}

bool build_benchmark(const BuildRequest *request, const BuildSlot *slot, const Prefix *prefix,
		     BuiltBenchmark *built, GError **error)
{
	const JobBenchmark *benchmark = job_find_benchmark(request->job, built->benchmark);
	const char *commit = request->commits[0];
	g_autofree char *recipe = build_flags_recipe(&request->flags, benchmark->build.recipe);
	g_autofree char *key = build_key_extend(prefix->key, recipe, commit);
	g_autofree char *artifacts =
		build_file_name(STATE_ARTIFACTS, benchmark->name, commit, key, "tar.gz");
	g_autoptr(GTimer) timer = g_timer_new();
	g_auto(BuildLog) log = {.lock = -1};
	const BuildStep step = {.job = request->job,
				.slot = slot,
				.build = &benchmark->build,
				.benchmark = benchmark->name,
				.commit = commit,
				.folder = WORK_FOLDER,
				.log = &log,
				.kills_count = request->kills_count,
				.flags = request->flags};

	built_benchmark_reset(built);
	built->log = build_file_name(STATE_LOGS, benchmark->name, commit, key, "log");
	if (!build_log_open(&log, slot->state, built->log, error) ||
	    !build_log_empty(&log, error) || !build_once(&step, artifacts, built, error))
		return false;
	built->seconds = g_timer_elapsed(timer, NULL);
	return built->outcome != BUILD_OK ||
	       publish(&step, request->check_reproducible, built, error);
}
