/* Drives the search through seeded histories and scores its verdicts. Fails if it names
 * innocent commits or stretches, or misses culprits, more often than the manual says. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/farm.h"
#include "sim/scenarios.h"

static const char USAGE[] =
	"usage: simulate [-n HISTORIES] [-s SEED] [-o SCENARIO] [-b BOARD] [-v]\n"
	"  -n  for each scenario and board (default 12)\n"
	"  -v  list the findings of each history that went amiss\n";

static const char *const STATUS_NAMES[] = {"confirmed",    "narrowed",  "gradual",
					   "inconclusive", "dismissed", "improved"};
/* The rates that docs/method.md promises. */
static const double MOST_WRONG = 1e-4, MOST_ALARMS = 1e-4;
static const double MOST_MISSED[N_BOARD_MODELS] = {0.002, 0.003, 0.005};

typedef struct {
	unsigned long histories, seed;
	const char *scenario, *board;
	bool verbose;
} Options;

typedef struct {
	unsigned long histories, planted, found, builds, runs;
	unsigned long wrong;  /* an innocent commit was confirmed */
	unsigned long alarms; /* a stretch without a culprit was called narrowed or gradual */
	unsigned long open;   /* something was inconclusive */
} Score;

static bool holds(const SearchFinding *finding, size_t commit)
{
	for (size_t i = 0; i < finding->n_candidates; i++)
		if (finding->candidates[i] == (int64_t)commit)
			return true;
	return false;
}

static bool names(const SearchFinding *finding, const Edit *edit)
{
	int function = edit->kind == EDIT_ADD ? edit->other : edit->function;

	if (function == NOBODY || !finding->function)
		return function == NOBODY && !finding->function;

	bool named = strcmp(finding->function, FUNCTION_NAMES[function]) == 0;

	for (size_t i = 0; i < finding->n_group; i++)
		named |= strcmp(finding->group[i], FUNCTION_NAMES[function]) == 0;
	return named;
}

static bool is_found(const History *history, const SearchResults *results, const Edit *edit)
{
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];

		if (finding->status == history->expected && finding->benchmark == edit->benchmark &&
		    (finding->status == SEARCH_GRADUAL ||
		     (holds(finding, edit->commit) && names(finding, edit))))
			return true;
	}
	return false;
}

static Score judge(const History *history, const SearchResults *results, SearchProgress progress)
{
	Score score = {1, .builds = progress.builds, .runs = progress.runs};
	bool creep = history->expected == SEARCH_GRADUAL;

	for (size_t e = 0; e < history->n_edits; e++) {
		if (history->edits[e].guilty || (creep && e == 0)) {
			score.planted++;
			score.found += is_found(history, results, &history->edits[e]);
		}
	}
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];
		bool just = creep && finding->status == SEARCH_GRADUAL;

		/* A merge that brings the culprit in is slower than its first parent too. */
		for (size_t e = 0; e < history->n_edits; e++)
			just |= history->edits[e].guilty &&
				(holds(finding, history->edits[e].commit) ||
				 holds(finding, history->merge));
		score.wrong |= !just && finding->status == SEARCH_CONFIRMED;
		score.alarms |= !just && (finding->status == SEARCH_NARROWED ||
					  finding->status == SEARCH_GRADUAL);
		score.open |= finding->status == SEARCH_INCONCLUSIVE;
	}
	return score;
}

static void explain(const History *history, const SearchResults *results)
{
	for (const Edit *edit = history->edits; edit < history->edits + history->n_edits; edit++)
		if (edit->guilty)
			printf("  planted: commit %zu, benchmark %zu, f%d (%.0f samples) by %.2f\n",
			       edit->commit, edit->benchmark, edit->function,
			       edit->function == NOBODY ? 0
							: history->start[edit->benchmark]
								  .functions[edit->function]
								  .cost,
			       edit->amount);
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
	Score score = judge(&history, results, progress);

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

static void add_score(Score *sum, Score more)
{
	sum->histories += more.histories;
	sum->planted += more.planted;
	sum->found += more.found;
	sum->builds += more.builds;
	sum->runs += more.runs;
	sum->wrong += more.wrong;
	sum->alarms += more.alarms;
	sum->open += more.open;
}

static void show(const char *scenario, const char *board, Score score)
{
	double histories = fmax(score.histories, 1);

	printf("%-14s %-7s %9lu %6lu %6lu %6lu %8lu %6.1f%% %7.1f %6.0f\n", scenario, board,
	       score.histories, score.wrong, score.alarms, score.open, score.planted,
	       score.planted ? 100.0 * score.found / score.planted : 100, score.builds / histories,
	       score.runs / histories);
}

static Score play_board(const Options *options, size_t model)
{
	Score total = {0};

	for (size_t s = 0; s < N_SCENARIOS; s++) {
		Score score = {0};

		if (options->scenario && strcmp(options->scenario, SCENARIOS[s].name) != 0)
			continue;
		for (unsigned long i = 0; i < options->histories; i++)
			add_score(&score, play(options, s, model, i));
		show(SCENARIOS[s].name, BOARD_MODELS[model].name, score);
		add_score(&total, score);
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
		add_score(&total, score);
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
