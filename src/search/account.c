#include "search/account.h"

#include <math.h>
#include <stdlib.h>

#include "compare/fixed_time.h"
#include "search/lead.h"
#include "search/net_effect.h"
#include "search/posterior.h"
#include "search/sizing.h"

/* All constants here are tuned in tests/sim. */

/* The e-value of a gain that is worth explaining away. */
static const double NOTE_LEVEL = 5;
/* The part of a benchmark's slowdown that named functions must make up to stand for it. */
static const double EXPLAINED = 0.6;
static const double OPEN_DOUBT = 0.02;

/* In standard errors: what no finding accounts for is reported from here on. */
static const double REMAINDER_ERRORS = 4;

/* Whether the verdict is on a merge, and a culprit in its branches slowed the function. */
static bool came_with_branch(const Benchmark *benchmark, const Line *line, const Verdict *verdict,
			     Name name)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *branch = benchmark->leads[i];

		if (!branch->parent || branch->failure ||
		    branch->line->merge != line->points[verdict->high].id)
			continue;
		for (size_t v = 0; v < branch->n_verdicts; v++)
			if (verdict_is_real(&branch->verdicts[v]) &&
			    sizing_test(&branch->verdicts[v], name).ruling == RULING_YES)
				return true;
	}
	return false;
}

/* Adds the other functions that a verdict's runs show to be slower. Returns their gain. */
static double write_companions(const Writer *writer, const Line *line, const Verdict *verdict)
{
	const PairSet *set = verdict->comparison.set;
	Name *judged = pair_set_judged(set);
	double gained = 0;

	for (size_t i = 0; judged[i] != NO_NAME && !writer->search->settings.n_claims; i++) {
		Name name = judged[i];
		TestResult result = sizing_test(verdict, name);
		Verdict more = *verdict;

		if (result.ruling != RULING_YES || samples_explain(verdict->comparison, name))
			continue;
		more.group = result.group;
		gained += group_mean(&result.group, set, 0) * expm1(result.change.mean);
		/* Over several commits, a function with a lead may have a culprit of its own. */
		if (!finding_names(writer, line, verdict, name) &&
		    !came_with_branch(writer->benchmark, line, verdict, name) &&
		    (verdict->status != SEARCH_GRADUAL ||
		     !benchmark_has_lead(writer->benchmark, name)))
			finding_add_cost(writer, line, &more);
	}
	free(judged);
	return gained;
}

/* Whether the whole benchmark led to a step in a function, within what had looked like creep. */
static bool holds_a_step(const Benchmark *benchmark, const Lead *lead, const Verdict *creep)
{
	for (size_t i = 0; i < benchmark->n_leads && creep->status == SEARCH_GRADUAL; i++) {
		const Lead *other = benchmark->leads[i];

		for (size_t v = 0; v < other->n_verdicts && other->line == lead->line; v++) {
			const Verdict *step = &other->verdicts[v];

			if (step->status == SEARCH_CONFIRMED && !other->failure &&
			    creep->group.count && creep->low <= step->low &&
			    step->high <= creep->high &&
			    creep->change.mean - lead_effect(lead, step->comparison.set).mean <
				    lead->cut)
				return true;
		}
	}
	return false;
}

/* Whether a merge slowed plainly more than the culprits on its branches did together. */
static bool brought_more(const Benchmark *benchmark, const Lead *lead, const Verdict *merge)
{
	Effect left = lead_effect(lead, merge->comparison.set);

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *branch = benchmark->leads[i];

		if (!lead_follows_merge(branch, lead, merge))
			continue;
		if (!branch->done)
			return false;
		left = lead_less_culprits(benchmark, branch, left);
	}
	return left.mean > lead->cut &&
	       left.mean > REMAINDER_ERRORS * effect_estimate(left, (Scatter){0}).error;
}

