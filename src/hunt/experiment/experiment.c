#include "hunt/experiment/experiment.h"

#include "hunt/boards.h"
#include "hunt/values.h"
#include "job/timed.h"
#include "store/board.h"
#include "store/catalog.h"
#include "store/observation.h"

#include <math.h>

enum { DEFAULT_RUNS = 160 };

static void describe_cost(const Job *job, Explained *finding)
{
	const FindingRow *row = finding->row;
	bool is_value = !row->function && !g_str_equal(row->metric, job->metric->name);
	double threshold =
		values_threshold(job, row->benchmark, row->function, row->metric, row->score);

	finding->cost = (NamedCost){row->function, row->function_group,
				    is_value ? metric_find(row->metric) : NULL, row->score};
	finding->slowdown = (Slowdown){log1p(row->change.change), log1p(threshold)};
}

Experiment *experiment_load(Engine *engine, int64_t hunt)
{
	Store *store = engine_store(engine);
	Arena *arena = engine_arena(engine);
	const Job *job = engine_job(engine, store_hunt(store, hunt).config, NULL);
	g_autoptr(GArray) ids = store_experiment_findings(store, hunt);
	ExperimentRow row = store_experiment(store, arena, hunt);
	Experiment *experiment = arena_array(arena, Experiment, 1);

	*experiment = (Experiment){engine,
				   store,
				   arena,
				   .id = hunt,
				   .is_automatic = row.is_automatic,
				   .progress = row.progress,
				   .findings = arena_array(arena, Explained, ids->len)};
	for (unsigned i = 0; i < ids->len && job; i++) {
		const ReportQuery query = {.finding = g_array_index(ids, int64_t, i)};
		Explained *finding = &experiment->findings[experiment->count];
		size_t count;

		finding->row = store_report_findings(store, arena, &query, &count);
		if (!count)
			continue;
		finding->cause = store_cause(store, arena, query.finding);
		describe_cost(job, finding);
		experiment->count++;
	}
	return experiment;
}

bool experiment_has(const Experiment *experiment, bool (*is_so)(const Explained *finding))
{
	for (EACH_FINDING(each, experiment))
		if (is_so(each))
			return true;
	return false;
}

void experiment_save(const Experiment *experiment)
{
	store_experiment_save(experiment->store, experiment->id, &experiment->progress);
	for (EACH_FINDING(each, experiment))
		store_cause_save(experiment->store, &each->cause);
}

StepResult experiment_compare_anew(Experiment *experiment)
{
	ExperimentProgress *progress = &experiment->progress;
	g_autoptr(GArray) seen =
		store_observations(experiment->store, experiment->id, progress->observed);

	if (seen->len)
		progress->observed = g_array_index(seen, Observation, seen->len - 1).id;
	progress->before = progress->after = 0;
	progress->pairs_judged = 0;
	progress->is_checked = false;
	return STEP_ANSWERED;
}

StepResult experiment_enter(Experiment *experiment, ExperimentStage stage)
{
	experiment->progress.stage = stage;
	experiment->progress.number = 0;
	return experiment_compare_anew(experiment);
}

void cause_state_end(CauseState *state, const char *reason)
{
	*state = (CauseState){.was_had = true, .reason = reason};
}

void cause_state_abandon(CauseState *state, const char *reason)
{
	*state = (CauseState){.reason = reason};
}

const char *experiment_format(const Experiment *experiment, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return arena_line(experiment->arena, text);
}

StepResult experiment_need_build(Experiment *experiment, int side, int64_t point, BuildFlags flags,
				 const char *reason, BuildRow *build)
{
	int64_t *id = side ? &experiment->progress.after : &experiment->progress.before;
	Store *store = experiment->store;

	if (!*id && !build_flags_are_plain(&flags)) {
		g_autoptr(json_t) commits = store_point_commits(store, point);
		g_autofree char *component = store_line_component(store, experiment->id, point);

		point = store_point(store, experiment->hunt->row.job, commits, VARIANT_LAYOUT,
				    component);
	}

	StepResult result = *id ? STEP_ANSWERED
				: step_need_clean_build(experiment->engine, experiment->hunt, point,
							flags, reason, id);

	*build = store_build(store, experiment->arena, *id);
	return result;
}

