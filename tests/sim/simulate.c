/* Drives the search through seeded histories and scores its verdicts. Fails if it names
 * innocent commits or stretches, or misses culprits, more often than the manual says. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/farm.h"
#include "sim/scenarios.h"
#include "sim/score.h"

static const char USAGE[] =
	"usage: simulate [-n HISTORIES] [-s SEED] [-o SCENARIO] [-b BOARD] [-v]\n"
	"  -n  for each scenario and board (default 12)\n"
	"  -v  list the findings of each history that went amiss\n";

static const char *const STATUS_NAMES[] = {"confirmed",    "narrowed",  "gradual",
					   "inconclusive", "dismissed", "improved"};
/* The rates that docs/method.md promises. */
static const double MOST_WRONG = 1e-4, MOST_ALARMS = 1e-4;
static const double MOST_MISSED[N_BOARD_MODELS] = {0.002, 0.003, 0.005, 0.002};

typedef struct {
	unsigned long histories, seed;
	const char *scenario, *board;
	bool verbose;
} Options;

static void explain(const History *history, const SearchResults *results)
{
	for (const Edit *edit = history->edits; edit < history->edits + history->n_edits; edit++)
		if (edit->guilty || history->is_world)
			printf("  planted: commit %zu, benchmark %zu, f%d (%.0f samples) by %.2f, "
			       "kind %d\n",
			       edit->commit, edit->benchmark, edit->function,
			       edit->function == NOBODY ? 0
							: history->start[edit->benchmark]
								  .functions[edit->function]
								  .cost,
			       edit->amount, edit->kind);
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *f = &results->findings[i];

		printf("  %s: %ld..%ld, benchmark %zu, %s with %zu more, %.3f [%.3f, %.3f] in %zu "
		       "pairs. %s\n",
		       STATUS_NAMES[f->status], (long)f->last_good, (long)f->first_bad,
		       f->benchmark, f->function ? f->function : "whole", f->n_group,
		       f->change.change, f->change.low, f->change.high, f->n_evidence, f->reason);
	}
}

static Score play(const Options *options, size_t scenario, size_t model, unsigned long index)
{
	Random random = {options->seed << 40 ^ (scenario * N_BOARD_MODELS + model) << 28 ^ index};

	random.state = random_bits(&random);

	History history = scenario_history(&SCENARIOS[scenario], &random);
	Farm farm = farm_new(&history, &BOARD_MODELS[model], &random);

	if (history.accused) {
		farm.settings.claims = &history.claim;
		farm.settings.n_claims = 1;
	}

	/* Every fourth hunt has boards of different speeds, and loses some of its work. */
	if (index % 4 == 3) {
		farm.n_boards = 3;
		farm.loss_rate = 0.05;
	}

	SearchProgress progress = farm_hunt(&farm);
	SearchResults *results = search_results(farm.search);
	Score score = score_hunt(&history, results, progress);

	if (score.wrong || (options->verbose && (score.alarms || score.found < score.planted))) {
		printf("%s: %s on %s, history %lu, %u builds, %u runs\n",
		       score.wrong ? "WRONG" : "amiss", SCENARIOS[scenario].name,
		       BOARD_MODELS[model].name, index, progress.builds, progress.runs);
		explain(&history, results);
	}
	search_results_free(results);
	search_free(farm.search);
	history_deinit(&history);
	return score;
}

static void show(const char *scenario, const char *board, Score score)
{
	double histories = fmax(score.histories, 1);

	printf("%-14s %-7s %9lu %6lu %6lu %6lu %8lu %6.1f%% %7.1f %6.0f\n", scenario, board,
	       score.histories, score.wrong, score.alarms, score.open, score.planted,
	       score.planted ? 100.0 * score.found / score.planted : 100, score.builds / histories,
	       score.runs / histories);
	if (score.listed && strcmp(scenario, "all") != 0)
		printf("  listed %.1f%%, covered %.1f%%, sharp %.1f%%\n",
		       100.0 * score.listed / score.functions, 100.0 * score.covered / score.listed,
		       100.0 * score.sharp / score.listed);
}

static Score play_board(const Options *options, size_t model)
{
	Score total = {0};

	for (size_t s = 0; s < N_SCENARIOS; s++) {
		Score score = {0};

		if (options->scenario && strcmp(options->scenario, SCENARIOS[s].name) != 0)
			continue;
		for (unsigned long i = 0; i < options->histories; i++)
			score_add(&score, play(options, s, model, i));
		show(SCENARIOS[s].name, BOARD_MODELS[model].name, score);
		score_add(&total, score);
	}
	show("all", BOARD_MODELS[model].name, total);
	return total;
}

/* A count may pass what its rate gives by two of its standard deviations. */
static bool keeps_to(const char *what, unsigned long count, double expected)
{
	if (count <= expected + 2 * sqrt(expected))
		return true;
	printf("too many %s: %lu, where %.1f are expected\n", what, count, expected);
	return false;
}

static bool read_options(int argc, char **argv, Options *options)
{
	for (int option; (option = getopt(argc, argv, "n:s:o:b:v")) != -1;) {
		char *end = NULL;

		if (option == 'n' || option == 's')
			*(option == 'n' ? &options->histories : &options->seed) =
				strtoul(optarg, &end, 10);
		else if (option == 'o' || option == 'b')
			*(option == 'o' ? &options->scenario : &options->board) = optarg;
		options->verbose |= option == 'v';
		if (option == '?' || (end && *end))
			return false;
	}
	return optind == argc;
}

int main(int argc, char **argv)
{
	Options options = {.histories = 12, .seed = 1};
	Score total = {0};
	bool kept = true;

	if (!read_options(argc, argv, &options)) {
		fputs(USAGE, stderr);
		return 2;
	}
	puts("scenario       board   histories  wrong alarms   open  planted   found  builds   "
	     "runs");
	for (size_t c = 0; c < N_BOARD_MODELS; c++) {
		if (options.board && strcmp(options.board, BOARD_MODELS[c].name) != 0)
			continue;

		Score score = play_board(&options, c);

		kept &= keeps_to("missed culprits", score.planted - score.found,
				 MOST_MISSED[c] * score.planted);
		score_add(&total, score);
	}
	show("all", "all", total);
	kept &= keeps_to("false narrowed or gradual verdicts", total.alarms,
			 MOST_ALARMS * total.histories);
	if (total.wrong >= MOST_WRONG * total.histories) {
		puts("too many wrong blames");
		kept = false;
	}
	return kept ? 0 : 1;
}
