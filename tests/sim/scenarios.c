#include "sim/scenarios.h"

#include "sim/worlds.h"

enum { LENGTH = 256, BENCHMARKS = 3, NEW_FUNCTION = MAX_FUNCTIONS - 1 };

static size_t free_commit(const History *history, Random *random)
{
	for (;;) {
		size_t commit = 1 + random_below(random, history->length);
		bool taken = false;

		for (size_t i = 0; i < history->n_edits; i++)
			taken |= history->edits[i].commit == commit;
		if (!taken)
			return commit;
	}
}

static Edit *add(History *history, Random *random, Edit edit)
{
	edit.commit = free_commit(history, random);
	history->edits[history->n_edits] = edit;
	return &history->edits[history->n_edits++];
}

/* One with at least 2.5% of benchmark 0, and so hot beyond doubt. */
static int hot_function(const History *history, Random *random)
{
	const Program *program = &history->start[0];
	size_t hot = 0;

	while (program->functions[hot].cost >= 0.025 * program_cost(program))
		hot++;
	return random_below(random, hot);
}

static Edit *slow_down(History *history, Random *random, EditKind kind, int function)
{
	return add(history, random,
		   (Edit){kind, 0, function, random_between(random, 1.15, 1.3), .guilty = true});
}

static void tests_only(History *history, Random *random)
{
	(void)random;
	history->codegen_rate = 0;
}

static void harmless(History *history, Random *random)
{
	history->codegen_rate = random_between(random, 0.1, 1);
	history->churn = 0.3;
}

/* An innocent commit is put on trial, as if the search had gone wrong. */
static void accused(History *history, Random *random)
{
	history->length = 1;
	history->codegen_rate = 1;
	history->accused = true;
	if (random_chance(random, 0.75))
		history->claim.function = FUNCTION_NAMES[hot_function(history, random)];
}

/* Every change of code costs or gains a little, as on real hardware. */
static void jitter(History *history, Random *random)
{
	for (int i = 0; i < 40; i++) {
		int function = 3 + random_below(random, 6);

		add(history, random,
		    (Edit){EDIT_CODE, i % BENCHMARKS, function,
			   1 + random_between(random, -0.015, 0.015)});
	}
}

static void inlined(History *history, Random *random)
{
	int caller = hot_function(history, random), callee = caller + 1 + random_below(random, 3);
	bool wholly = random_chance(random, 0.5);

	history->hide_calls = wholly && random_chance(random, 0.5);
	history->start[0].functions[callee].caller = caller;
	add(history, random, (Edit){EDIT_INLINE, 0, callee, wholly ? 1 : 0.5, caller});
}

static void outlined(History *history, Random *random)
{
	int function = hot_function(history, random);

	history->hide_calls = random_chance(random, 0.5);
	add(history, random,
	    (Edit){EDIT_OUTLINE, 0, function, random_between(random, 0.1, 0.9), NEW_FUNCTION});
}

static void renamed(History *history, Random *random)
{
	add(history, random,
	    (Edit){EDIT_RENAME, 0, hot_function(history, random), 1, NEW_FUNCTION});
}

/* One commit inlines, outlines and renames all at once, as a rewrite or a new inliner does. */
static void reshuffled(History *history, Random *random)
{
	static const Edit edits[] = {
		{EDIT_INLINE, 0, 5, 0.5, 1},
		{EDIT_INLINE, 0, 5, 1, 4},
		{EDIT_INLINE, 0, 6, 1, 4},
		{EDIT_INLINE, 0, 8, 1, 3},
		{EDIT_RENAME, 0, 2, 1, NEW_FUNCTION},
		{EDIT_OUTLINE, 0, 0, 0.2, NEW_FUNCTION - 1},
	};
	size_t commit = free_commit(history, random);

	history->hide_calls = true;
	for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
		add(history, random, edits[i])->commit = commit;
}

static void one_faster(History *history, Random *random)
{
	add(history, random, (Edit){EDIT_CODE, 0, 0, random_between(random, 0.4, 0.85)});
}

static void others_faster(History *history, Random *random)
{
	int function = hot_function(history, random);

	add(history, random, (Edit){EDIT_ALL_BUT, 0, function, random_between(random, 0.75, 0.9)});
}

static void one_function(History *history, Random *random)
{
	slow_down(history, random, EDIT_CODE, hot_function(history, random));
}

static void barely_over(History *history, Random *random)
{
	slow_down(history, random, EDIT_CODE, hot_function(history, random))->amount = 1.15;
}

static void churn(History *history, Random *random)
{
	history->codegen_rate = 1;
	history->churn = 0.3;
	one_function(history, random);
}

static void layout(History *history, Random *random)
{
	slow_down(history, random, EDIT_LAYOUT, hot_function(history, random));
}

