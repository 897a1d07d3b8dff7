#include "search/account.h"

#include <math.h>

#include "search/confirm.h"
#include "search/lead.h"

/* All constants here are tuned in tests/sim. */

/* E-values: of an improvement, and of a gain that is worth explaining away. */
static const double IMPROVEMENT_LEVEL = 200;
static const double NOTE_LEVEL = 5;
/* The part of a benchmark's slowdown that named functions must make up to stand for it. */
static const double EXPLAINED = 0.6;
static const double OPEN_DOUBT = 0.02;

/* Adds the other functions that a verdict's runs show to be slower. Returns their gain. */
static double write_companions(const Writer *writer, const Line *line, const Verdict *verdict)
{
	const Search *search = writer->search;
	const PairSet *set = verdict->comparison.set;
	double gained = 0;

	for (Name name = 0; name < set->n_names && !search->settings.n_claims; name++) {
		Verdict more = *verdict;

		if (!pair_set_is_hot(set, name) || !confirmation_also_shows(search, name, &more))
			continue;
		gained += group_mean(&more.group, set, 0) * expm1(more.change.mean);
		more.reason = verdict->reason;

		/* Over several commits, a function that has a lead may have a culprit of its own.
		 */
		if (!finding_names(writer, name, line->points[verdict->high].id) &&
		    (verdict->status != SEARCH_GRADUAL ||
		     !benchmark_has_lead(writer->benchmark, name)))
			finding_add_cost(writer, line, &more);
	}
	return gained;
}

/* A merge is blamed only when its branch has been searched and holds no culprit. */
static bool branch_answers(const Verdict *verdict)
{
	return verdict->branch && (!verdict->branch->done || lead_found(verdict->branch));
}

static void write_verdict(const Writer *writer, const Lead *lead, Verdict verdict, bool companions)
{
	if (verdict.status == SEARCH_DISMISSED || branch_answers(&verdict))
		return;
	if (verdict.awaits_expansion) {
		verdict.status = SEARCH_INCONCLUSIVE;
		verdict.reason = "The merged branch has not been searched.";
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
			comparison_estimate(verdict.comparison, &lead->group, EFFECT_SLOWER);
	}
	return verdict;
}

static void write_unproven(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	if (lead->failure)
		finding_add_failure(writer, lead, verdict);
	else
		finding_add_cost(writer, lead->line, verdict);
}

static void write_open_lead(const Writer *writer, const Lead *lead)
{
	Verdict verdict =
		view_from_ends(writer, lead, SEARCH_INCONCLUSIVE, "The budget ran out first.");
	double doubt = 0;
	bool first = true;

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
	bool minor = lead->routine || lead_found(lead) ||
		     (!lead->failure && !lead->group.count && !lead->branched &&
		      lead_functions_pending(writer->benchmark));

	if (!minor || doubt > 0.5)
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

	if (lead->routine || lead->branched)
		return;
	for (size_t v = 0; v < lead->n_verdicts; v++) {
		if (lead->verdicts[v].status != SEARCH_DISMISSED)
			return;
		verdict = lead->verdicts[v];
	}

	/* The whole need not be dismissed where something else explains it. */
	for (size_t i = 0;
	     i < writer->benchmark->n_leads && !lead->group.count && !lead->n_verdicts; i++)
		if (lead_found(writer->benchmark->leads[i]))
			return;
	write_unproven(writer, lead, &verdict);
}

/* What the ends show besides leads: improvements, and cost that only moved. */
static void write_aside(const Writer *writer, const PairSet *ends, Name name)
{
	const Search *search = writer->search;
	const Line *line = search->lines[0];
	Verdict verdict = {.high = writer->benchmark->end,
			   .comparison = ALL_PAIRS(ends),
			   .group = group_of(name)};
	double threshold = search_threshold(search, &verdict.group);
	Estimate alone = comparison_estimate(verdict.comparison, &verdict.group, EFFECT_SLOWER);

	if (alone.mean > 0 && (alone.mean <= threshold || evidence_above_zero(alone) < NOTE_LEVEL))
		return;
	verdict.group = group_find(ends, name, alone.mean > 0, NULL);
	if (alone.mean > 0) {
		verdict.change =
			comparison_estimate(verdict.comparison, &verdict.group, EFFECT_SLOWER);
		verdict.status = SEARCH_DISMISSED;
		verdict.reason = COST_ONLY_MOVED;
		if (verdict.group.count < 2 || benchmark_has_lead(writer->benchmark, name))
			return;
	} else {
		verdict.change =
			comparison_estimate(verdict.comparison, &verdict.group, EFFECT_FASTER);
		if (verdict.change.mean <= threshold ||
		    evidence_above_zero(verdict.change) < IMPROVEMENT_LEVEL)
			return;
		verdict.change.mean = -verdict.change.mean;
		verdict.status = SEARCH_IMPROVED;
		verdict.reason = "The bad end does better than the good end.";
	}
	if (name == NO_NAME || !finding_names(writer, name, line->points[verdict.high].id))
		finding_add_cost(writer, line, &verdict);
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
	if (benchmark->want.kind != WANT_NOTHING && writer->results->n_findings == written)
		write_open_lead(writer, &(Lead){search->lines[0], 0, benchmark->end});
	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name))
			write_aside(writer, ends, name);
	write_aside(writer, ends, NO_NAME);
}