static void write_verdict(const Writer *writer, const Lead *lead, Verdict verdict, bool companions)
{
	if (verdict.status == SEARCH_DISMISSED || verdict.status == SEARCH_IMPROVED ||
	    holds_a_step(writer->benchmark, lead, &verdict))
		return;
	if (lead_branches_answer(writer->benchmark, lead, &verdict)) {
		if (lead->failure || companions || !brought_more(writer->benchmark, lead, &verdict))
			return;
		verdict.status = SEARCH_INCONCLUSIVE;
		verdict.reason =
			"The merge brought more than the culprits on its branches account for.";
		finding_add_cost(writer, lead->line, &verdict);
		return;
	}
	if (verdict.awaits_expansion) {
		verdict.status = SEARCH_INCONCLUSIVE;
		verdict.reason = "The merged branch has not been searched.";
		verdict.is_cut_short = true;
	}
	if (lead_branch_is_obscure(writer->benchmark, lead, &verdict)) {
		verdict.status = SEARCH_NARROWED;
		verdict.reason =
			"The merge brought it in, but its branch could not be searched in full.";
	}
	/* A duration that the samples explain is told as their change. */
	if (verdict_is_real(&verdict) && verdict.group.count &&
	    !writer->search->settings.n_claims &&
	    samples_explain(verdict.comparison, verdict.group.members[0])) {
		verdict.group = (Group){0};
		verdict.change =
			comparison_estimate(verdict.comparison, &verdict.group, EFFECT_PLAIN);
	}

	bool whole = !lead->failure && !verdict.group.count && verdict_is_real(&verdict);

	if (!companions && lead->failure)
		finding_add_failure(writer, lead, &verdict);
	else if (!companions && !whole)
		finding_add_cost(writer, lead->line, &verdict);
	if (!companions || lead->failure || !verdict_is_real(&verdict))
		return;

	double gained = write_companions(writer, lead->line, &verdict);

	if (whole &&
	    gained < EXPLAINED * verdict.comparison.set->totals[0] * expm1(verdict.change.mean))
		finding_add_cost(writer, lead->line, &verdict);
}

/* A verdict that rests on the lead's ends alone. */
static Verdict view_from_ends(const Writer *writer, const Lead *lead, SearchStatus status,
			      const char *reason)
{
	Verdict verdict = {status, reason, lead->from, lead->to, .group = lead->group};

	if (!lead->failure) {
		verdict.comparison.set =
			benchmark_set_between(writer->benchmark, lead->line, lead->from, lead->to);
		verdict.change =
			comparison_estimate(verdict.comparison, &lead->group, EFFECT_PLAIN);
	}
	return verdict;
}

static void write_unproven(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	if (lead->failure) {
		finding_add_failure(writer, lead, verdict);
		return;
	}

	Verdict told = *verdict;

	/* Or the commits that are left would be shown with the slowdown of a known culprit. */
	if (told.status == SEARCH_INCONCLUSIVE && told.change.count &&
	    lead_has_explained_part(writer->benchmark, lead)) {
		told.change = lead_remainder(writer->benchmark, lead);
		told.is_remainder = true;
	}
	finding_add_cost(writer, lead->line, &told);
}

static bool is_unexplained(const Writer *writer, const Lead *lead, double errors)
{
	if (lead->failure || lead->parent)
		return false;

	Estimate left = lead_remainder(writer->benchmark, lead);

	return left.count && left.mean > lead->cut && left.mean > errors * left.error;
}

/* Without any culprit, ends that still look worse must not pass for clear. */
static bool stays_worse(const Writer *writer, const Lead *lead)
{
	const Benchmark *benchmark = writer->benchmark;

	return !benchmark->has_culprit && !lead->failure && !lead->parent &&
	       comparison_sign(lead_remainder(benchmark, lead),
			       benchmark_threshold(benchmark, &lead->group)) == SIGN_WORSE;
}

static void write_open_lead(const Writer *writer, const Lead *lead)
{
	Verdict verdict =
		view_from_ends(writer, lead, SEARCH_INCONCLUSIVE, "The budget ran out first.");
	double doubt = 0;
	bool first = true;

	verdict.is_cut_short = true;
	for (size_t g = 0; g < lead->belief.gaps; g++) {
		doubt += lead->belief.odds[g].passes;
		if (lead->belief.odds[g].passes < OPEN_DOUBT)
			continue;
		verdict.low = first ? gap_low(&lead->segments, g) : verdict.low;
		verdict.high = gap_high(&lead->segments, g);
		first = false;
	}

	/* Checks that follow a finding, or wait for one, are mentioned only if they saw something.
	 */
	bool minor = lead->routine || (!lead->failure && writer->benchmark->has_culprit) ||
		     (!lead->failure && !lead->group.count && !lead->parent &&
		      lead_functions_pending(writer->benchmark));

	if (!minor || (lead->parent && !lead->routine && !lead_found(lead)) || doubt > 0.5 ||
	    is_unexplained(writer, lead, 2))
		write_unproven(writer, lead, &verdict);
}

static const char *dismissal_reason(const Writer *writer, const Lead *lead)
{
	const Product good = line_product(lead->line, lead->from, writer->benchmark->index);

	if (good.payload == line_product(lead->line, lead->to, writer->benchmark->index).payload)
		return "The two builds are identical.";
	return lead->failure ? "It fails now and then, whatever the commit."
			     : "More runs did not show a change above the threshold.";
}

