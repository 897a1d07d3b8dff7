#include "search/finding.h"

#include <math.h>

#include "search/net_effect.h"
#include "search/sizing.h"
#include "stats/memory.h"

/* Derived: the e-value whose interval holds 95 times in 100, whenever it is looked at. */
static const double PLAIN_LEVEL = 20;

const char *finding_spell(const Writer *writer, const PairSet *set, Name name, int side)
{
	const Catalog *catalog = &writer->benchmark->catalog;
	const char *text = NULL;

	for (int turn = 0; set && turn < 2 && !text; turn++)
		text = catalog_spelling(catalog, &set->sides[side ^ turn]->meanings, name);
	return text ? text : catalog->names.texts[name];
}

static const char *function_of(const Writer *writer, const Verdict *verdict)
{
	return verdict->group.count && !group_is_scalar(&verdict->group)
		       ? finding_spell(writer, verdict->comparison.set, verdict->group.members[0],
				       1)
		       : NULL;
}

/* Old spellings too, by which the older side's counts are found. */
static void add_group(const Writer *writer, SearchFinding *finding, const Verdict *verdict)
{
	for (size_t i = 0; i < verdict->group.count && !group_is_scalar(&verdict->group); i++) {
		const char *new = finding_spell(writer, verdict->comparison.set,
						verdict->group.members[i], 1);
		const char *old = finding_spell(writer, verdict->comparison.set,
						verdict->group.members[i], 0);

		if (i > 0)
			APPEND(finding->group, finding->n_group, new);
		if (old != new)
			APPEND(finding->group, finding->n_group, old);
	}
}

static SearchFinding *add_finding(const Writer *writer, const Line *line, const Verdict *verdict,
				  SearchKind kind)
{
	SearchResults *results = writer->results;
	SearchFinding finding = {
		verdict->status,
		kind,
		writer->benchmark->index,
		function_of(writer, verdict),
		.last_good = line->points[verdict->low].id,
		.first_bad = line->points[verdict->high].id,
		.undone_by = verdict->undone_at ? line->points[verdict->undone_at].id : 0,
		.reason = verdict->reason,
		.metric = writer->benchmark->metric};

	if (group_is_scalar(&verdict->group)) {
		const Scalar *scalar =
			scalars_at(&writer->benchmark->catalog.scalars, verdict->group.members[0]);

		finding.metric = scalar->metric;
		finding.score = scalar->score;
		finding.is_value = true;
	}
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *other = &results->findings[i];

		if (other->benchmark == finding.benchmark && other->function == finding.function &&
		    other->first_bad == finding.first_bad && other->kind == kind &&
		    other->metric == finding.metric && other->score == finding.score)
			return NULL;
	}
	finding.is_cut_short = verdict->is_cut_short;
	if (verdict->status != SEARCH_DISMISSED && verdict->status != SEARCH_IMPROVED) {
		finding.candidates = NEW(int64_t, verdict->high - verdict->low);
		for (size_t at = verdict->low + 1; at <= verdict->high; at++)
			finding.candidates[finding.n_candidates++] = line->points[at].id;
	}
	APPEND(results->findings, results->n_findings, finding);
	return &results->findings[results->n_findings - 1];
}

static void add_evidence(SearchFinding *finding, const Verdict *verdict, Comparison measured)
{
	const PairSet *set = verdict->comparison.set;
	double sums[2] = {0}, runs = 0;

	for (size_t r = 0; r < set->n_pairs; r++) {
		const Pair *pair = &set->pairs[r];

		if (!set->exact && (comparison_includes(verdict->comparison, r) ||
				    comparison_includes(measured, r)))
			APPEND(finding->evidence, finding->n_evidence, pair->id);
		if (!comparison_includes(measured, r))
			continue;
		runs += pair->repeat;
		for (int side = 0; side < 2; side++)
			sums[side] += pair->repeat * group_cost(&verdict->group, pair, side);
	}
	finding->before = sums[0] / fmax(runs, 1);
	finding->after = sums[1] / fmax(runs, 1);
}