static void data(History *history, Random *random)
{
	slow_down(history, random, EDIT_DATA, hot_function(history, random));
}

static void uniform(History *history, Random *random)
{
	slow_down(history, random, EDIT_ALL_BUT, NOBODY);
}

static void new_function(History *history, Random *random)
{
	int caller = hot_function(history, random);
	double cost = program_cost(&history->start[0]) * random_between(random, 0.04, 0.1);

	history->hide_calls = random_chance(random, 0.5);
	add(history, random, (Edit){EDIT_ADD, 0, caller, cost, NEW_FUNCTION, true});
}

static void two_functions(History *history, Random *random)
{
	slow_down(history, random, EDIT_CODE, 1);
	slow_down(history, random, EDIT_CODE, 4)->benchmark = random_below(random, BENCHMARKS);
}

static void two_steps(History *history, Random *random)
{
	int function = hot_function(history, random);

	history->codegen_rate = random_chance(random, 0.5) ? 1 : history->codegen_rate;
	slow_down(history, random, EDIT_CODE, function);
	slow_down(history, random, EDIT_CODE, function);
}

static void four_steps(History *history, Random *random)
{
	int function = hot_function(history, random);

	for (int i = 0; i < 3; i++)
		slow_down(history, random, EDIT_CODE, function);
	slow_down(history, random, EDIT_CODE, function)->amount = 3;
}

static void up_and_down(History *history, Random *random)
{
	int function = hot_function(history, random);

	slow_down(history, random, EDIT_CODE, function)->amount = 1.5;
	add(history, random, (Edit){EDIT_CODE, 0, function, 0.8});
}

/* One commit slows about half of the profile, so that it is unclear which half has moved. */
static void half_slower(History *history, Random *random)
{
	size_t commit = free_commit(history, random);

	for (int function = random_below(random, 2); function < 6; function += 2)
		slow_down(history, random, EDIT_CODE, function)->commit = commit;
}

/* A function gets slower, and at another commit takes in a callee. */
static void diluted(History *history, Random *random)
{
	history->start[0].functions[5].caller = 3;
	add(history, random, (Edit){EDIT_INLINE, 0, 5, 1, 3});
	slow_down(history, random, EDIT_CODE, 3);
}

static void mixed(History *history, Random *random)
{
	history->start[0].functions[7].caller = 3;
	history->hide_calls = random_chance(random, 0.5);
	add(history, random, (Edit){EDIT_CODE, 0, 0, 0.7});
	add(history, random, (Edit){EDIT_INLINE, 0, 7, 1, 3});
	slow_down(history, random, EDIT_CODE, 2);
}

/* Leaves benchmark 0 two or three functions, so that few others show how fast the board is. */
static void shrink(History *history, Random *random)
{
	Function *functions = history->start[0].functions;

	for (size_t f = 2 + random_below(random, 2); f < MAX_FUNCTIONS; f++)
		functions[f].cost = 0;
	functions[0].cost *= 3;
	functions[1].caller = 0;
}

static void small_inlined(History *history, Random *random)
{
	shrink(history, random);
	add(history, random, (Edit){EDIT_INLINE, 0, 1, random_chance(random, 0.5) ? 1 : 0.7, 0});
}

static void small_slower(History *history, Random *random)
{
	shrink(history, random);
	slow_down(history, random, EDIT_CODE, random_below(random, 2));
}

static void break_stretch(History *history, size_t from, size_t to)
{
	history->broken_from[history->n_broken] = from < 1 ? 1 : from;
	history->broken_to[history->n_broken++] = to < history->length ? to : history->length - 1;
}

static void broken(History *history, Random *random)
{
	size_t culprit =
		slow_down(history, random, EDIT_CODE, hot_function(history, random))->commit;

	while (history->n_broken < 6) {
		size_t from = 1 + random_below(random, LENGTH - 1),
		       to = from + random_below(random, 16);

		if (from > culprit || to + 1 < culprit)
			break_stretch(history, from, to);
	}
}

static void obscured(History *history, Random *random)
{
	Edit *edit = slow_down(history, random, EDIT_CODE, hot_function(history, random));

	edit->commit = 20 + random_below(random, LENGTH - 40);
	break_stretch(history, edit->commit - 2, edit->commit + random_below(random, 8));
	history->expected = SEARCH_NARROWED;
}

static void merged(History *history, Random *random)
{
	history->merge = 20 + random_below(random, LENGTH - 19);
	history->fork = random_below(random, history->merge);
	history->branch_length = 1 + random_below(random, 30);
	one_function(history, random);
	history->edits[0].commit = LENGTH + 1 + random_below(random, history->branch_length);
}

