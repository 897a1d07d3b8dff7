#include "hunt/builders.h"

#include "code/map.h"
#include "job/needs.h"
#include "state/paths.h"
#include "store/matrix.h"

/* Lost builds in a row, after which one that is killed again counts as broken. */
enum { FAULTS_BEFORE_KILLS_COUNT = 3 };

char *builders_find_free(Engine *engine, const Hunt *hunt, unsigned *slot)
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
		g_autofree char *resource = builders_find_free(engine, hunt, &slot);

		if (!resource)
			return count;
	}
}

bool builders_is_of_matrix(Engine *engine, const Hunt *hunt, const Attempt *attempt)
{
	const Job *job =
		hunt->job->matrix_member ? engine_job(engine, attempt->config, NULL) : NULL;

	return job && g_strv_contains((const char *const *)hunt->job->matrix_jobs, job->name);
}

bool builders_would_wait(Engine *engine, const Hunt *hunt, const json_t *commits,
			 const json_t *other)
{
	g_autoptr(json_t) shared = json_object();
	const char *component;
	json_t *commit;

	json_object_foreach ((json_t *)commits, component, commit)
		if (json_equal(commit, json_object_get(other, component)))
			json_object_set(shared, component, commit);
	return json_object_size(shared) > 0 && hunt->job->cache_limit > 0 &&
	       !store_has_built(engine_store(engine), (const char *const *)hunt->job->matrix_jobs,
				shared);
}

bool builders_kills_count(const Hunt *hunt)
{
	return hunt->row.faults >= FAULTS_BEFORE_KILLS_COUNT;
}

BuildTrust builders_trust(Store *store, const HuntRow *hunt, const Job *job)
{
	g_autofree char *recipes = job_needed_recipes(job, job->component_count);

	return store_trust(store, hunt->job, g_intern_string(recipes));
}

static bool describe(const Work *work, const BuiltBenchmark *built, BuildRow *row, GError **error)
{
	row->outcome = built->outcome;
	row->identity = arena_text(work->arena, built->identity);
	row->reason = arena_text(work->arena, built->reason);
	row->log = arena_text(work->arena, built->log);
	row->artifacts = arena_text(work->arena, built->artifacts);
	row->warning = arena_text(work->arena, built->warning);
	row->seconds += built->seconds;
	row->own_seconds = built->own_seconds;
	row->own_cpu_seconds = built->own_cpu_seconds;
	if (built->outcome != BUILD_OK)
		return true;

	g_autofree char *path = state_payload_map(work->state, built->identity);
	g_autoptr(CodeMap) map = code_map_load(path, error);
	row->code_size = map ? map->code_size : 0;
	return map != NULL;
}

bool builders_run(const Work *work, const json_t *commits, BuildRequest request, BuiltPoint *built,
		  GError **error)
{
	const Job *job = work->job;
	const char **logs = arena_array(work->arena, const char *, job->component_count);

	request.job = job;
	request.state = work->state;
	request.commits = commits_in_order(job, commits, work->arena);

	g_autoptr(BuildResult) result = build_point(&request, error);
	if (!result)
		return false;
	for (size_t i = 0; result->component_logs[i]; i++)
		logs[i] = arena_text(work->arena, result->component_logs[i]);
	*built = (BuiltPoint){arena_array(work->arena, BuildRow, result->benchmark_count),
			      result->failed_component != NULL, result->component_builds > 0};
	for (size_t i = 0; i < result->benchmark_count; i++) {
		built->varies |= result->benchmarks[i].varies;
		built->rows[i] = (BuildRow){.component_logs = logs,
					    .seconds = result->component_seconds /
						       (double)result->benchmark_count,
					    .is_clean = result->is_clean};
		if (!describe(work, &result->benchmarks[i], &built->rows[i], error))
			return false;
	}
	return true;
}