SearchChange change_within(Estimate estimate, double margin)
{
	margin = fmin(margin, WIDEST_MARGIN);
	return (SearchChange){expm1(estimate.mean), expm1(estimate.mean - margin),
			      expm1(estimate.mean + margin)};
}

SearchChange finding_change(Estimate estimate)
{
	return estimate.count ? change_within(estimate, evidence_margin(estimate, PLAIN_LEVEL))
			      : (SearchChange){0};
}

/* Pairs that decided a verdict stopped when they looked good, so theirs is the wider interval. */
static SearchChange change_over(Comparison comparison, const Group *group)
{
	Estimate change = comparison_estimate(comparison, group, EFFECT_PLAIN);

	return comparison.pairs == PAIRS_SIZING ? change_within(change, size_margin(change))
						: finding_change(change);
}

void finding_add_cost(const Writer *writer, const Line *line, const Verdict *given)
{
	const Benchmark *benchmark = writer->benchmark;
	Verdict verdict = *given;
	const PairSet *set = verdict.comparison.set;
	Comparison measured = verdict.comparison;

	if (verdict_is_real(&verdict) && sizing_estimate(&verdict, &verdict.group).count > 1)
		measured.pairs = PAIRS_SIZING;

	SearchChange change = verdict.is_remainder ? finding_change(verdict.change)
						   : change_over(measured, &verdict.group);

	if (verdict_is_real(&verdict) && sizing_refutes(&verdict)) {
		verdict.status = SEARCH_DISMISSED;
		verdict.reason = SIZE_UNDER_THRESHOLD;
	} else if (verdict_is_real(&verdict) &&
		   net_effect_undoes(writer->search, benchmark, &verdict)) {
		verdict.status = SEARCH_DISMISSED;
		verdict.reason = "A later commit undoes it.";
	}

	SearchFinding *finding =
		add_finding(writer, line, &verdict,
			    metric_needs_runs(benchmark->metric) ? SEARCH_SLOWER : SEARCH_BIGGER);

	if (!finding || !set)
		return;
	add_group(writer, finding, &verdict);
	add_evidence(finding, &verdict, measured);
	finding->change = change;
	if (verdict.is_remainder)
		finding->before = finding->after / (1 + change.change);

	Group whole = group_of(benchmark_whole(benchmark));

	finding->benchmark_change =
		finding->is_value || !finding->function ? change : change_over(measured, &whole);
	if (!finding->function)
		return;
	finding->hidden =
		finding->benchmark_change.change < benchmark->thresholds.benchmark_threshold ||
		finding->benchmark_change.low <= 0;
	finding->code = payload_code(set->sides[0], set->sides[1], verdict.group.members[0]);
}

void finding_add_failure(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	SearchOutcome outcome = verdict->comparison.set
					? payload_usual_failure(verdict->comparison.set->sides[1])
					: lead->failure;
	SearchKind kind = outcome == SEARCH_TIMED_OUT      ? SEARCH_TIMES_OUT
			  : outcome == SEARCH_WRONG_OUTPUT ? SEARCH_ANSWERS_WRONGLY
							   : SEARCH_CRASHES;
	SearchFinding *finding = add_finding(writer, lead->line, verdict, kind);

	if (!finding || !verdict->comparison.set)
		return;
	for (size_t i = verdict->comparison.from; i < verdict->comparison.set->n_failures; i++)
		if (verdict->comparison.set->failures[i].confirms)
			APPEND(finding->evidence, finding->n_evidence,
			       verdict->comparison.set->failures[i].id);
}

bool finding_names(const Writer *writer, const Line *line, const Verdict *verdict, Name name)
{
	if (name_is_scalar(name))
		return false;

	const char *text = finding_spell(writer, verdict->comparison.set, name, 1);

	for (size_t i = 0; i < writer->results->n_findings; i++) {
		const SearchFinding *finding = &writer->results->findings[i];
		bool named = finding->function == text;

		for (size_t m = 0; m < finding->n_group && finding->status == verdict->status; m++)
			named |= finding->group[m] == text;
		if (named && finding->first_bad == line->points[verdict->high].id)
			return true;
	}
	return false;
}
