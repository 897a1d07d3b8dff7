#include <math.h>

#include "search/state.h"

/* For estimates only. */
enum { PAIRS_PER_HALVING = 1, PAIRS_TO_CONFIRM = 10, PAIRS_TO_SCREEN = 4 };

static bool find_fault(const Search *search, const Benchmark *benchmark, SearchProgress *progress)
{
	const Line *line = search->lines[0];
	Product good = line_product(line, 0, benchmark->index);
	Product bad = line_product(line, line->length - 1, benchmark->index);

	if (good.known && !good.payload) {
		progress->state = SEARCH_GOOD_END_BROKEN;
	} else if (good.known && bad.known && !bad.payload) {
		progress->state = SEARCH_BAD_END_BROKEN;
	} else if (good.payload && payload_is_unusable(good.payload)) {
		progress->state = SEARCH_GOOD_END_FAILS;
		progress->outcome = payload_usual_failure(good.payload);
	} else {
		return false;
	}
	progress->benchmark = benchmark->index;
	return true;
}

static unsigned halvings_left(const Lead *lead)
{
	double halvings = 0;

	if (!lead->belief.gaps)
		return ceil(log2(lead->to - lead->from + 1.0));
	for (size_t g = 0; g < lead->belief.gaps; g++)
		halvings += lead->belief.odds[g].passes *
			    log2(gap_high(&lead->segments, g) - gap_low(&lead->segments, g));
	return lround(halvings);
}

/* Adds to the estimate, and says whether there is work that the budget allows. */
static bool add_work(const Search *search, const Benchmark *benchmark, SearchProgress *progress)
{
	bool busy = search_affords(search, search->lines[0], &benchmark->want);
	unsigned builds = 0;

	progress->runs_left += busy ? 2 * benchmark->want.depth : 0;
	if (search_affords(search, benchmark->sizing_line, &benchmark->sizing)) {
		progress->runs_left += 2 * benchmark->sizing.depth;
		busy = true;
	}
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *lead = benchmark->leads[i];

		for (size_t v = 0; v < lead->n_verdicts; v++)
			busy |= lead->verdicts[v].awaits_expansion;
		if (!search_affords(search, lead->line, &lead->want))
			continue;

		unsigned halvings = lead->confirmation.set ? 0 : halvings_left(lead);

		busy = true;
		builds = halvings > builds ? halvings : builds;
		progress->runs_left += 2 * (lead->confirmation.set ? lead->want.depth
								   : PAIRS_PER_HALVING * halvings +
									     PAIRS_TO_CONFIRM);
	}
	progress->builds_left += builds;
	return busy;
}

SearchProgress search_progress(const Search *search)
{
	SearchProgress progress = {.builds = search->builds_spent, .runs = search->runs_spent};
	const Line *line = search->lines[0];
	bool busy = false, unbuilt[2] = {false, false};

	for (size_t b = 0; b < search->settings.benchmarks; b++)
		if (search->benchmarks[b].wanted &&
		    find_fault(search, &search->benchmarks[b], &progress))
			return progress;
	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		if (!search->benchmarks[b].wanted)
			continue;

		bool good = line_product(line, 0, b).known;
		bool bad = line_product(line, line->length - 1, b).known;

		unbuilt[0] |= !good;
		unbuilt[1] |= !bad;
		progress.runs_left += good && bad ? 0 : 2 * PAIRS_TO_SCREEN;
		busy |= add_work(search, &search->benchmarks[b], &progress);
	}
	progress.builds_left += unbuilt[0] + unbuilt[1];
	if (!metric_needs_runs(search->settings.metric))
		progress.runs_left = 0;
	progress.state = busy || unbuilt[0] || unbuilt[1] ? SEARCH_RUNNING : SEARCH_DONE;
	return progress;
}
