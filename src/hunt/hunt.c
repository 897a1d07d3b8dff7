#include "hunt/hunt.h"

#include "build/point.h"
#include "hunt/functions.h"
#include "hunt/values.h"
#include "job/timed.h"
#include "store/board.h"
#include "store/catalog.h"
#include "store/observation.h"
#include "store/pair.h"

#include <math.h>

const char **hunt_all_benchmarks(const Job *job)
{
	size_t count = job->benchmark_count;
	const char **names = g_new0(const char *, 2 * count + 1);

	for (size_t i = 0; i < count; i++) {
		names[i] = job->benchmarks[i].name;
		if (job->thresholds.build_time > 0)
			names[count + i] = timed_build_name(names[i]);
	}
	return names;
}

static void add_known_noise(Store *store, const Job *job, Arena *arena, HuntSettings *settings)
{
	HuntBoardNoise *boards = arena_array(arena, HuntBoardNoise, job->board_count);

	for (size_t i = 0; i < job->board_count && metric_needs_runs(job->metric); i++) {
		int64_t board = store_board(store, job->boards[i].name);
		Noise noise = store_board_noise(store, board);

		if (noise.runs > 0)
			boards[settings->board_count++] =
				(HuntBoardNoise){board, noise.common, noise.own, noise.runs};
	}
	settings->boards = boards;
}

int64_t hunt_create(Store *store, const NewHunt *hunt)
{
	g_autoptr(Arena) arena = arena_new();
	g_autofree const char **all = hunt_all_benchmarks(hunt->job);
	HuntSettings settings = hunt->settings;
	HuntRow row = hunt->row;

	row.good = hunt->line.points[0].id;
	row.bad = hunt->line.points[hunt->line.count - 1].id;
	int64_t id = store_hunt_add(store, &row, hunt->benchmarks ? hunt->benchmarks : all);
	store_line_add(store, id, 0, hunt->line);

	add_known_noise(store, hunt->job, arena, &settings);
	if (!row.fresh)
		settings.hints = arena_keep_json(arena, store_hunt_known_culprits(store, id));
	settings.build_cost = NAN;
	settings.older_builds = store_newest_build(store);
	settings.began_at = (double)g_get_real_time() / G_USEC_PER_SEC;
	store_hunt_set_settings(store, id, &settings);
	if (row.good == row.bad)
		store_hunt_warn(store, id, "The range is empty: its two ends are the same commit.");
	return id;
}

Hunt *hunt_new(const HuntRow *row, const HuntKind *kind, const Job *job)
{
	Hunt *hunt = g_new0(Hunt, 1);

	hunt->row = *row;
	hunt->kind = kind;
	hunt->job = job;
	hunt->builders = build_slot_count(job);
	hunt->built_points = g_hash_table_new(NULL, NULL);
	return hunt;
}

void hunt_free(Hunt *hunt)
{
	g_clear_pointer(&hunt->search, search_free);
	g_clear_pointer(&hunt->arena, arena_free);
	g_hash_table_unref(hunt->built_points);
	g_free(hunt);
}

Hunt *hunt_running(const Engine *engine, int64_t id)
{
	return g_hash_table_lookup(service_of(engine)->hunts, ID_TO_KEY(id));
}

void hunt_restart_soon(Engine *engine, int64_t id)
{
	Hunt *hunt = hunt_running(engine, id);

	if (hunt)
		hunt->is_stale = true;
}

bool hunt_is_open(Store *store, int64_t hunt)
{
	HuntState state = store_hunt(store, hunt).state;

	return state == HUNT_RUNNING || state == HUNT_BLOCKED;
}

bool hunts_are_over(Store *store, const int64_t *hunts)
{
	for (; *hunts; hunts++) {
		HuntState state = store_hunt(store, *hunts).state;

		if (state == HUNT_RUNNING || state == HUNT_CONCLUDED)
			return false;
	}
	return true;
}

void hunt_warn(Store *store, int64_t hunt, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	store_hunt_warn(store, hunt, text);
}

const JobBenchmark *hunt_benchmark(const Hunt *hunt, size_t position)
{
	return job_find_benchmark(hunt->job, hunt->benchmarks[position].name);
}

BuildRow hunt_build_at(Engine *engine, const Hunt *hunt, int64_t point, size_t position)
{
	Store *store = engine_store(engine);
	int64_t id =
		store_build_observed(store, hunt->row.id, point, hunt->benchmarks[position].id);

	return store_build(store, engine_arena(engine), id);
}