/* Those of other hunts are left out: each experiment rests on runs of its own. */
static GArray *list_pairs(const Experiment *experiment, int64_t after)
{
	g_autoptr(GArray) seen = store_observations(experiment->store, experiment->id, after);
	GArray *pairs = g_array_new(FALSE, FALSE, sizeof(int64_t));

	for (unsigned i = 0; i < seen->len; i++) {
		const Observation *observation = &g_array_index(seen, Observation, i);

		if (observation->pair && !observation->earlier)
			g_array_append_val(pairs, observation->pair);
	}
	return pairs;
}

static unsigned count_pairs(const Experiment *experiment, int64_t after)
{
	g_autoptr(GArray) pairs = list_pairs(experiment, after);

	return pairs->len;
}

unsigned experiment_count_pairs(const Experiment *experiment)
{
	return count_pairs(experiment, experiment->progress.observed);
}

unsigned experiment_runs_left(const Experiment *experiment)
{
	unsigned budget = experiment->hunt->job->experiments.runs;
	unsigned spent = 2 * count_pairs(experiment, 0) - experiment->progress.runs_before;

	budget = budget ? budget : DEFAULT_RUNS;
	return budget - MIN(spent, budget);
}

void experiment_begin_budget(Experiment *experiment)
{
	experiment->progress.runs_before = 2 * count_pairs(experiment, 0);
}

bool experiment_needs_runs(const Experiment *experiment)
{
	const Hunt *hunt = experiment->hunt;

	return metric_needs_runs(hunt->job->metric) || is_timed_build(hunt->benchmarks->name);
}

Functions *experiment_functions(const Experiment *experiment, int64_t build)
{
	return functions_load(engine_state(experiment->engine),
			      store_build(experiment->store, experiment->arena, build).identity);
}

static ObservedBuild observe(const Experiment *experiment, int64_t id, Functions **functions)
{
	BuildRow row = store_build(experiment->store, experiment->arena, id);

	*functions = experiment_functions(experiment, id);
	return (ObservedBuild){.payload = row.payload,
			       .functions = (*functions)->all,
			       .n_functions = (*functions)->count,
			       .code_size = row.code_size};
}

TwoBuilds *experiment_compare(const Experiment *experiment)
{
	const Job *job = experiment->hunt->job;
	const Thresholds thresholds = {job->thresholds.hot, job->thresholds.function,
				       job->thresholds.benchmark};
	g_autoptr(Functions) before = NULL;
	g_autoptr(Functions) after = NULL;
	const ObservedBuild sides[] = {observe(experiment, experiment->progress.before, &before),
				       observe(experiment, experiment->progress.after, &after)};
	g_autoptr(GArray) pairs = list_pairs(experiment, experiment->progress.observed);
	TwoBuilds *two = two_builds_new(sides, thresholds);

	if (!experiment_needs_runs(experiment))
		two_builds_add_sizes(two);
	for (unsigned i = 0; i < pairs->len; i++) {
		g_autoptr(StoredPair) stored =
			store_pair_load(experiment->store, g_array_index(pairs, int64_t, i));

		values_choose(job, hunt_benchmark(experiment->hunt, 0), 1, stored);
		two_builds_add_pair(two, &stored->pair,
				    store_board_noise(experiment->store, stored->pair.board));
	}
	return two;
}

const char *experiment_lacks_board(const Experiment *experiment)
{
	const Job *job = experiment->hunt->job;

	if (is_timed_build(experiment->hunt->benchmarks->name) ||
	    boards_has_one_in_service(experiment->store, job))
		return NULL;
	return "no board was in service";
}

StepResult experiment_take_pair(Experiment *experiment, const char *reason)
{
	Hunt *hunt = experiment->hunt;
	Store *store = experiment->store;
	BuildRow before = store_build(store, experiment->arena, experiment->progress.before);
	BuildRow after = store_build(store, experiment->arena, experiment->progress.after);
	unsigned made = count_pairs(experiment, 0);
	const SearchStep step = {.action = SEARCH_MEASURE,
				 .reason = reason,
				 .a = before.point,
				 .b = after.point,
				 .payload_a = before.payload,
				 .payload_b = after.payload,
				 .purpose = SEARCH_SIZE,
				 .b_first = made % 2,
				 .repeat =
					 store_finding_repeat(store, experiment->findings->row->id),
				 .dither = made};
	StepResult result = step_must_wait(experiment->engine, hunt)
				    ? STEP_REFUSED
				    : step_take_measure(experiment->engine, hunt, &step);

	if (result == STEP_REFUSED)
		boards_probe(experiment->engine, hunt->job, hunt->row.config, hunt->row.id);
	return result;
}
