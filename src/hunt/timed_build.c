#include "hunt/timed_build.h"

#include "build/timer.h"
#include "hunt/builders.h"
#include "hunt/steps.h"
#include "store/catalog.h"

char *timed_build_resource(Engine *engine, const Hunt *hunt)
{
	unsigned slot = TIMER_SLOT;
	g_autofree char *resource = builders_find_free(engine, hunt, &slot);

	return slot == TIMER_SLOT && !step_must_wait(engine, hunt) ? g_steal_pointer(&resource)
								   : NULL;
}

static void complete_side(Engine *engine, const Hunt *hunt, const char *name, PairSide *side)
{
	Store *store = engine_store(engine);
	const JobBenchmark *benchmark = job_find_benchmark(hunt->job, name);
	const char *const names[] = {benchmark->name, name};
	g_autoptr(json_t) commits = store_point_commits(store, side->point);

	side->commit = arena_text(engine_arena(engine),
				  json_get_text(commits, hunt->job->components[0].name));
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		double seconds = store_build_most_cpu(
			store, side->point, store_benchmark(store, hunt->row.job, names[i]),
			benchmark->build.recipe);

		side->first_cpu_seconds = MAX(side->first_cpu_seconds, seconds);
	}
}

void timed_build_complete(Engine *engine, const Hunt *hunt, PairRequest *request)
{
	request->board = TIMER_BOARD;
	request->repeat = 1;
	complete_side(engine, hunt, request->benchmark, &request->a);
	complete_side(engine, hunt, request->benchmark, &request->b);
}

bool timed_build_run(const Work *work, RunResult *a, RunResult *b, GError **error)
{
	const PairRequest *request = work->request;
	TimedPair pair = {work->job, job_find_benchmark(work->job, request->benchmark), work->state,
			  request->dither};

	pair.sides[request->b_first] = (TimedSide){request->a.identity, request->a.commit,
						   request->a.first_cpu_seconds, a};
	pair.sides[!request->b_first] = (TimedSide){request->b.identity, request->b.commit,
						    request->b.first_cpu_seconds, b};
	return build_time_pair(&pair, error);
}

void timed_build_summarize(Arena *arena, RunSummary *run)
{
	RunValue *kept = arena_array(arena, RunValue, 1);

	for (size_t i = 0; i < run->value_count; i++)
		if (g_str_equal(run->values[i].metric, metric_elapsed.name))
			*kept = (RunValue){metric_build_time.name, .value = run->values[i].value};
	run->values = kept;
	run->value_count = kept->metric != NULL;
}
