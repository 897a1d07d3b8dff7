#include "sim/farm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/memory.h"

enum { MAX_TASKS = 4 * MAX_WORKERS, BUILD_TIME = 2, PAIR_TIME = 1 };

typedef struct {
	SearchStep steps[MAX_TASKS];
	unsigned due[MAX_TASKS], board[MAX_TASKS];
	size_t count;
} Tasks;

typedef struct {
	double samples[MAX_FUNCTIONS];
	ObservedCount counts[MAX_FUNCTIONS];
	char names[MAX_FUNCTIONS][NAME_SIZE];
	ObservedValue values[3];
} Profile;

static bool trades_cost(const History *history, int function)
{
	for (const Edit *edit = history->edits; edit < history->edits + history->n_edits; edit++)
		if ((edit->kind == EDIT_INLINE || edit->kind == EDIT_OUTLINE ||
		     edit->kind == EDIT_RENAME || edit->kind == EDIT_FOLD) &&
		    (edit->function == function || edit->other == function))
			return true;
	return false;
}

Farm farm_new(const History *history, const BoardModel *model, Random *random)
{
	Farm farm = {history,
		     {.thresholds = THRESHOLDS_DEFAULT, .benchmarks = history->benchmarks},
		     .n_boards = 1,
		     .n_builders = 1,
		     .random = {random_bits(random)}};

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		farm.boards[i] = sim_board_new(model, random);
		/* Moving cost into a function that the board slows would be a real slowdown there.
		 */
		if (trades_cost(history, farm.boards[i].shift_function))
			farm.boards[i].shift_function = NOBODY;
	}
	return farm;
}

void farm_start(Farm *farm)
{
	const History *history = farm->history;
	SearchPoint *line = NEW(SearchPoint, history->length + 1);

	for (size_t id = 0; id <= history->length; id++)
		line[id] = (SearchPoint){id, id && id == history->merge};
	for (size_t e = 0; e < history->n_edits; e++)
		if (history->edits[e].reverts)
			line[history->edits[e].commit].reverts = history->edits[e].reverts;
	farm->search = search_new(&farm->settings, line, history->length + 1);
	free(line);
}

void farm_build(Farm *farm, int64_t point, size_t benchmark)
{
	const Commit *commit = &farm->history->commits[point];
	const Program *program = &farm->history->programs[commit->programs[benchmark]];
	ObservedFunction functions[MAX_FUNCTIONS];
	char names[MAX_FUNCTIONS][NAME_SIZE];
	size_t callees[MAX_FUNCTIONS][MAX_FUNCTIONS], places[MAX_FUNCTIONS];
	ObservedBuild build = {
		point, benchmark, commit->broken, false, commit->programs[benchmark], functions};

	for (int f = 0; f < MAX_FUNCTIONS; f++) {
		int body = program->functions[f].folded_into ? program->functions[f].folded_into - 1
							     : f;
		const Function *function = &program->functions[body];

		if (function->cost == 0)
			continue;
		places[f] = build.n_functions++;
		functions[places[f]] = (ObservedFunction){
			program_name(program, f, names[f]),
			(uint64_t)function->code << 8 | (body + 1),
			0x10000 * body + 16 * program->padding, function->size, callees[places[f]]};
		build.code_size += function->size;
	}
	for (int f = 0; f < MAX_FUNCTIONS && !farm->history->hide_calls; f++) {
		int caller = program->functions[f].caller;

		if (program->functions[f].cost > 0 && caller != NOBODY &&
		    program->functions[caller].cost > 0)
			callees[places[caller]][functions[places[caller]].n_callees++] = places[f];
	}
	if (farm->history->hide_symbols)
		build.n_functions = 0;
	search_add_build(farm->search, &build);
}

/* Stretches the run to its fixed time, if it has one, and adds the values that follow from it. */
static void finish_run(Farm *farm, ObservedRun *run, Profile *profile, unsigned repeat)
{
	const History *history = farm->history;
	const Program *program = &history->programs[run->payload];
	double samples = 1, rounds = 1;

	for (int f = 0; f < MAX_FUNCTIONS; f++)
		samples += profile->samples[f] / repeat;
	if (history->fixed_samples > 0)
		rounds =
			history->fixed_samples * exp(0.02 * random_normal(&farm->random)) / samples;
	for (int f = 0; f < MAX_FUNCTIONS; f++)
		profile->samples[f] = round(profile->samples[f] * rounds);
	run->work = history->gives_work ? exp(program->work) * rounds * repeat : 0;
	if (!history->has_values)
		return;

	double seconds =
		(samples + program->waiting) * exp(0.02 * random_heavy(&farm->random)) / 4000;
	double bytes = 5e7 * (1 + program->memory) + 4096.0 * random_below(&farm->random, 30);

	profile->values[0] = (ObservedValue){&metric_elapsed, NULL, seconds * rounds, 0.1,
					     .sampled = samples * rounds / 4000};
	profile->values[1] = (ObservedValue){&metric_memory, NULL, bytes, 0.1};
	profile->values[2] = (ObservedValue){&metric_score, "speed", 1 / seconds, 0.1, true};
	run->values = profile->values;
	run->n_values = history->fixed_samples > 0 ? 3 : 2;
}

