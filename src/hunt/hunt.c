#include "hunt/hunt.h"

#include "build/point.h"
#include "hunt/functions.h"
#include "hunt/service.h"
#include "store/board.h"
#include "store/build.h"
#include "store/catalog.h"
#include "store/line.h"
#include "store/observation.h"
#include "store/pair.h"

json_t *hunt_all_benchmarks(const Job *job)
{
	json_t *names = json_array();

	for (size_t i = 0; i < job->benchmark_count; i++)
		json_array_append_new(names, json_text(job->benchmarks[i].name));
	return names;
}

static json_t *known_noise(Store *store, const Job *job)
{
	json_t *boards = json_array();

	for (size_t i = 0; i < job->board_count && metric_needs_runs(job->metric); i++) {
		int64_t board = store_board(store, job->boards[i].name);
		Noise noise = store_board_noise(store, board);

		if (noise.runs > 0)
			json_array_append_new(boards,
					      json_pack("{s:I, s:f, s:f, s:f}", "board",
							(json_int_t)board, "common", noise.common,
							"own", noise.own, "runs", noise.runs));
	}
	return boards;
}

int64_t hunt_create(Store *store, const NewHunt *hunt)
{
	g_autoptr(json_t) all = hunt_all_benchmarks(hunt->job);
	g_autoptr(json_t) noise = known_noise(store, hunt->job);
	HuntRow row = hunt->row;

	row.good = g_array_index(hunt->points, int64_t, hunt->from);
	row.bad = g_array_index(hunt->points, int64_t, hunt->to);
	int64_t id = store_hunt_add(store, &row, hunt->benchmarks ? hunt->benchmarks : all);
	store_line_add(store, id, 0, hunt->line, hunt->points, hunt->from, hunt->to);

	/* These are kept with the hunt, so that a replay starts from what the search did. */
	store_hunt_set_setting(store, id, "boards", noise);
	if (hunt->claims)
		store_hunt_set_setting(store, id, "claims", hunt->claims);
	if (!row.fresh) {
		g_autoptr(json_t) hints = store_hunt_known_culprits(store, id);

		store_hunt_set_setting(store, id, "hints", hints);
	}
	if (row.good == row.bad)
		store_hunt_warn(store, id, "The range is empty: its two ends are the same commit.");
	return id;
}

Hunt *hunt_new(const HuntRow *row, const Job *job)
{
	Hunt *hunt = g_new0(Hunt, 1);

	hunt->row = *row;
	hunt->job = job;
	hunt->builders = build_slot_count(job);
	hunt->built_points = g_hash_table_new(NULL, NULL);
	return hunt;
}

void hunt_free(Hunt *hunt)
{
	g_clear_pointer(&hunt->search, search_free);
	json_decref(hunt->benchmarks);
	g_hash_table_unref(hunt->built_points);
	g_free(hunt);
}

bool hunt_is_open(Store *store, int64_t hunt)
{
	HuntState state = store_hunt(store, hunt).state;

	return state == HUNT_RUNNING || state == HUNT_BLOCKED;
}

int64_t hunt_benchmark_id(const Hunt *hunt, size_t position)
{
	return json_get_integer(json_array_get(hunt->benchmarks, position), "id");
}

static const char *benchmark_name(const Hunt *hunt, size_t position)
{
	return json_get_text(json_array_get(hunt->benchmarks, position), "name");
}

const JobBenchmark *hunt_benchmark(const Hunt *hunt, size_t position)
{
	return job_find_benchmark(hunt->job, benchmark_name(hunt, position));
}

bool hunt_find_benchmark(const Hunt *hunt, const char *name, size_t *position)
{
	for (*position = 0; *position < json_array_size(hunt->benchmarks); ++*position)
		if (g_strcmp0(benchmark_name(hunt, *position), name) == 0)
			return true;
	return false;
}

static bool find_benchmark_by_id(const Hunt *hunt, int64_t id, size_t *position)
{
	for (*position = 0; *position < json_array_size(hunt->benchmarks); ++*position)
		if (hunt_benchmark_id(hunt, *position) == id)
			return true;
	return false;
}

