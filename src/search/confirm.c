#include "search/confirm.h"

#include <math.h>

#include "search/lead.h"

/* Tuned in tests/sim. Under its model, an innocent commit reaches E once in 2 E tests at most. */
static const double LEVEL = 2000;

/* A search that starts over may meet the pairs of its first test before it asks for them. */
static size_t first_fresh_pair(const PairSet *set)
{
	size_t first = set->tested ? set->n_pairs : 0;

	while (first < set->n_pairs && set->pairs[first].purpose != SEARCH_CONFIRM)
		first++;
	return first;
}

void confirmation_begin(Benchmark *benchmark, Lead *lead, size_t low, size_t high)
{
	PairSet *set =
		benchmark_set(benchmark, line_product(lead->line, low, benchmark->index).payload,
			      line_product(lead->line, high, benchmark->index).payload);
	size_t from = set->proven ? set->proven_from : first_fresh_pair(set);

	set->tested = true;
	/* Each lost test raises the bar, so that trying often does not add up to a wrong blame. */
	lead->confirmation = (Confirmation){set, low, high, set->exact ? 0 : from,
					    LEVEL * pow(1 + benchmark->acquittals, 2)};
}

void confirmation_drop(Benchmark *benchmark, Lead *lead)
{
	benchmark->acquittals++;
	lead->confirmation.set = NULL;
}

/* Of the lead's functions, the one that gained most between the test's two points. */
static Name suspect(const Lead *lead)
{
	Name best = lead->group.count ? lead->group.members[0] : NO_NAME;

	for (size_t i = 1; i < lead->group.count; i++)
		if (group_gain(lead->confirmation.set, lead->group.members[i], 1) >
		    group_gain(lead->confirmation.set, best, 1))
			best = lead->group.members[i];
	return best;
}

bool confirmation_judge(const Search *search, Benchmark *benchmark, Lead *lead, SearchStatus status)
{
	const Confirmation *confirmation = &lead->confirmation;
	PairSet *set = confirmation->set;
	Test test = {{set, PAIRS_FRESH, confirmation->from},
		     suspect(lead),
		     confirmation->level,
		     group_is_scalar(&lead->group) ? 0 : lead->cut,
		     search_pair_limit(search) / 2,
		     lead->scatter};
	TestResult result = comparison_test(&test);
	Verdict verdict = {SEARCH_DISMISSED, result.reason, confirmation->low, confirmation->high,
			   test.comparison,  result.group,  result.change,     confirmation->level};

	if (result.ruling == RULING_OPEN &&
	    set->n_pairs - confirmation->from + set->n_failures < search_pair_share(search)) {
		lead->want = (Want){WANT_MEASURE,
				    "confirm on fresh runs",
				    {confirmation->low, confirmation->high},
				    SEARCH_CONFIRM,
				    result.change.count,
				    result.pairs_to_go};
		return false;
	}
	if (result.ruling == RULING_YES) {
		set->proven = benchmark->has_culprit = true;
		set->proven_from = confirmation->from;
		lead_convict(search, lead, verdict, status);
		return true;
	}
	if (result.ruling != RULING_NO)
		verdict.status = SEARCH_INCONCLUSIVE;
	verdict.is_cut_short = result.ruling == RULING_OPEN;
	if (verdict.is_cut_short)
		verdict.reason = "A benchmark's whole share of the budget did not settle it.";
	lead_record(lead, verdict);
	confirmation_drop(benchmark, lead);
	return true;
}
