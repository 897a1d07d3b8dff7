/* Writes verdicts, and what is still open, as findings. */
#include <math.h>
#include <stdlib.h>

#include "search/lead.h"
#include "search/screen.h"
#include "search/trial.h"
#include "search/weather.h"
#include "stats/memory.h"

/* E-values: of intervals that blame nobody (95%), and of an improvement. */
static const double PLAIN_LEVEL = 20;
static const double IMPROVEMENT_LEVEL = 200;
static const double WIDEST_MARGIN = 10;
/* The part of a benchmark's slowdown that named functions must make up to stand for it. */
static const double EXPLAINED = 0.6;
static const double RECOVERED = 0.6;
static const double RESOLVING_ERRORS = 3;
static const double OPEN_DOUBT = 0.02;

static const char BUDGET_ENDED[] = "The budget ran out first.";

typedef struct {
	const Search *search;
	const Benchmark *benchmark;
	SearchResults *results;
} Writer;

static SearchChange to_change(Estimate estimate, double level)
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

/* NULL if the same has been said already. */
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
	const Duel *duel = verdict->rows.duel;
	const Group *group = &verdict->group;
	double sums[2] = {0}, runs = 0;

	for (size_t r = 0; r < duel->n_rows; r++) {
		const Row *row = &duel->rows[r];

		if (!rows_include(verdict->rows, r))
			continue;
		if (!duel->exact)
			APPEND(finding->evidence, finding->n_evidence, row->id);
		runs += row->repeat;
		for (int side = 0; side < 2; side++)
			sums[side] += row->repeat * group_cost(group, row, side);
	}
	finding->before = sums[0] / fmax(runs, 1);
	finding->after = sums[1] / fmax(runs, 1);
}

static void write_cost(const Writer *writer, const Line *line, const Verdict *verdict)
{
	const Search *search = writer->search;
	const Group *group = &verdict->group;
	const Duel *duel = verdict->rows.duel;
	SearchFinding *finding =
		add_finding(writer, line, verdict,
			    search->settings.metric == SEARCH_SIZE ? SEARCH_BIGGER : SEARCH_SLOWER);

	if (!finding || !duel)
		return;
	for (size_t i = 1; i < group->count; i++)
		APPEND(finding->group, finding->n_group,
		       writer->benchmark->names.texts[group->members[i]]);
	finding->change =
		to_change(verdict->change, verdict_is_real(verdict) ? verdict->level : PLAIN_LEVEL);
	finding->benchmark_change = finding->change;
	add_evidence(finding, verdict);
	if (!group->count)
		return;

	SearchChange whole = to_change(hunt_estimate(search, verdict->rows, &(Group){0}, GAUGE_RAW),
				       PLAIN_LEVEL);

	finding->benchmark_change = whole;
	finding->hidden =
		whole.change < search->settings.thresholds.benchmark_threshold || whole.low <= 0;
	finding->code = payload_code(duel->sides[0], duel->sides[1], group->members[0]);
}

static void write_failure(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	const Payload *payload =
		line_product(lead->line, verdict->rows.duel ? verdict->high : lead->to,
			     writer->benchmark->index)
			.payload;
	SearchOutcome outcome = payload ? payload->failure : SEARCH_CRASHED;
	SearchKind kind = outcome == SEARCH_TIMED_OUT      ? SEARCH_TIMES_OUT
			  : outcome == SEARCH_WRONG_OUTPUT ? SEARCH_ANSWERS_WRONGLY
							   : SEARCH_CRASHES;
	SearchFinding *finding = add_finding(writer, lead->line, verdict, kind);

	for (size_t i = verdict->rows.from; finding && i < verdict->rows.to; i++)
		if (verdict->rows.duel->mishaps[i].confirms)
			APPEND(finding->evidence, finding->n_evidence,
			       verdict->rows.duel->mishaps[i].id);
}

static bool is_reported(const Writer *writer, Name name, int64_t first_bad)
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

