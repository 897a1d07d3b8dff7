/* Tries seeded series of one to six patches. Fails if harmless ones are called regressions, or slow
 * ones are missed, more often than docs/try.md says. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "search/overview.h"
#include "sim/farm.h"

enum { BENCHMARKS = 3, LONGEST_SERIES = 6, USUAL_TRIES = 40, HARMLESS_FOR_EACH = 5 };

static const double MOST_ALARMS = 0.001, LEAST_CAUGHT = 0.98, LEAST_COVERED = 0.95;
static const double LEAST_SHOWN = 0.9;
static const double SLOWER = 1.15, FASTER = 0.75;

typedef enum { HARMLESS, SLOW, FAST } Series;

typedef struct {
	double tries, runs;
	double alarms;  /* something real was found where no culprit is */
	double caught;  /* the function was confirmed at its commit, or shown as a gain */
	double open;    /* the verdict is "unproven" */
	double covered; /* the interval of the geometric mean holds the truth */
} Counts;

/* One with at least 2.5% of benchmark 0, and so hot beyond doubt. */
static int hot_function(const History *history, Random *random)
{
	size_t hot = 0;

	while (history->start->functions[hot].cost >= 0.025 * program_cost(history->start))
		hot++;
	return random_below(random, hot);
}

/* Edits that cost nothing or next to nothing, beside the rewriting that every other patch does. */
static Edit harmless_edit(History *history, int function, Random *random)
{
	switch (random_below(random, 4)) {
	case 0:
		history->start->functions[function + 1].caller = function;
		return (Edit){EDIT_INLINE, 0, function + 1, 1, function};
	case 1:
		return (Edit){EDIT_OUTLINE, 0, function, random_between(random, 0.1, 0.9),
			      MAX_FUNCTIONS - 1};
	case 2:
		return (Edit){EDIT_LAYOUT, 0, function, 1};
	default:
		return (Edit){EDIT_CODE, 0, function, random_between(random, 0.98, 1.02)};
	}
}

static History write_series(Series series, Random *random)
{
	History history =
		history_plan(1 + random_below(random, LONGEST_SERIES), BENCHMARKS, random);
	int function = hot_function(&history, random);
	Edit *edit = &history.edits[history.n_edits++];

	history.codegen_rate = 1;
	history.churn = 0.3;
	*edit = series == HARMLESS
			? harmless_edit(&history, function, random)
			: (Edit){EDIT_CODE, 0, function, series == SLOW ? SLOWER : FASTER};
	edit->commit = 1 + random_below(random, history.length);
	/* Some series mend their own slowdown. */
	if (series == HARMLESS && edit->commit < history.length && random_chance(random, 0.25)) {
		*edit = (Edit){EDIT_CODE, 0, function, 1.3, .commit = edit->commit};
		history.edits[history.n_edits++] =
			(Edit){EDIT_CODE, 0, function, 1 / 1.3, .commit = history.length};
	}
	history_write(&history, random);
	return history;
}

static bool geomean_holds_truth(const History *history, const Search *search)
{
	SearchChange changes[BENCHMARKS] = {0};
	double truth = 0;

	for (size_t b = 0; b < BENCHMARKS; b++) {
		SearchOverview overview = search_overview(search, b);
		const Program *after =
			&history->programs[history->commits[history->length].programs[b]];

		changes[b] = overview.whole.change;
		truth += log(program_cost(after) / program_cost(&history->start[b])) / BENCHMARKS;
		search_overview_deinit(&overview);
	}

	SearchChange mean = search_geomean(changes, BENCHMARKS, true);

	return mean.low <= expm1(truth) && expm1(truth) <= mean.high;
}

