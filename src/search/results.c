#include <math.h>
#include <stdlib.h>

#include "search/account.h"
#include "search/board_noise.h"
#include "search/lead.h"
#include "search/screen.h"
#include "stats/memory.h"

/* All constants here are chosen, and were not tuned. */

/* The part of a slowdown that must be won back, and the e-value that the gain must reach. */
static const double RECOVERED = 0.6;
static const double RECOVERY_LEVEL = 5;
static const double RESOLVING_ERRORS = 3;

/* As a log. The sequential tests stop as soon as they have ruled their target out. */
static double resolution(const Writer *writer, const PairSet *ends, Name name)
{
	const Benchmark *benchmark = writer->benchmark;
	Group group = group_of(name);
	Estimate change = comparison_estimate(ALL_PAIRS(ends), &group, EFFECT_SLOWER);
	double cut = search_threshold(writer->search, &group);
	double size = fmin(RESOLVING_ERRORS * change.error, WIDEST_MARGIN);

	if (comparison_sign(change, cut) == SIGN_CLEAR)
		return fmin(size, comparison_target(cut));
	for (size_t i = 0; i < benchmark->n_leads; i++)
		if (benchmark->leads[i]->done && lead_follows(benchmark->leads[i], name))
			size = fmin(size, comparison_target(benchmark->leads[i]->cut));
	return size;
}

static bool misses_target(const Search *search, double size, Group group)
{
	return size > comparison_target(search_threshold(search, &group));
}

static SearchSummary summarise(const Writer *writer, const PairSet *ends)
{
	const Search *search = writer->search;
	const Line *line = search->lines[0];
	const Payload *good = line_product(line, 0, writer->benchmark->index).payload;
	const Payload *bad = line_product(line, line->length - 1, writer->benchmark->index).payload;
	SearchSummary summary = {.identical = good && good == bad};

	if (!ends || !ends->n_pairs)
		return summary;
	summary.pairs = ends->exact ? 0 : ends->n_pairs;
	summary.change = finding_change(
		comparison_estimate(ALL_PAIRS(ends), &(Group){0}, EFFECT_RAW), PLAIN_LEVEL);

	double whole = resolution(writer, ends, NO_NAME), worst = 0;

	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name) && group_find(ends, name, 1, NULL).count == 1 &&
		    group_find(ends, name, 0, NULL).count == 1)
			worst = fmax(worst, resolution(writer, ends, name));
	summary.resolution = expm1(whole);
	summary.function_resolution = expm1(worst);
	summary.too_noisy = misses_target(search, whole, (Group){0}) ||
			    misses_target(search, worst, (Group){.count = 1});
	return summary;
}

SearchResults *search_results(const Search *search)
{
	SearchResults *results = NEW(SearchResults, 1);

	results->summaries = NEW(SearchSummary, search->settings.benchmarks);
	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		Writer writer = {search, &search->benchmarks[b], results};
		const PairSet *ends = benchmark_set_between(writer.benchmark, search->lines[0], 0,
							    writer.benchmark->end);

		account_for_benchmark(&writer, ends);
		results->summaries[b] = summarise(&writer, ends);
	}
	for (size_t i = 0; i < search->n_boards; i++) {
		SearchBoardNoise board = {search->boards[i].id};

		if (board_noise_learned(search, i, &board.noise))
			APPEND(results->boards, results->n_boards, board);
	}
	return results;
}

void search_results_free(SearchResults *results)
{
	if (!results)
		return;
	for (size_t i = 0; i < results->n_findings; i++) {
		free(results->findings[i].group);
		free(results->findings[i].candidates);
		free(results->findings[i].evidence);
	}
	free(results->findings);
	free(results->summaries);
	free(results->boards);
	free(results);
}

bool search_recovered(const Search *search, size_t index, const char *function, double change)
{
	if (index >= search->settings.benchmarks)
		return false;

	const Benchmark *benchmark = &search->benchmarks[index];
	const Line *line = search->lines[0];
	const PairSet *ends = benchmark_set_between(benchmark, line, 0, line->length - 1);
	Name name = function ? names_find(&benchmark->names, function) : NO_NAME;

	if (!ends || (function && name == NO_NAME))
		return false;

	Group group = group_find(ends, name, 0, NULL);
	Estimate gain = comparison_estimate(ALL_PAIRS(ends), &group, EFFECT_PLAIN);

	gain.mean = -gain.mean;
	return gain.mean >= RECOVERED * log1p(change) &&
	       evidence_above_zero(gain) >= RECOVERY_LEVEL;
}
