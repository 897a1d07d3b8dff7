#include <math.h>
#include <stdlib.h>

#include "compare/fixed_time.h"
#include "search/account.h"
#include "search/board_noise.h"
#include "search/lead.h"
#include "stats/memory.h"
#include "stats/run_table.h"

/* Chosen: a slowdown of this many standard errors would have shown. */
static const double RESOLVING_ERRORS = 3;

/* How well the ends' pairs resolve one question. */
typedef struct {
	double size;  /* as a log: the smallest slowdown that they rule out or would have shown */
	double pairs; /* that would settle it; 0 if it is settled */
} Resolution;

static Resolution resolve(const Writer *writer, const PairSet *ends, Group group)
{
	const Benchmark *benchmark = writer->benchmark;
	Name name = group.count ? group.members[0] : NO_NAME;
	Estimate change = group_change(ends, &group);
	double cut = benchmark_threshold(benchmark, &group), target = comparison_target(cut);
	double size = fmin(RESOLVING_ERRORS * change.error, WIDEST_MARGIN);
	Sign sign = comparison_sign(change, cut);

	/* The sequential test stops as soon as it has ruled its target out. */
	if (sign == SIGN_CLEAR)
		return (Resolution){fmin(size, target)};
	/* Beside a culprit the ends must differ, and it is a lead's pairs that rule out more. */
	for (size_t i = 0; i < benchmark->n_leads && benchmark->has_culprit; i++)
		if (benchmark->leads[i]->done && lead_follows(benchmark->leads[i], name) &&
		    benchmark->leads[i]->cut <= cut)
			return (Resolution){target};
	if (sign == SIGN_WORSE && size <= target)
		return (Resolution){size};
	return (Resolution){
		fmax(size, sign == SIGN_WORSE ? 0 : fmin(change.mean + size, WIDEST_MARGIN)),
		fmax(comparison_pairs_to_clear(change, cut), 2 * change.count)};
}

/* A function that traded cost with others is settled if it is so alone or with them. */
static Resolution resolve_function(const Writer *writer, const PairSet *ends, Name name)
{
	Resolution best = resolve(writer, ends, group_of(name));

	for (int to = 0; to < 2 && best.pairs > 0; to++) {
		Resolution together = resolve(writer, ends, group_find(ends, name, to, NULL));

		best = together.pairs < best.pairs ? together : best;
	}
	return best;
}

static SearchSummary summarise(const Writer *writer, const PairSet *ends)
{
	const Search *search = writer->search;
	const Line *line = search->lines[0];
	const Payload *good = line_product(line, 0, writer->benchmark->index).payload;
	const Payload *bad = line_product(line, line->length - 1, writer->benchmark->index).payload;
	unsigned passes;
	SearchSummary summary = {.identical = good && good == bad,
				 .failed_runs = benchmark_flaky_passes(writer->benchmark, &passes)};

	if (!ends || !ends->n_pairs)
		return summary;

	bool only_whole = writer->benchmark->metric->explains;
	Group all = group_of(benchmark_whole(writer->benchmark));
	Resolution whole = ends->values_only ? (Resolution){0} : resolve(writer, ends, all);
	Resolution worst = {0};
	Name *judged = pair_set_judged(ends);

	for (size_t i = 0; judged[i] != NO_NAME && !only_whole; i++) {
		Name name = judged[i];
		Resolution own = resolve_function(writer, ends, name);

		if (name_is_scalar(name) && own.pairs > worst.pairs) {
			summary.unresolved =
				scalars_at(&writer->benchmark->catalog.scalars, name)->metric;
			summary.unresolved_score =
				scalars_at(&writer->benchmark->catalog.scalars, name)->score;
		}
		worst.size = fmax(worst.size, name_is_scalar(name) ? 0 : own.size);
		worst.pairs = fmax(worst.pairs, own.pairs);
	}
	free(judged);
	summary.is_fixed_in_time = !only_whole && looks_fixed_in_time(ends);
	summary.pairs = ends->exact ? 0 : ends->n_pairs;
	summary.change = finding_change(comparison_estimate(ALL_PAIRS(ends), &all, EFFECT_RAW));
	summary.resolution = expm1(whole.size);
	summary.function_resolution = expm1(worst.size);
	if (ends->values_only) {
		summary.change = (SearchChange){NAN, NAN, NAN};
		summary.resolution = summary.function_resolution = NAN;
	}
	summary.too_noisy = whole.pairs > 0 || worst.pairs > 0;
	if (only_whole || ends->values_only || ends->totals[1] >= FEWEST_SAMPLES)
		summary.runs_needed = 2 * ceil(fmin(fmax(whole.pairs, worst.pairs), 1e8));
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

void search_finding_deinit(SearchFinding *finding)
{
	free(finding->group);
	free(finding->candidates);
	free(finding->evidence);
}

void search_results_free(SearchResults *results)
{
	if (!results)
		return;
	for (size_t i = 0; i < results->n_findings; i++)
		search_finding_deinit(&results->findings[i]);
	free(results->findings);
	free(results->summaries);
	free(results->boards);
	free(results);
}