static void write_dismissal(const Writer *writer, const Lead *lead)
{
	Verdict verdict =
		view_from_ends(writer, lead, SEARCH_DISMISSED, dismissal_reason(writer, lead));

	if (!writer->search->settings.n_claims &&
	    (is_unexplained(writer, lead, REMAINDER_ERRORS) || stays_worse(writer, lead)) &&
	    ((lead->group.count && !group_is_scalar(&lead->group)) ||
	     !benchmark_has_creep(writer->benchmark, lead))) {
		verdict.status = SEARCH_INCONCLUSIVE;
		verdict.reason =
			"The ends differ by more than the commits that were found account for.";
		write_unproven(writer, lead, &verdict);
		return;
	}
	if (lead->routine || lead->parent)
		return;
	for (size_t v = 0; v < lead->n_verdicts; v++) {
		if (lead->verdicts[v].status != SEARCH_DISMISSED)
			return;
		verdict = lead->verdicts[v];
	}

	/* Nothing is dismissed that another lead's culprit explains. */
	for (size_t i = 0; i < writer->benchmark->n_leads && !lead->n_verdicts; i++)
		if (lead_found(writer->benchmark->leads[i]))
			return;
	write_unproven(writer, lead, &verdict);
}

static void write_moved_cost(const Writer *writer, const PairSet *ends, Name name)
{
	const Line *line = writer->search->lines[0];
	Group alone = group_of(name);
	Estimate change = group_change(ends, &alone);

	if (change.mean <= benchmark_threshold(writer->benchmark, &alone) ||
	    evidence_above_zero(change) < NOTE_LEVEL || benchmark_has_lead(writer->benchmark, name))
		return;

	Verdict verdict = {SEARCH_DISMISSED, COST_ONLY_MOVED, .high = writer->benchmark->end,
			   .comparison = ALL_PAIRS(ends), .group = group_find(ends, name, 1, NULL)};

	if (verdict.group.count > 1 && !finding_names(writer, line, &verdict, name))
		finding_add_cost(writer, line, &verdict);
}

static void write_improvement(const Writer *writer, const PairSet *ends, Name name)
{
	const Line *line = writer->search->lines[0];
	Group alone = group_of(name);

	if (group_change(ends, &alone).mean > 0)
		return;

	Verdict verdict = {SEARCH_IMPROVED, "The bad end does better than the good end.",
			   .high = writer->benchmark->end, .comparison = ALL_PAIRS(ends),
			   .group = group_find(ends, name, 0, NULL)};
	Estimate saving = group_saving(ends, &verdict.group);

	if (saving.mean > benchmark_threshold(writer->benchmark, &alone) &&
	    evidence_above_zero(saving) >= IMPROVEMENT_LEVEL &&
	    (name == NO_NAME || !finding_names(writer, line, &verdict, name)))
		finding_add_cost(writer, line, &verdict);
}

/* What the ends show besides leads. */
static void write_aside(const Writer *writer, const PairSet *ends, Name name)
{
	write_moved_cost(writer, ends, name);
	write_improvement(writer, ends, name);
}

void account_for_benchmark(const Writer *writer, const PairSet *ends)
{
	const Search *search = writer->search;
	const Benchmark *benchmark = writer->benchmark;
	size_t written = writer->results->n_findings;

	/* A function's own test says more than another's runs do, so it is written first. */
	for (int companions = 0; companions < 2; companions++)
		for (size_t i = 0; i < benchmark->n_leads; i++)
			for (size_t v = 0; v < benchmark->leads[i]->n_verdicts; v++)
				write_verdict(writer, benchmark->leads[i],
					      benchmark->leads[i]->verdicts[v], companions);
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		if (benchmark->leads[i]->done)
			write_dismissal(writer, benchmark->leads[i]);
		else
			write_open_lead(writer, benchmark->leads[i]);
	}
	if (!ends || search->settings.n_claims)
		return;
	if (benchmark->want.kind != WANT_NOTHING && !benchmark->want.is_optional &&
	    !search->thorough && writer->results->n_findings == written)
		write_open_lead(writer, &(Lead){search->lines[0], 0, benchmark->end,
						.group = group_of(benchmark_whole(benchmark))});
	if (benchmark->metric->explains) {
		if (ends->n_pairs)
			write_aside(writer, ends, benchmark_whole(benchmark));
		return;
	}

	Name *judged = pair_set_judged(ends);
	bool shares_mislead = looks_fixed_in_time(ends);

	for (const Name *name = judged; *name != NO_NAME; name++)
		if (name_is_scalar(*name) ? !samples_explain(ALL_PAIRS(ends), *name)
					  : !shares_mislead)
			write_aside(writer, ends, *name);
	free(judged);
	write_aside(writer, ends, NO_NAME);
}
