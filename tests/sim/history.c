#include "sim/history.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/memory.h"

const char *const FUNCTION_NAMES[MAX_FUNCTIONS] = {"f0",  "f1",  "f2",  "f3", "f4",  "f5",
						   "f6",  "f7",  "f8",  "f9", "f10", "f11",
						   "f12", "f13", "f14", "f15"};

/* The rest of the slots are for functions that edits add. */
enum { FIRST_FUNCTIONS = 14 };

const char *program_name(const Program *program, int function, char name[NAME_SIZE])
{
	int number = function + program->functions[function].shift;

	if (program->lambdas)
		snprintf(name, NAME_SIZE, "main::{lambda()#%d}::operator()", number);
	else if (program->version)
		snprintf(name, NAME_SIZE, "lib::v%u::f%d", program->version, number);
	else
		return FUNCTION_NAMES[number];
	return name;
}

double program_cost(const Program *program)
{
	double cost = 0;

	for (int f = 0; f < MAX_FUNCTIONS; f++)
		cost += program->functions[f].cost;
	return cost;
}

static Program random_program(Random *random)
{
	Program program = {0};
	double decay = random_between(random, 0.6, 0.8);
	double cost = random_between(random, 8000, 20000) * (1 - decay);

	for (int f = 0; f < FIRST_FUNCTIONS; f++) {
		bool called = f && random_chance(random, 0.5);
		int caller = called ? (int)random_below(random, f) : NOBODY;

		program.functions[f] = (Function){cost * pow(decay, f), 1, 2000 - 100 * f, caller};
	}
	return program;
}

History history_plan(size_t length, size_t benchmarks, Random *random)
{
	History history = {length, benchmarks, .codegen_rate = 0.06, .churn = 0.1};

	for (size_t b = 0; b < benchmarks; b++)
		history.start[b] = random_program(random);
	return history;
}

static void move_cost(Program *program, const Edit *edit)
{
	Function *from = &program->functions[edit->function],
		 *to = &program->functions[edit->other];
	double cost = from->cost * edit->amount;

	if (edit->kind == EDIT_INLINE) {
		to->size += from->size;
	} else {
		bool renamed = edit->kind == EDIT_RENAME;

		*to = (Function){0, from->code, from->size,
				 renamed ? from->caller : edit->function};
		from->code++;
	}
	to->code++;
	to->cost += cost;
	from->cost -= cost;
	for (int f = 0; f < MAX_FUNCTIONS && from->cost == 0; f++)
		if (program->functions[f].caller == edit->function)
			program->functions[f].caller = edit->other;
}

static void apply(Program *program, const Edit *edit)
{
	Function *function = &program->functions[edit->function == NOBODY ? 0 : edit->function];

	switch (edit->kind) {
	case EDIT_CODE:
	case EDIT_DATA:
	case EDIT_LAYOUT:
		function->cost *= edit->amount;
		function->code += edit->kind == EDIT_CODE;
		program->padding += edit->kind == EDIT_LAYOUT;
		break;
	case EDIT_ALL_BUT:
	case EDIT_ROUNDS:
		program->work += edit->kind == EDIT_ROUNDS ? log(edit->amount) : 0;
		for (int f = 0; f < MAX_FUNCTIONS; f++)
			program->functions[f].cost *= f == edit->function ? 1 : edit->amount;
		break;
	case EDIT_INLINE:
	case EDIT_OUTLINE:
	case EDIT_RENAME:
		move_cost(program, edit);
		break;
	case EDIT_ADD:
		function->code++;
		program->functions[edit->other] = (Function){edit->amount, 1, 500, edit->function};
		break;
	case EDIT_GROW:
		function->code++;
		function->size *= edit->amount;
		break;
	case EDIT_NAMESPACE:
		program->version++;
		break;
	case EDIT_SWAP:
		function->shift = edit->other - edit->function;
		program->functions[edit->other].shift = -function->shift;
		break;
	case EDIT_FOLD:
		program->functions[edit->other].cost += function->cost;
		function->cost = 0;
		function->folded_into = 1 + edit->other;
		break;
	case EDIT_WAIT:
		program->waiting += edit->amount * program_cost(program);
		break;
	case EDIT_ALLOCATE:
		program->memory += edit->amount;
		break;
	case EDIT_FAIL:
		program->failure = edit->other;
		program->failure_rate = edit->amount;
		break;
	}
}

static Program *rewrite(History *history, Commit *commit, size_t benchmark)
{
	Program program = history->programs[commit->programs[benchmark]];

	commit->programs[benchmark] = APPEND(history->programs, history->n_programs, program);
	return &history->programs[commit->programs[benchmark]];
}

static void write_commit(History *history, size_t id, size_t parent, Random *random)
{
	Commit *commit = &history->commits[id];
	bool edited = false;

	*commit = history->commits[parent];
	for (const Edit *edit = history->edits; edit < history->edits + history->n_edits; edit++) {
		if (edit->commit == id ||
		    (id == history->merge && edit->commit > history->length)) {
			apply(rewrite(history, commit, edit->benchmark), edit);
			edited = true;
		}
	}
	for (size_t b = 0; b < history->benchmarks && !edited; b++) {
		if (!random_chance(random, history->codegen_rate))
			continue;

		Program *program = rewrite(history, commit, b);

		program->padding++;
		for (int f = 0; f < MAX_FUNCTIONS; f++)
			if (random_chance(random, history->churn))
				program->functions[f].code = random_bits(random) >> 33;
	}
}

void history_write(History *history, Random *random)
{
	size_t last = history->length + history->branch_length;

	history->commits = NEW(Commit, last + 1);
	for (size_t b = 0; b < history->benchmarks; b++)
		history->commits[0].programs[b] =
			APPEND(history->programs, history->n_programs, history->start[b]);
	for (size_t id = 1; id <= last; id++)
		write_commit(history, id, id == history->length + 1 ? history->fork : id - 1,
			     random);
	for (size_t i = 0; i < history->n_broken; i++)
		for (size_t id = history->broken_from[i]; id <= history->broken_to[i]; id++)
			history->commits[id].broken = true;
}

void history_deinit(History *history)
{
	free(history->commits);
	free(history->programs);
}
