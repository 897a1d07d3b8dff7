/* Building a point for a hunt. */
#include "store/build.h"
#include "build/point.h"
#include "code/map.h"
#include "hunt/steps.h"
#include "state/gc.h"
#include "state/paths.h"
#include "store/catalog.h"
#include "store/line.h"
#include "store/observation.h"

/* Lost builds in a row, after which one that is killed again counts as broken. */
enum { FAULTS_BEFORE_KILLS_COUNT = 3 };

static char *free_builder(Engine *engine, const Hunt *hunt, unsigned *slot)
{
	for (; *slot < hunt->builders; ++*slot) {
		g_autofree char *resource = g_strdup_printf("builder/%u", *slot);

		if (!engine_is_busy(engine, resource))
			return g_steal_pointer(&resource);
	}
	return NULL;
}

unsigned builders_count_free(Engine *engine, const Hunt *hunt)
{
	unsigned count = 0;

	for (unsigned slot = 0;; slot++, count++) {
		g_autofree char *resource = free_builder(engine, hunt, &slot);

		if (!resource)
			return count;
	}
}

static bool can_reuse(Engine *engine, const Hunt *hunt, const BuildRow *build)
{
	/*
	 * What broke an end may have been mended on this machine, and is worth another try. So is a
	 * time-out: no recipe covers the time limit, nor how busy the machine was.
	 */
	if (!build->payload)
		return build->id && !build->timed_out && build->point != hunt->row.good &&
		       build->point != hunt->row.bad;

	/* A report needs the artifacts, which gc may have taken and left the payload. */
	const char *state = engine_state(engine);
	g_autofree char *payload = state_entry(NULL, STATE_PAYLOADS, "%s", build->identity);
	g_autofree char *folder = state_payload_files(state, build->identity);
	return gc_spare(state, payload) && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
	       (!build->artifacts || gc_spare(state, build->artifacts));
}

static bool reuse_builds(Engine *engine, const Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	bool reused = false;

	for (size_t i = 0; i < json_array_size(hunt->benchmarks); i++) {
		const JobBenchmark *benchmark = hunt_benchmark(hunt, i);
		int64_t id = hunt_benchmark_id(hunt, i);

		if (!search_step_builds(step, i))
			continue;
		g_auto(BuildRow) build = store_build(
			store, store_build_find(store, step->point, id, benchmark->build.recipe));
		if (!can_reuse(engine, hunt, &build))
			continue;
		store_observe(store, hunt->row.id,
			      (Observation){.build = build.id, .earlier = true}, step->reason);
		measure_share_pairs(store, &hunt->row, hunt->job, benchmark, id);
		reused = true;
	}
	return reused;
}

static bool is_being_built(const Engine *engine, const Hunt *hunt, int64_t point)
{
	const GPtrArray *attempts = engine_attempts(engine);

	for (unsigned i = 0; i < attempts->len; i++) {
		const Attempt *attempt = attempts->pdata[i];

		if (attempt->kind == &build_work && attempt->config == hunt->row.config &&
		    json_get_integer(attempt->request, "point") == point)
			return true;
	}
	return false;
}

StepResult step_take_build(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	unsigned slot = 0;

	if (!hunt->row.fresh && reuse_builds(engine, hunt, step))
		return STEP_ANSWERED;
	g_autofree char *resource = free_builder(engine, hunt, &slot);
	if (!resource || step_must_wait(engine, hunt) ||
	    (!hunt->row.fresh && is_being_built(engine, hunt, step->point)))
		return STEP_REFUSED;

	json_t *names = json_array();
	for (size_t i = 0; i < json_array_size(hunt->benchmarks); i++)
		if (search_step_builds(step, i))
			json_array_append_new(names, json_text(hunt_benchmark(hunt, i)->name));
	g_autofree char *label = store_line_label(store, hunt->row.id, step->point);
	g_autofree char *summary = g_strdup_printf("build %s", label);
	g_autoptr(json_t) request = json_pack(
		"{s:I, s:o?, s:o, s:i, s:b, s:b, s:b, s:s}", "point", (json_int_t)step->point,
		"commits", store_point_commits(store, step->point), "benchmarks", names, "slot",
		(int)slot, "fresh", hunt->row.fresh, "check_reproducible",
		step->point == hunt->row.good, "speculative", step->speculative, "reason",
		step->reason);
	json_object_set_new(request, "kills_count",
			    json_boolean(hunt->row.faults >= FAULTS_BEFORE_KILLS_COUNT));
	step_start(engine, hunt, &build_work, resource, request, summary);
	return STEP_STARTED;
}