static void count(Counts *counts, Series series, const History *history, const Search *search)
{
	SearchResults *results = search_results(search);
	const Edit *edit = history->edits;
	bool is_real = false, is_open = false, is_alarm = false, is_caught = false;

	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];
		bool is_it = finding->benchmark == 0 && finding->function &&
			     atoi(finding->function + 1) == edit->function;
		bool holds_it = finding->last_good < (int64_t)edit->commit &&
				(int64_t)edit->commit <= finding->first_bad;

		is_open |= finding->status == SEARCH_INCONCLUSIVE;
		is_caught |=
			is_it && holds_it &&
			finding->status == (series == SLOW ? SEARCH_CONFIRMED : SEARCH_IMPROVED);
		if (finding->status > SEARCH_GRADUAL)
			continue;
		is_real = true;
		is_alarm |= series != SLOW || !holds_it;
	}
	for (size_t b = 0; b < BENCHMARKS; b++)
		is_open |= results->summaries[b].too_noisy;
	counts->tries++;
	counts->runs += search_progress(search).runs;
	counts->alarms += is_alarm;
	counts->caught += is_caught;
	counts->open += is_open && !is_real;
	counts->covered += geomean_holds_truth(history, search);
	search_results_free(results);
}

static Counts play(Series series, size_t model, unsigned long tries, unsigned long seed)
{
	static const char *const names[] = {"harmless", "slower", "faster"};
	Counts counts = {0};

	for (unsigned long i = 0; i < tries; i++) {
		Random random = {seed << 40 ^ (series * N_BOARD_MODELS + model) << 28 ^ i};

		random.state = random_bits(&random);

		History history = write_series(series, &random);
		Farm farm = farm_new(&history, &BOARD_MODELS[model], &random);

		farm.settings.weighs_ends = true;
		farm_hunt(&farm);
		count(&counts, series, &history, farm.search);
		search_free(farm.search);
		history_deinit(&history);
	}
	printf("%-9s %-7s %6.0f %7.0f %7.0f %9.0f %7.1f%% %5.0f\n", names[series],
	       BOARD_MODELS[model].name, counts.tries, counts.alarms,
	       series == HARMLESS ? 0 : counts.caught, counts.open,
	       100 * counts.covered / counts.tries, counts.runs / counts.tries);
	return counts;
}

static void add(Counts *sum, Counts more)
{
	sum->tries += more.tries;
	sum->alarms += more.alarms;
	sum->caught += more.caught;
	sum->covered += more.covered;
}

static bool check(const char *what, double count, double tries, bool is_kept)
{
	printf("%s: %.0f of %.0f%s\n", what, count, tries, is_kept ? "" : ", which fails");
	return is_kept;
}

int main(int argc, char **argv)
{
	unsigned long tries = argc > 1 ? strtoul(argv[1], NULL, 10) : USUAL_TRIES;
	unsigned long seed = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
	Counts harmless = {0}, slow = {0}, fast = {0};

	if (!tries || argc > 3) {
		fputs("usage: tries [TRIES [SEED]]\n", stderr);
		return 2;
	}
	puts("series    board    tries  alarms  caught  unproven  covered  runs");
	for (size_t model = 0; model < N_BOARD_MODELS; model++) {
		add(&harmless, play(HARMLESS, model, HARMLESS_FOR_EACH * tries, seed));
		add(&slow, play(SLOW, model, tries, seed));
		add(&fast, play(FAST, model, tries, seed));
	}

	double all = harmless.tries + slow.tries + fast.tries;
	double covered = harmless.covered + slow.covered + fast.covered;
	bool is_kept = check("harmless, and called a regression", harmless.alarms, harmless.tries,
			     harmless.alarms < MOST_ALARMS * harmless.tries);

	is_kept &= check("15% slower, and traced to its patch", slow.caught, slow.tries,
			 slow.caught >= LEAST_CAUGHT * slow.tries);
	is_kept &= check("25% faster, and shown as a gain", fast.caught, fast.tries,
			 fast.caught >= LEAST_SHOWN * fast.tries);
	is_kept &= check("geometric means whose interval holds the truth", covered, all,
			 covered >= LEAST_COVERED * all);
	return is_kept ? 0 : 1;
}