void farm_measure(Farm *farm, const SearchStep *step, unsigned board, bool earlier)
{
	Profile profiles[2] = {0};
	ObservedRun runs[2] = {{step->a, step->payload_a}, {step->b, step->payload_b}};

	for (int turn = 0; turn < 2; turn++) {
		int side = turn ^ step->b_first;
		ObservedRun *run = &runs[side];
		Profile *profile = &profiles[side];

		for (unsigned i = 0; i < step->repeat && run->outcome == SEARCH_RAN; i++)
			run->outcome = sim_board_run(&farm->boards[board],
						     &farm->history->programs[run->payload],
						     !turn && !i, profile->samples);
		finish_run(farm, run, profile, step->repeat);
		run->counts = profile->counts;
		for (int f = 0; f < MAX_FUNCTIONS; f++)
			if (profile->samples[f] > 0)
				profile->counts[run->n_counts++] = (ObservedCount){
					program_name(&farm->history->programs[run->payload], f,
						     profile->names[f]),
					profile->samples[f]};
	}
	search_add_pair(farm->search,
			&(ObservedPair){++farm->pairs, step->benchmark, board, step->purpose,
					step->b_first, step->repeat, earlier, runs[0], runs[1]});
}

static void expand(Farm *farm)
{
	const History *history = farm->history;
	SearchPoint *line = NEW(SearchPoint, history->branch_length + 1);

	for (size_t i = 0; i <= history->branch_length; i++)
		line[i].id = i ? history->length + i : history->fork;
	/* Every other merge is an octopus, whose first branch brings nothing of note. */
	SearchLine branches[] = {{(SearchPoint[]){{history->fork}, {history->fork + 1}}, 2},
				 {line, history->branch_length + 1}};
	bool octopus = history->merge % 2 && history->fork + 1 < history->merge;

	search_add_expansion(farm->search, history->merge, branches + !octopus,
			     history->branch_length ? 1 + octopus : 0);
	free(line);
}

static void answer(Farm *farm, const SearchStep *step, unsigned board)
{
	if (step->action == SEARCH_EXPAND)
		expand(farm);
	if (step->action == SEARCH_MEASURE)
		farm_measure(farm, step, board, false);
	for (size_t b = 0; step->action == SEARCH_BUILD && b < farm->history->benchmarks; b++)
		if (search_step_builds(step, b))
			farm_build(farm, step->point, b);
}

static void hand_out(Farm *farm, Tasks *tasks)
{
	SearchCapacity capacity = {farm->n_builders, farm->n_boards, tasks->steps, tasks->count};
	bool busy[MAX_WORKERS] = {0};

	for (size_t i = 0; i < tasks->count; i++) {
		capacity.free_builders -= tasks->steps[i].action == SEARCH_BUILD;
		capacity.free_boards -= tasks->steps[i].action == SEARCH_MEASURE;
		busy[tasks->board[i]] |= tasks->steps[i].action == SEARCH_MEASURE;
	}

	size_t more = search_plan(farm->search, &capacity, tasks->steps + tasks->count,
				  MAX_TASKS - tasks->count);

	for (; more; more--, tasks->count++) {
		const SearchStep *step = &tasks->steps[tasks->count];
		unsigned board = 0;

		while (step->action == SEARCH_MEASURE && busy[board])
			board++;
		busy[board] |= step->action == SEARCH_MEASURE;
		tasks->board[tasks->count] = board;
		tasks->due[tasks->count] =
			farm->time + (step->action == SEARCH_BUILD ? BUILD_TIME : PAIR_TIME);
		farm->guesses += step->speculative;
	}
}

static void take_in(Farm *farm, Tasks *tasks)
{
	size_t kept = 0;

	for (size_t i = 0; i < tasks->count; i++) {
		if (tasks->due[i] > farm->time) {
			tasks->steps[kept] = tasks->steps[i];
			tasks->due[kept] = tasks->due[i];
			tasks->board[kept++] = tasks->board[i];
		} else if (!random_chance(&farm->random, farm->loss_rate)) {
			answer(farm, &tasks->steps[i], tasks->board[i]);
		}
	}
	tasks->count = kept;
}

SearchProgress farm_hunt(Farm *farm)
{
	Tasks tasks = {0};

	if (!farm->search)
		farm_start(farm);
	while (search_progress(farm->search).state == SEARCH_RUNNING) {
		hand_out(farm, &tasks);
		if (!tasks.count) {
			fputs("the search is running, but offers no step\n", stderr);
			abort();
		}
		farm->time++;
		take_in(farm, &tasks);
	}
	return search_progress(farm->search);
}