bool step_read_build(const Hunt *hunt, const json_t *request, SearchStep *step)
{
	const json_t *names = json_object_get(request, "benchmarks");
	size_t position;

	step->point = json_get_integer(request, "point");
	step->speculative = json_get_flag(request, "speculative");
	for (size_t i = 0; i < json_array_size(names); i++)
		if (hunt_find_benchmark(hunt, json_string_value(json_array_get(names, i)),
					&position))
			search_step_add_build(step, position);
	return true;
}

static json_t *describe_build(const char *state, const BuildResult *result,
			      const BuiltBenchmark *built, GError **error)
{
	static const char *const outcomes[] = {
		[BUILD_OK] = "ok", [BUILD_FAILED] = "failed", [BUILD_TIMED_OUT] = "timed_out"};
	g_autoptr(CodeMap) map = NULL;

	if (built->outcome == BUILD_OK) {
		g_autofree char *path = state_payload_map(state, built->identity);

		map = code_map_load(path, error);
		if (!map)
			return NULL;
	}
	return json_pack(
		"{s:s, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:f}", "outcome",
		outcomes[built->outcome], "reason", json_text(built->reason), "log",
		json_text(built->log), "identity", json_text(map ? built->identity : NULL),
		"code_size", (json_int_t)(map ? map->code_size : 0), "artifacts",
		json_text(built->artifacts), "warning", json_text(built->warning), "component_logs",
		json_from_strv((const char *const *)result->component_logs), "seconds",
		built->seconds + result->component_seconds / (double)result->benchmark_count);
}

static void *work(const Work *work, GError **error)
{
	const Job *job = work->job;
	g_autofree const char **commits = g_new0(const char *, job->component_count + 1);
	g_auto(GStrv) names = json_to_strv(json_object_get(work->request, "benchmarks"));
	g_autoptr(json_t) builds = json_object();

	for (size_t i = 0; i < job->component_count; i++)
		commits[i] = json_get_text(json_object_get(work->request, "commits"),
					   job->components[i].name);
	const BuildRequest request = {
		.job = job,
		.state = work->state,
		.slot = json_get_integer(work->request, "slot"),
		.commits = commits,
		.benchmarks = (const char *const *)names,
		.fresh = json_get_flag(work->request, "fresh"),
		.check_reproducible = json_get_flag(work->request, "check_reproducible"),
		.kills_count = json_get_flag(work->request, "kills_count"),
	};
	g_autoptr(BuildResult) result = build_point(&request, error);
	if (!result)
		return NULL;
	for (size_t i = 0; i < result->benchmark_count; i++) {
		json_t *build = describe_build(work->state, result, &result->benchmarks[i], error);

		if (!build)
			return NULL;
		json_object_set_new(builds, result->benchmarks[i].benchmark, build);
	}
	return json_pack("{s:O, s:b}", "builds", builds, "component_failed",
			 result->failed_component != NULL);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	Store *store = engine_store(engine);
	const Job *job = engine_job(engine, attempt->config, error);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	g_autoptr(json_t) benchmarks = store_hunt_benchmarks(store, hunt.id);
	int64_t point = json_get_integer(attempt->request, "point");
	json_t *builds = json_object_get(result, "builds");
	bool is_open = hunt_is_open(store, hunt.id), all_built = true;

	if (!job)
		return false;
	for (size_t i = 0; i < json_array_size(benchmarks); i++) {
		const json_t *row = json_array_get(benchmarks, i);
		const JobBenchmark *benchmark = job_find_benchmark(job, json_get_text(row, "name"));
		int64_t id = json_get_integer(row, "id");
		json_t *build = json_object_get(builds, benchmark->name);

		/* Without its components, the point has none of the other benchmarks either. */
		if (!build && json_get_flag(result, "component_failed") &&
		    !store_build_observed(store, hunt.id, point, id))
			build = json_object_iter_value(json_object_iter(builds));
		if (!build)
			continue;
		json_object_set_new(build, "recipe", json_string(benchmark->build.recipe));
		Observation observation = {.build = store_build_add(store, point, id, build)};
		all_built &= json_get_text(build, "identity") != NULL;
		if (!is_open)
			continue;
		store_observe(store, hunt.id, observation,
			      json_get_text(attempt->request, "reason"));
		measure_share_pairs(store, &hunt, job, benchmark, id);
		if (json_get_text(build, "warning"))
			store_hunt_warn(store, hunt.id, json_get_text(build, "warning"));
	}
	step_succeed(engine, &hunt, all_built);
	return true;
}

const WorkKind build_work = {"build", NULL,   NULL,      NULL,
			     work,    ingest, step_fail, .runs_commits = true};
