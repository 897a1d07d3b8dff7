#include "search/finding.h"

#include <math.h>

#include "stats/memory.h"

SearchChange finding_change(Estimate estimate, double level)
{
	if (estimate.count == 0)
		return (SearchChange){0};

	double margin = fmin(evidence_margin(estimate, level), WIDEST_MARGIN);

	return (SearchChange){expm1(estimate.mean), expm1(estimate.mean - margin),
			      expm1(estimate.mean + margin)};
}

static const char *function_of(const Writer *writer, const Group *group)
{
	return group->count ? writer->benchmark->names.texts[group->members[0]] : NULL;
}

static SearchFinding *add_finding(const Writer *writer, const Line *line, const Verdict *verdict,
				  SearchKind kind)
{
	SearchResults *results = writer->results;
	SearchFinding finding = {verdict->status,
				 kind,
				 writer->benchmark->index,
				 function_of(writer, &verdict->group),
				 .last_good = line->points[verdict->low].id,
				 .first_bad = line->points[verdict->high].id,
				 .reason = verdict->reason};

	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *other = &results->findings[i];

		if (other->benchmark == finding.benchmark && other->function == finding.function &&
		    other->first_bad == finding.first_bad && other->kind == kind)
			return NULL;
	}
	if (verdict->status != SEARCH_DISMISSED && verdict->status != SEARCH_IMPROVED) {
		finding.candidates = NEW(int64_t, verdict->high - verdict->low);
		for (size_t at = verdict->low + 1; at <= verdict->high; at++)
			finding.candidates[finding.n_candidates++] = line->points[at].id;
	}
	APPEND(results->findings, results->n_findings, finding);
	return &results->findings[results->n_findings - 1];
}

static void add_evidence(SearchFinding *finding, const Verdict *verdict)
{
	const PairSet *set = verdict->comparison.set;
	const Group *group = &verdict->group;
	double sums[2] = {0}, runs = 0;

	for (size_t r = 0; r < set->n_pairs; r++) {
		const Pair *pair = &set->pairs[r];

		if (!comparison_includes(verdict->comparison, r))
			continue;
		if (!set->exact)
			APPEND(finding->evidence, finding->n_evidence, pair->id);
		runs += pair->repeat;
		for (int side = 0; side < 2; side++)
			sums[side] += pair->repeat * group_cost(group, pair, side);
	}
	finding->before = sums[0] / fmax(runs, 1);
	finding->after = sums[1] / fmax(runs, 1);
}

void finding_add_cost(const Writer *writer, const Line *line, const Verdict *verdict)
{
	const Search *search = writer->search;
	const Group *group = &verdict->group;
	const PairSet *set = verdict->comparison.set;
	SearchFinding *finding = add_finding(
		writer, line, verdict,
		!metric_needs_runs(search->settings.metric) ? SEARCH_BIGGER : SEARCH_SLOWER);

	if (!finding || !set)
		return;
	for (size_t i = 1; i < group->count; i++)
		APPEND(finding->group, finding->n_group,
		       writer->benchmark->names.texts[group->members[i]]);
	finding->change = finding_change(verdict->change,
					 verdict_is_real(verdict) ? verdict->level : PLAIN_LEVEL);
	finding->benchmark_change = finding->change;
	add_evidence(finding, verdict);
	if (!group->count)
		return;

	SearchChange whole = finding_change(
		comparison_estimate(verdict->comparison, &(Group){0}, EFFECT_RAW), PLAIN_LEVEL);

	finding->benchmark_change = whole;
	finding->hidden =
		whole.change < search->settings.thresholds.benchmark_threshold || whole.low <= 0;
	finding->code = payload_code(set->sides[0], set->sides[1], group->members[0]);
}

void finding_add_failure(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	const Payload *payload =
		line_product(lead->line, verdict->comparison.set ? verdict->high : lead->to,
			     writer->benchmark->index)
			.payload;
	SearchOutcome outcome = payload ? payload->failure : SEARCH_CRASHED;
	SearchKind kind = outcome == SEARCH_TIMED_OUT      ? SEARCH_TIMES_OUT
			  : outcome == SEARCH_WRONG_OUTPUT ? SEARCH_ANSWERS_WRONGLY
							   : SEARCH_CRASHES;
	SearchFinding *finding = add_finding(writer, lead->line, verdict, kind);

	if (!finding || !verdict->comparison.set)
		return;
	for (size_t i = verdict->comparison.from; i < verdict->comparison.to; i++)
		if (verdict->comparison.set->failures[i].confirms)
			APPEND(finding->evidence, finding->n_evidence,
			       verdict->comparison.set->failures[i].id);
}

bool finding_names(const Writer *writer, Name name, int64_t first_bad)
{
	const char *text = writer->benchmark->names.texts[name];

	for (size_t i = 0; i < writer->results->n_findings; i++) {
		const SearchFinding *finding = &writer->results->findings[i];
		bool named = finding->function == text;

		for (size_t m = 0; m < finding->n_group; m++)
			named |= finding->group[m] == text;
		if (named && finding->first_bad == first_bad)
			return true;
	}
	return false;
}