/* Adds the other functions that a verdict's runs show to be slower. Returns their gain. */
static double write_companions(const Writer *writer, const Line *line, const Verdict *verdict)
{
	const Search *search = writer->search;
	const Duel *duel = verdict->rows.duel;
	double gained = 0;

	for (Name name = 0; name < duel->n_names && search->settings.mode == SEARCH_HUNT; name++) {
		Verdict more = *verdict;

		if (!duel_is_hot(duel, name, search->settings.thresholds.hot_share) ||
		    !trial_also_shows(search, name, &more))
			continue;
		gained += group_mean(&more.group, duel, 0) * expm1(more.change.mean);
		more.reason = verdict->reason;

		/* Over several commits, a function that has a lead may have a culprit of its own.
		 */
		if (!is_reported(writer, name, line->points[verdict->high].id) &&
		    (verdict->status != SEARCH_GRADUAL ||
		     !benchmark_has_lead(writer->benchmark, name)))
			write_cost(writer, line, &more);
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
		write_failure(writer, lead, &verdict);
	else if (!companions && !whole)
		write_cost(writer, lead->line, &verdict);
	if (!companions || lead->failure || !verdict_is_real(&verdict))
		return;

	double gained = write_companions(writer, lead->line, &verdict);

	if (whole && gained < EXPLAINED * verdict.rows.duel->totals[0] * expm1(verdict.change.mean))
		write_cost(writer, lead->line, &verdict);
}

/* A verdict that rests on the lead's ends alone. */
static Verdict view_from_ends(const Writer *writer, const Lead *lead, SearchStatus status,
			      const char *reason)
{
	Verdict verdict = {status, reason, lead->from, lead->to, .group = lead->group};

	if (!lead->failure) {
		verdict.rows.duel =
			hunt_duel_between(writer->benchmark, lead->line, lead->from, lead->to);
		verdict.change =
			hunt_estimate(writer->search, verdict.rows, &lead->group, GAUGE_SLOWER);
	}
	return verdict;
}

static void write_unproven(const Writer *writer, const Lead *lead, const Verdict *verdict)
{
	if (lead->failure)
		write_failure(writer, lead, verdict);
	else
		write_cost(writer, lead->line, verdict);
}

static void write_open_lead(const Writer *writer, const Lead *lead)
{
	Verdict verdict = view_from_ends(writer, lead, SEARCH_INCONCLUSIVE, BUDGET_ENDED);
	double doubt = 0;
	bool first = true;

	for (size_t g = 0; g < lead->belief.gaps; g++) {
		doubt += lead->belief.odds[g].passes;
		if (lead->belief.odds[g].passes < OPEN_DOUBT)
			continue;
		verdict.low = first ? ladder_low(&lead->ladder, g) : verdict.low;
		verdict.high = ladder_high(&lead->ladder, g);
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
static void write_aside(const Writer *writer, const Duel *ends, Name name)
{
	const Search *search = writer->search;
	const Line *line = search->lines[0];
	Verdict verdict = {
		.high = writer->benchmark->end, .rows = ALL_ROWS(ends), .group = group_of(name)};
	double threshold = hunt_threshold(search, &verdict.group);
	Estimate alone = hunt_estimate(search, verdict.rows, &verdict.group, GAUGE_SLOWER);

	verdict.group = group_find(ends, name, alone.mean > 0, NULL);
	if (alone.mean > 0) {
		verdict.change = hunt_estimate(search, verdict.rows, &verdict.group, GAUGE_SLOWER);
		verdict.status = SEARCH_DISMISSED;
		verdict.reason = COST_ONLY_MOVED;
		if (verdict.group.count < 2 || alone.mean <= threshold ||
		    benchmark_has_lead(writer->benchmark, name))
			return;
	} else {
		verdict.change = hunt_estimate(search, verdict.rows, &verdict.group, GAUGE_FASTER);
		if (verdict.change.mean <= threshold ||
		    evidence_above_zero(verdict.change) < IMPROVEMENT_LEVEL)
			return;
		verdict.change.mean = -verdict.change.mean;
		verdict.status = SEARCH_IMPROVED;
		verdict.reason = "The bad end does better than the good end.";
	}
	if (name == NO_NAME || !is_reported(writer, name, line->points[verdict.high].id))
		write_cost(writer, line, &verdict);
}

static void write_benchmark(const Writer *writer, const Duel *ends)
{
	const Search *search = writer->search;
	const Benchmark *benchmark = writer->benchmark;
	size_t written = writer->results->n_findings;

	/* A function's own trial says more than another's runs do, so it is written first. */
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
	if (!ends || search->settings.mode != SEARCH_HUNT)
		return;
	if (benchmark->want.kind != WANT_NOTHING && writer->results->n_findings == written)
		write_open_lead(writer, &(Lead){search->lines[0], 0, benchmark->end});
	for (Name name = 0; name < ends->n_names; name++)
		if (duel_is_hot(ends, name, search->settings.thresholds.hot_share))
			write_aside(writer, ends, name);
	write_aside(writer, ends, NO_NAME);
}

static double resolution(const Writer *writer, const Duel *ends, Name name)
{
	Group group = group_of(name);
	Estimate change = hunt_estimate(writer->search, ALL_ROWS(ends), &group, GAUGE_SLOWER);
	double cut = hunt_threshold(writer->search, &group);
	double size = fmin(RESOLVING_ERRORS * change.error, WIDEST_MARGIN);

	/* The sequential test stops as soon as it has ruled its target out. */
	return expm1(screen_sign(change, cut) == SIGN_CLEAR ? fmin(size, hunt_target(cut)) : size);
}

static SearchSummary summarise(const Writer *writer, const Duel *ends)
{
	const Search *search = writer->search;
	const Line *line = search->lines[0];
	const Payload *good = line_product(line, 0, writer->benchmark->index).payload;
	const Payload *bad = line_product(line, line->length - 1, writer->benchmark->index).payload;
	SearchSummary summary = {.identical = good && good == bad};

	if (!ends || !ends->n_rows)
		return summary;
	summary.pairs = ends->exact ? 0 : ends->n_rows;
	summary.change = to_change(hunt_estimate(search, ALL_ROWS(ends), &(Group){0}, GAUGE_RAW),
				   PLAIN_LEVEL);
	summary.resolution = resolution(writer, ends, NO_NAME);
	for (Name name = 0; name < ends->n_names; name++)
		if (duel_is_hot(ends, name, search->settings.thresholds.hot_share))
			summary.function_resolution =
				fmax(summary.function_resolution, resolution(writer, ends, name));
	summary.too_noisy =
		writer->benchmark->too_noisy || writer->benchmark->want.kind != WANT_NOTHING;
	return summary;
}

SearchResults *search_results(const Search *search)
{
	SearchResults *results = NEW(SearchResults, 1);

	results->summaries = NEW(SearchSummary, search->settings.benchmarks);
	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		Writer writer = {search, &search->benchmarks[b], results};
		const Duel *ends = hunt_duel_between(writer.benchmark, search->lines[0], 0,
						     writer.benchmark->end);

		write_benchmark(&writer, ends);
		results->summaries[b] = summarise(&writer, ends);
	}
	for (size_t i = 0; i < search->n_boards; i++) {
		SearchBoardNoise board = {search->boards[i].id};

		if (weather_learned(search, i, &board.noise))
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
	const Duel *ends = hunt_duel_between(benchmark, line, 0, line->length - 1);
	Name name = function ? names_find(&benchmark->names, function) : NO_NAME;

	if (!ends || (function && name == NO_NAME))
		return false;

	Group group = group_find(ends, name, 0, NULL);
	Estimate gain = hunt_estimate(search, ALL_ROWS(ends), &group, GAUGE_PLAIN);

	gain.mean = -gain.mean;
	return gain.mean >= RECOVERED * log1p(change) &&
	       evidence_above_zero(gain) >= PLAIN_LEVEL / 4;
}
