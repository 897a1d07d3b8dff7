#include "search/confirm.h"

#include <math.h>

#include "search/lead.h"

/* Tuned in tests/sim. Under its model, an innocent commit reaches E once in 2 E trials at most. */
static const double LEVEL = 2000;
static const double COMPANION_LEVEL = 100;

void trial_begin(const Search *search, Benchmark *benchmark, Lead *lead, size_t low, size_t high)
{
	PairSet *set = benchmark_set(search, benchmark,
				     line_product(lead->line, low, benchmark->index).payload,
				     line_product(lead->line, high, benchmark->index).payload);
	size_t from = set->proven ? set->proven_from : set->n_pairs;

	/* Each lost trial raises the bar, so that trying often does not add up to a wrong blame. */
	lead->trial = (Trial){set, low, high, set->exact ? 0 : from,
			      LEVEL * pow(1 + benchmark->lost_trials, 2)};
}

void trial_drop(Benchmark *benchmark, Lead *lead)
{
	benchmark->lost_trials++;
	lead->trial.set = NULL;
}

/* Of the lead's functions, the one that gained most between the trial's two points. */
static Name suspect(const Lead *lead)
{
	Name best = lead->group.count ? lead->group.members[0] : NO_NAME;

	for (size_t i = 1; i < lead->group.count; i++)
		if (group_gain(lead->trial.set, lead->group.members[i], 1) >
		    group_gain(lead->trial.set, best, 1))
			best = lead->group.members[i];
	return best;
}

bool trial_judge(const Search *search, Benchmark *benchmark, Lead *lead, SearchStatus status)
{
	const Trial *trial = &lead->trial;
	PairSet *set = trial->set;
	Test test = {{set, true, trial->from, set->n_pairs}, suspect(lead), trial->level, lead->cut,
		     search_pair_limit(search) / 2,          lead->scatter};
	TestResult result = comparison_test(&test);
	Verdict verdict = {SEARCH_DISMISSED, result.reason, trial->low,    trial->high,
			   test.comparison,  result.group,  result.change, trial->level};

	if (result.ruling == RULING_OPEN && result.change.count < 2 * search_pair_limit(search)) {
		lead->want =
			(Want){WANT_MEASURE,   "confirm on fresh runs", {trial->low, trial->high},
			       SEARCH_CONFIRM, result.change.count,     result.pairs_to_go};
		return false;
	}
	if (result.ruling == RULING_YES) {
		set->proven = true;
		set->proven_from = trial->from;
		lead_convict(search, lead, verdict, status);
		return true;
	}
	if (result.ruling == RULING_OPEN) {
		verdict.status = SEARCH_INCONCLUSIVE;
		verdict.reason = "The runs that the budget allows did not settle it.";
	}
	lead_record(lead, verdict);
	trial_drop(benchmark, lead);
	return true;
}

bool trial_also_shows(const Search *search, Name name, Verdict *verdict)
{
	TestResult result = comparison_test(&(Test){verdict->comparison, name, COMPANION_LEVEL,
						    .patience = search_pair_limit(search) / 2});

	verdict->level = COMPANION_LEVEL;
	verdict->group = result.group;
	verdict->change = result.change;
	return result.ruling == RULING_YES;
}