bool hunt_find_benchmark(const Hunt *hunt, const char *name, size_t *position)
{
	for (*position = 0; *position < hunt->benchmark_count; ++*position)
		if (g_strcmp0(hunt->benchmarks[*position].name, name) == 0)
			return true;
	return false;
}

static bool find_benchmark_by_id(const Hunt *hunt, int64_t id, size_t *position)
{
	for (*position = 0; *position < hunt->benchmark_count; ++*position)
		if (hunt->benchmarks[*position].id == id)
			return true;
	return false;
}

/* Only merges of the range are gone into. The search knows each by the point before it. */
static void reverse_line(SearchPoint *points, size_t count, bool keeps_merges)
{
	g_autofree SearchPoint *old = g_memdup2(points, count * sizeof *points);

	for (size_t i = 0; i < count; i++)
		points[i] = (SearchPoint){old[count - 1 - i].id,
					  keeps_merges && i > 0 && old[count - i].merge};
}

void hunt_orient_step(const Hunt *hunt, SearchStep *step)
{
	const SearchStep old = *step;

	if (!hunt->kind->is_reversed)
		return;
	step->a = old.b;
	step->b = old.a;
	step->payload_a = old.payload_b;
	step->payload_b = old.payload_a;
	step->b_first = !old.b_first;
}

int64_t hunt_end_at_fault(const Hunt *hunt, const SearchProgress *progress)
{
	return (progress->state == SEARCH_BAD_END_BROKEN) != hunt->kind->is_reversed
		       ? hunt->row.bad
		       : hunt->row.good;
}

/* A search is sure to see 1.5 times a threshold, and a fix may be no larger than the threshold. */
static const double FINER_FOR_FIXES = 1.5;

static bool seeks_fixes(const Hunt *hunt)
{
	return hunt->kind->is_reversed && !hunt->kind->names_gains;
}

static Thresholds thresholds_for_fixes(Thresholds thresholds)
{
	return (Thresholds){thresholds.hot_share / FINER_FOR_FIXES,
			    thresholds.function_threshold / FINER_FOR_FIXES,
			    thresholds.benchmark_threshold / FINER_FOR_FIXES};
}

static Search *start_search(const Hunt *hunt, const GArray *line)
{
	const HuntSettings *stored = &hunt->settings;
	g_autofree int64_t *hints = g_new(int64_t, json_array_size(stored->hints));
	g_autofree SearchClaim *claims = g_new0(SearchClaim, stored->claim_count);
	g_autofree SearchBoardNoise *noise = g_new(SearchBoardNoise, stored->board_count);
	g_autofree SearchBenchmark *each = g_new(SearchBenchmark, hunt->benchmark_count);
	const Job *job = hunt->job;
	SearchSettings settings = {
		.metric = job->metric,
		.thresholds = {job->thresholds.hot, job->thresholds.function,
			       job->thresholds.benchmark},
		.benchmarks = hunt->benchmark_count,
		.max_runs = job->budget.runs,
		.max_builds = job->budget.builds,
		.build_cost = isnan(stored->build_cost) ? 0 : stored->build_cost,
		.hints = hints,
		.n_hints = json_array_size(stored->hints),
		.claims = claims,
		.boards = noise,
		.n_boards = stored->board_count,
		.each = each,
		.weighs_ends = hunt->kind->weighs_ends,
	};

	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		each[i] = (SearchBenchmark){job->metric, settings.thresholds};
		if (is_timed_build(hunt->benchmarks[i].name)) {
			each[i].metric = &metric_build_samples;
			each[i].thresholds.benchmark_threshold = job->thresholds.build_time;
		}
	}
	for (size_t i = 0; i < settings.n_hints; i++)
		hints[i] = json_integer_value(json_array_get(stored->hints, i));
	for (size_t i = 0; i < stored->claim_count; i++) {
		SearchClaim *next = &claims[settings.n_claims];

		next->function = stored->claims[i].function;
		next->metric = metric_find(stored->claims[i].metric);
		next->score = stored->claims[i].score;
		settings.n_claims +=
			hunt_find_benchmark(hunt, stored->claims[i].benchmark, &next->benchmark);
	}
	for (size_t i = 0; i < settings.n_boards; i++) {
		const HuntBoardNoise *known = &stored->boards[i];

		noise[i] = (SearchBoardNoise){
			known->board,
			{.common = known->common, .own = known->own, .runs = known->runs}};
	}
	if (hunt->kind->is_reversed) {
		for (size_t i = 0; i < hunt->benchmark_count && seeks_fixes(hunt); i++)
			each[i].thresholds = thresholds_for_fixes(each[i].thresholds);
		settings.n_hints = 0;
		reverse_line((SearchPoint *)(void *)line->data, line->len, true);
	}
	return search_new(&settings, (const SearchPoint *)(void *)line->data, line->len);
}

