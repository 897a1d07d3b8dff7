#include "sim/worlds.h"

#include <math.h>

static const double PLAINLY_HOT = 0.03, PLAINLY_SLOWER = 1.18;

static int count_functions(const Program *program)
{
	int count = 0;

	while (count < MAX_FUNCTIONS && program->functions[count].cost > 0)
		count++;
	return count;
}

static Program draw_program(Random *random)
{
	int count = ceil(exp2(random_between(random, -0.4, 3.9)));
	bool dominated = count < 7 && random_chance(random, 0.4);
	double slope = random_between(random, 0.1, 2),
	       samples = exp(random_between(random, 8.2, 10.5));
	Program program = {.version = 1};

	for (int f = 0; f < count; f++) {
		double weight = dominated ? (f ? random_between(random, 0.03, 0.08) : 1)
					  : pow(f + 1, -slope);

		program.functions[f] =
			(Function){weight, 1, 1000, f && random_chance(random, 0.25) ? 0 : NOBODY};
	}
	samples /= program_cost(&program);
	for (int f = 0; f < count; f++)
		program.functions[f].cost *= samples;
	return program;
}

/* A free commit from `from` on, with one edit; 0 if there is none to be had. */
static size_t plant(History *history, Random *random, size_t from, Edit edit)
{
	edit.commit =
		from + random_below(random, history->length + 1 - from + (from > history->length));
	for (size_t e = 0; e < history->n_edits; e++)
		if (history->edits[e].commit == edit.commit)
			return 0;
	if (edit.commit > history->length)
		return 0;
	history->edits[history->n_edits++] = edit;
	return edit.commit;
}

/* One commit multiplies the cost of each function in the mask by a factor in the range. */
static size_t scale(History *history, Random *random, size_t from, size_t benchmark, unsigned mask,
		    const double range[2])
{
	size_t commit = plant(history, random, from, (Edit){EDIT_DATA, benchmark, 0, 1});

	for (int f = 0; commit && f < MAX_FUNCTIONS; f++)
		if (mask >> f & 1)
			history->edits[history->n_edits++] = (Edit){
				random_chance(random, 0.9) ? EDIT_CODE : EDIT_DATA, benchmark, f,
				random_between(random, range[0], range[1]), .commit = commit};
	return commit;
}

static size_t revert(History *history, Random *random, size_t benchmark, size_t undone)
{
	size_t count = history->n_edits;
	size_t commit = plant(history, random, undone + 1,
			      (Edit){EDIT_DATA, benchmark, 0, 1, .reverts = undone});

	for (size_t e = 0; commit && e < count; e++) {
		Edit edit = history->edits[e];

		if (edit.commit == undone)
			history->edits[history->n_edits++] =
				(Edit){edit.kind, benchmark, edit.function, 1 / edit.amount,
				       .commit = commit};
	}
	return commit;
}

static void add_event(History *history, Random *random, size_t benchmark)
{
	static const double slower[] = {1.15, 1.9}, faster[] = {0.5, 0.85}, either[] = {0.6, 1.6};
	const Program *program = &history->start[benchmark];
	int count = count_functions(program), few = count < 8 ? count : 8;
	unsigned mask = random_chance(random, 0.6) ? 1U << random_below(random, few)
						   : 1 + random_below(random, (1U << few) - 1);
	size_t kind = random_below(random, 10), commit;

	if (kind < 7) {
		scale(history, random, 1, benchmark, mask,
		      kind < 4   ? slower
		      : kind < 6 ? faster
				 : either);
	} else if (kind == 7) {
		commit = scale(history, random, 1, benchmark, mask, slower);
		commit = commit ? revert(history, random, benchmark, commit) : 0;
		if (commit)
			scale(history, random, commit + 1, benchmark, mask, slower);
	} else if (kind == 8 || program->functions[count - 1].caller == NOBODY) {
		plant(history, random, 1, (Edit){EDIT_NAMESPACE, benchmark});
	} else {
		plant(history, random, 1, (Edit){EDIT_INLINE, benchmark, count - 1, 1, 0});
	}
}

void world_plan(History *history, Random *random)
{
	history->length = 128;
	history->is_world = true;
	history->codegen_rate = exp(random_between(random, -4, -1.2));
	history->hide_symbols = random_chance(random, 0.1);
	for (size_t b = 0; b < history->benchmarks; b++)
		history->start[b] = draw_program(random);
	for (size_t events = 1 + random_below(random, 4); events; events--)
		add_event(history, random,
			  random_chance(random, 0.7) ? 0
						     : random_below(random, history->benchmarks));
}

static const Program *program_at(const History *history, size_t benchmark, size_t commit)
{
	return &history->programs[history->commits[commit].programs[benchmark]];
}

static bool is_inlined(const Edit *edit, size_t benchmark, int function)
{
	return edit->kind == EDIT_INLINE && edit->benchmark == benchmark &&
	       (edit->function == function || edit->other == function);
}

double world_step(const History *history, size_t benchmark, size_t commit, int function)
{
	double before = program_at(history, benchmark, commit - 1)->functions[function].cost;

	for (size_t e = 0; e < history->n_edits; e++)
		if (history->edits[e].commit == commit &&
		    is_inlined(&history->edits[e], benchmark, function))
			return 1;
	return before > 0
		       ? program_at(history, benchmark, commit)->functions[function].cost / before
		       : 1;
}

static bool was_undone(const History *history, size_t commit)
{
	for (const Edit *edit = history->edits; edit < history->edits + history->n_edits; edit++)
		if (edit->reverts && edit->reverts <= commit && commit < edit->commit)
			return true;
	return false;
}

bool world_must_find(const History *history, size_t benchmark, size_t commit, int function)
{
	double before = 0, after = INFINITY;

	if (world_step(history, benchmark, commit, function) < PLAINLY_SLOWER ||
	    was_undone(history, commit))
		return false;
	for (size_t e = 0; e < history->n_edits; e++)
		if (is_inlined(&history->edits[e], benchmark, function))
			return false;
	for (size_t at = 0; at <= history->length; at++) {
		const Program *program = program_at(history, benchmark, at);
		double cost = program->functions[function].cost;

		if (cost < PLAINLY_HOT * program_cost(program))
			return false;
		if (at >= commit)
			after = fmin(after, cost);
		else if (!was_undone(history, at))
			before = fmax(before, cost);
	}
	return after >= PLAINLY_SLOWER * before;
}