static Search *start_search(const Hunt *hunt, const json_t *stored, const GArray *line)
{
	const json_t *hints = json_object_get(stored, "hints");
	const json_t *claims = json_object_get(stored, "claims");
	const json_t *boards = json_object_get(stored, "boards");
	g_autofree int64_t *hint_points = g_new(int64_t, json_array_size(hints));
	g_autofree SearchClaim *claimed = g_new(SearchClaim, json_array_size(claims));
	g_autofree SearchBoardNoise *noise = g_new(SearchBoardNoise, json_array_size(boards));
	const Job *job = hunt->job;
	SearchSettings settings = {
		.metric = job->metric,
		.thresholds = {job->thresholds.hot, job->thresholds.function,
			       job->thresholds.benchmark},
		.benchmarks = json_array_size(hunt->benchmarks),
		.max_runs = job->budget.runs,
		.max_builds = job->budget.builds,
		.build_cost = json_number_value(json_object_get(stored, "build_cost")),
		.hints = hint_points,
		.n_hints = json_array_size(hints),
		.claims = claimed,
		.boards = noise,
		.n_boards = json_array_size(boards),
	};

	for (size_t i = 0; i < settings.n_hints; i++)
		hint_points[i] = json_integer_value(json_array_get(hints, i));
	for (size_t i = 0; i < json_array_size(claims); i++) {
		const json_t *claim = json_array_get(claims, i);
		SearchClaim *next = &claimed[settings.n_claims];

		next->function = json_string_value(json_array_get(claim, 1));
		settings.n_claims += hunt_find_benchmark(
			hunt, json_string_value(json_array_get(claim, 0)), &next->benchmark);
	}
	for (size_t i = 0; i < settings.n_boards; i++) {
		const json_t *board = json_array_get(boards, i);

		noise[i] = (SearchBoardNoise){json_get_integer(board, "board"),
					      {.common = json_get_number(board, "common"),
					       .own = json_get_number(board, "own"),
					       .runs = json_get_number(board, "runs")}};
	}
	return search_new(&settings, (const SearchPoint *)(void *)line->data, line->len);
}

void hunt_restart(Engine *engine, Hunt *hunt)
{
	g_autoptr(json_t) settings = store_hunt_settings(engine_store(engine), hunt->row.id);
	g_autoptr(GArray) line = store_line_load(engine_store(engine), hunt->row.id, 0);

	g_clear_pointer(&hunt->search, search_free);
	json_decref(hunt->benchmarks);
	hunt->benchmarks = store_hunt_benchmarks(engine_store(engine), hunt->row.id);
	hunt->knows_build_cost = json_object_get(settings, "build_cost");
	hunt->is_stale = false;
	hunt->observed = 0;
	hunt->build_seconds = hunt->run_seconds = 0;
	hunt->runs = 0;
	g_hash_table_remove_all(hunt->built_points);
	if (line->len >= 2 && json_array_size(hunt->benchmarks) > 0)
		hunt->search = start_search(hunt, settings, line);
	hunt_catch_up(engine, hunt);
}

static void feed_build(Engine *engine, Hunt *hunt, const Observation *observation)
{
	g_auto(BuildRow) row = store_build(engine_store(engine), observation->build);
	g_autoptr(Functions) functions = NULL;
	SearchBuild build = {.point = row.point,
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
	stored->pair.earlier = observation->earlier;
	search_add_pair(hunt->search, &stored->pair);
	hunt->run_seconds += stored->seconds;
	hunt->runs += 2;
}

static void feed_branch(Engine *engine, Hunt *hunt, int64_t merge)
{
	g_autoptr(GArray) line = store_line_load(engine_store(engine), hunt->row.id, merge);

	search_add_expansion(hunt->search, merge, (const SearchPoint *)(void *)line->data,
			     line->len);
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
		hunt->observed = observation->id;
	}
	return news->len > 0;
}