void hunt_restart(Engine *engine, Hunt *hunt)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) line = store_line_load(store, hunt->row.id, 0);

	g_clear_pointer(&hunt->search, search_free);
	g_clear_pointer(&hunt->arena, arena_free);
	hunt->arena = arena_new();
	hunt->settings = store_hunt_settings(store, hunt->arena, hunt->row.id);
	hunt->benchmarks =
		store_hunt_benchmarks(store, hunt->arena, hunt->row.id, &hunt->benchmark_count);
	hunt->is_stale = false;
	hunt->observed = 0;
	hunt->build_seconds = hunt->run_seconds = 0;
	hunt->runs = 0;
	g_hash_table_remove_all(hunt->built_points);
	if (line->len >= 2 && hunt->benchmark_count > 0 && !hunt->kind->next_build &&
	    !hunt->kind->take_step)
		hunt->search = start_search(hunt, line);
	hunt_catch_up(engine, hunt);
}

static void feed_build(Engine *engine, Hunt *hunt, const Observation *observation)
{
	BuildRow row = store_build(engine_store(engine), engine_arena(engine), observation->build);
	g_autoptr(Functions) functions = NULL;
	ObservedBuild build = {.point = row.point,
			       .broken = !row.payload,
			       .earlier = observation->earlier,
			       .payload = row.payload,
			       .code_size = row.code_size};

	if (!find_benchmark_by_id(hunt, row.benchmark, &build.benchmark))
		return;
	if (row.payload && !search_knows_payload(hunt->search, build.benchmark, row.payload)) {
		functions = functions_load(engine_state(engine), row.identity);
		build.functions = functions->all;
		build.n_functions = functions->count;
	}
	search_add_build(hunt->search, &build);
	g_hash_table_add(hunt->built_points, ID_TO_KEY(row.point));
	hunt->build_seconds += row.seconds;
}

static void feed_pair(Engine *engine, Hunt *hunt, const Observation *observation)
{
	g_autoptr(StoredPair) stored = store_pair_load(engine_store(engine), observation->pair);

	if (!find_benchmark_by_id(hunt, stored->benchmark, &stored->pair.benchmark))
		return;
	values_choose(hunt->job, hunt_benchmark(hunt, stored->pair.benchmark),
		      seeks_fixes(hunt) ? FINER_FOR_FIXES : 1, stored);
	stored->pair.earlier = observation->earlier;
	ObservedPair pair = stored->pair;
	if (hunt->kind->is_reversed) {
		pair.a = stored->pair.b;
		pair.b = stored->pair.a;
		pair.b_first = !pair.b_first;
	}
	search_add_pair(hunt->search, &pair);
	hunt->run_seconds += stored->seconds;
	if (hunt->runs == 0 || stored->seconds < hunt->shortest_pair)
		hunt->shortest_pair = stored->seconds;
	hunt->runs += 2;
}

static void feed_branch(Engine *engine, Hunt *hunt, int64_t merge)
{
	g_autoptr(GArray) line = store_line_load(engine_store(engine), hunt->row.id, merge);
	g_autoptr(GArray) starts = store_line_starts(engine_store(engine), hunt->row.id, merge);
	g_autofree SearchLine *branches = g_new(SearchLine, starts->len);

	for (unsigned i = 0; i < starts->len; i++) {
		int64_t start = g_array_index(starts, int64_t, i);
		int64_t end =
			i + 1 < starts->len ? g_array_index(starts, int64_t, i + 1) : line->len;

		if (hunt->kind->is_reversed)
			reverse_line(&g_array_index(line, SearchPoint, start), end - start, false);
		branches[i] = (SearchLine){&g_array_index(line, SearchPoint, start), end - start};
	}
	search_add_expansion(hunt->search, merge, branches, starts->len);
}

bool hunt_catch_up(Engine *engine, Hunt *hunt)
{
	g_autoptr(GArray) news =
		store_observations(engine_store(engine), hunt->row.id, hunt->observed);

	for (unsigned i = 0; i < news->len && hunt->search; i++) {
		const Observation *observation = &g_array_index(news, Observation, i);

		if (observation->build)
			feed_build(engine, hunt, observation);
		else if (observation->pair)
			feed_pair(engine, hunt, observation);
		else
			feed_branch(engine, hunt, observation->merge);
	}
	if (news->len)
		hunt->observed = g_array_index(news, Observation, news->len - 1).id;
	return news->len > 0;
}
