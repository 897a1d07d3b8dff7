#include "search/sizing.h"

#include "search/lead.h"

#include <math.h>
#include <stdlib.h>

/* Tuned in tests/sim. The commit is guilty already, so less evidence will do. */
static const double COMPANION_LEVEL = 100;

/* A function that is not listed yet gets more pairs while it is this close to a clear slowdown. */
static const double PLAUSIBLE_ERRORS = 2;

/* Chosen: the part of a change in duration that the samples must show to stand for it. */
static const double SAMPLED_PART = 0.6;

const char SIZE_UNDER_THRESHOLD[] = "Further runs showed that the change is under the threshold.";

TestResult sizing_test(const Verdict *verdict, Name name)
{
	return comparison_test(&(Test){verdict->comparison, name, COMPANION_LEVEL});
}

Estimate sizing_estimate(const Verdict *verdict, const Group *group)
{
	return comparison_estimate((Comparison){verdict->comparison.set, PAIRS_SIZING}, group,
				   EFFECT_PLAIN);
}

bool samples_explain(Comparison comparison, Name name)
{
	const Scalar *scalar =
		name_is_scalar(name) ? scalars_at(&comparison.set->sides[0]->catalog->scalars, name)
				     : NULL;
	Group group = group_of(name);

	if (!scalar || !scalar->metric->is_duration)
		return false;

	double change = expm1(comparison_estimate(comparison, &group, EFFECT_PLAIN).mean);
	double sampled = expm1(comparison_estimate(comparison, &(Group){0}, EFFECT_PLAIN).mean);

	return scalar->sampled_part * sampled / change > SAMPLED_PART;
}

static double pairs_for_function(const Verdict *verdict, Name name)
{
	TestResult result = sizing_test(verdict, name);
	const PairSet *set = verdict->comparison.set;
	double target = comparison_target(group_threshold_in(&result.group, set));

	if (result.ruling == RULING_YES)
		return comparison_pairs_to_size(sizing_estimate(verdict, &result.group));
	return result.ruling == RULING_OPEN &&
	       result.change.mean + PLAUSIBLE_ERRORS * result.change.error > target;
}

static double pairs_for_verdict(const Search *search, const Benchmark *benchmark,
				const Verdict *verdict)
{
	const PairSet *set = verdict->comparison.set;
	Estimate size = sizing_estimate(verdict, &verdict->group);
	double pairs = comparison_pairs_to_size(size);

	/* What has been reverted is worth an honest figure, but not a sharp one. */
	if (verdict->undone_at)
		return comparison_pairs_to_size((Estimate){.count = size.count});

	Name *judged = pair_set_judged(set);
	/* Functions that only explain a value are not worth pairs of their own. */
	bool sizes_functions = !search->settings.n_claims && !benchmark->metric->explains;

	for (const Name *name = judged; *name != NO_NAME && sizes_functions; name++)
		if (!samples_explain(verdict->comparison, *name))
			pairs = fmax(pairs, pairs_for_function(verdict, *name));
	free(judged);
	return fmin(pairs, search_pair_limit(search) - size.count);
}

static bool is_due(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict)
{
	return verdict_is_real(verdict) && !lead->failure && !verdict->sized &&
	       !verdict->comparison.set->exact && !verdict->awaits_expansion &&
	       (verdict->revert_checked || lead->done) &&
	       !lead_branches_answer(benchmark, lead, verdict) &&
	       !payload_is_unusable(verdict->comparison.set->sides[0]) &&
	       !payload_is_unusable(verdict->comparison.set->sides[1]);
}

bool sizing_refutes(const Verdict *verdict)
{
	const PairSet *set = verdict->comparison.set;
	Estimate size = sizing_estimate(verdict, &verdict->group);

	return size.count > 1 &&
	       size.mean + size_margin(size) < group_threshold_in(&verdict->group, set);
}

static bool withdraw_if_refuted(Benchmark *benchmark, Verdict *verdict)
{
	if (!sizing_refutes(verdict))
		return false;

	Name *judged = pair_set_judged(verdict->comparison.set), *name = judged;

	while (*name != NO_NAME && (group_has(&verdict->group, *name) ||
				    sizing_test(verdict, *name).ruling != RULING_YES))
		name++;

	bool stands = *name != NO_NAME && !benchmark->metric->explains;

	free(judged);
	if (stands)
		return false;
	verdict->status = SEARCH_DISMISSED;
	verdict->reason = SIZE_UNDER_THRESHOLD;
	benchmark->has_culprit = false;
	for (size_t i = 0; i < benchmark->n_leads; i++)
		benchmark->has_culprit |=
			!benchmark->leads[i]->failure && lead_found(benchmark->leads[i]);
	return true;
}

bool sizing_update(const Search *search, Benchmark *benchmark)
{
	benchmark->sizing = (Want){0};
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		Lead *lead = benchmark->leads[i];

		for (size_t v = 0; v < lead->n_verdicts; v++) {
			Verdict *verdict = &lead->verdicts[v];

			if (!is_due(benchmark, lead, verdict))
				continue;

			double pairs = pairs_for_verdict(search, benchmark, verdict);

			verdict->sized = pairs <= 0;
			if (verdict->sized && withdraw_if_refuted(benchmark, verdict))
				return false;
			if (verdict->sized)
				continue;
			benchmark->sizing_line = lead->line;
			benchmark->sizing = (Want){WANT_MEASURE,
						   "measure the size",
						   {verdict->low, verdict->high},
						   SEARCH_SIZE,
						   sizing_estimate(verdict, &verdict->group).count,
						   fmin(pairs, fmax(pairs / 2, 3))};
			return true;
		}
	}
	return true;
}