static void creep(History *history, Random *random)
{
	int function = 3 + random_below(random, 2);

	for (int i = 0; i < 24; i++)
		add(history, random, (Edit){EDIT_CODE, 0, function, 1.01});
	history->expected = SEARCH_GRADUAL;
}

static void fails(History *history, Random *random)
{
	int outcome = SEARCH_CRASHED + random_below(random, 3);

	add(history, random,
	    (Edit){EDIT_FAIL, 0, NOBODY, random_chance(random, 0.5) ? 1 : 0.6, outcome, true});
}

/* Runs fail now and then, whatever the commit. */
static void flaky(History *history, Random *random)
{
	history->start[0].failure = SEARCH_TIMED_OUT;
	history->start[0].failure_rate = 0.05;
	one_function(history, random);
}

static void folded(History *history, Random *random)
{
	int function = hot_function(history, random);

	add(history, random, (Edit){EDIT_FOLD, 0, function + 1, .other = function});
}

/* Two lambdas swap their numbers, and a third may get slower. */
static void renumbered(History *history, Random *random)
{
	history->start[0].lambdas = true;
	history->hide_symbols = random_chance(random, 0.3);
	add(history, random, (Edit){EDIT_SWAP, 0, 0, .other = 2 + random_below(random, 3)});
	if (random_chance(random, 0.5))
		slow_down(history, random, EDIT_CODE, 1);
}

static void versioned(History *history, Random *random)
{
	history->start[0].version = 9;
	history->hide_symbols = random_chance(random, 0.5);
	add(history, random, (Edit){EDIT_NAMESPACE});
	one_function(history, random);
}

/* A culprit is mended without a word in the log, and a smaller one follows. */
static void mended(History *history, Random *random)
{
	int function = hot_function(history, random);
	size_t commit = 0;

	for (int i = 0; i < 3; i++) {
		Edit *edit = slow_down(history, random, EDIT_CODE, function);

		edit->commit = commit += 1 + random_below(random, LENGTH / 3);
		edit->amount = (double[]){1.8, 1 / 1.8, 1.25}[i];
		edit->guilty = i != 1;
		edit->excused = i == 0;
	}
}

static void values(History *history, Random *random)
{
	harmless(history, random);
	history->has_values = true;
}

static void waits(History *history, Random *random)
{
	history->has_values = true;
	add(history, random,
	    (Edit){random_chance(random, 0.5) ? EDIT_WAIT : EDIT_ALLOCATE, 0, NOBODY,
		   random_between(random, 0.2, 1), .guilty = true});
}

/* The harness runs for a set time, so what one function saves goes to all the others. */
static void fixed_time(History *history, Random *random)
{
	history->fixed_samples = 12000;
	history->gives_work = random_chance(random, 0.5);
	one_faster(history, random);
	if (history->gives_work)
		slow_down(history, random, EDIT_CODE, 2);
}

/* A commit cuts the rounds, and one hot function is setup. Another commit may be guilty. */
static void less_work(History *history, Random *random)
{
	history->gives_work = history->has_values = true;
	add(history, random, (Edit){EDIT_ROUNDS, 0, 1, random_between(random, 0.2, 0.7)});
	if (random_chance(random, 0.5))
		slow_down(history, random, EDIT_CODE, 2);
}

const Scenario SCENARIOS[] = {
	{"tests-only", tests_only},
	{"harmless", harmless},
	{"accused", accused},
	{"jitter", jitter},
	{"inlined", inlined},
	{"outlined", outlined},
	{"renamed", renamed},
	{"reshuffled", reshuffled},
	{"small-inlined", small_inlined},
	{"one-faster", one_faster},
	{"others-faster", others_faster},
	{"one-function", one_function},
	{"barely-over", barely_over},
	{"churn", churn},
	{"layout", layout},
	{"data", data},
	{"uniform", uniform},
	{"new-function", new_function},
	{"small-slower", small_slower},
	{"two-functions", two_functions},
	{"two-steps", two_steps},
	{"four-steps", four_steps},
	{"up-and-down", up_and_down},
	{"half-slower", half_slower},
	{"diluted", diluted},
	{"mixed", mixed},
	{"broken", broken},
	{"obscured", obscured},
	{"merged", merged},
	{"creep", creep},
	{"fails", fails},
	{"flaky", flaky},
	{"folded", folded},
	{"renumbered", renumbered},
	{"versioned", versioned},
	{"mended", mended},
	{"values", values},
	{"waits", waits},
	{"fixed-time", fixed_time},
	{"world", world_plan},
	{"less-work", less_work},
};
const size_t N_SCENARIOS = sizeof SCENARIOS / sizeof *SCENARIOS;

History scenario_history(const Scenario *scenario, Random *random)
{
	History history = history_plan(LENGTH, BENCHMARKS, random);

	scenario->plan(&history, random);
	history_write(&history, random);
	return history;
}
