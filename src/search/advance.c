#include "search/advance.h"

#include "search/confirm.h"
#include "search/failure.h"
#include "search/lead.h"
#include "search/locate.h"
#include "search/screen.h"
#include "search/sizing.h"

#include <math.h>
#include <stdlib.h>

/* How many points to try when an end of a merged branch is of no use. */
enum { SPARE_ENDS = 8 };

/* Tuned in tests/sim. Leads often share a culprit, so the plainest go first and the rest wait. */
enum { ACTIVE_LEADS = 2 };

/* Asks for the lead's ends to be built, and moves them inwards past points of no use. */
static bool ends_are_ready(const Benchmark *benchmark, Lead *lead)
{
	for (int side = 0; side < 2; side++) {
		size_t *end = side ? &lead->to : &lead->from;

		for (;;) {
			Product product = line_product(lead->line, *end, benchmark->index);

			if (!product.known) {
				lead->want =
					(Want){WANT_BUILD, "build an end of the branch", {*end}};
				return false;
			}
			if (product.payload &&
			    (lead->failure || !payload_is_unusable(product.payload)))
				break;
			if (!lead->parent || lead->from == lead->to ||
			    lead->ends_given_up == SPARE_ENDS)
				break;
			lead->ends_given_up++;
			*end = side ? *end - 1 : *end + 1;
		}
	}
	return true;
}

static void retest_claim(const Search *search, Benchmark *benchmark, Lead *lead)
{
	if (!lead->confirmation.set)
		confirmation_begin(benchmark, lead, lead->from, lead->to);
	lead->done =
		confirmation_judge(search, benchmark, lead, lead_status_for(&lead->confirmation));
}

static bool has_turn(const Benchmark *benchmark, const Lead *lead)
{
	size_t ahead = 0;
	bool passed = false;

	if (!lead->group.count)
		return !lead_functions_pending(benchmark);
	for (size_t i = 0; i < benchmark->n_leads && ahead < ACTIVE_LEADS; i++) {
		const Lead *other = benchmark->leads[i];

		/* The samples say more than a value does, and often all that there is to say. */
		if (group_is_scalar(&lead->group) && !other->done && other->group.count &&
		    other->strength > 0)
			return lead->confirmation.set;
		passed |= other == lead;
		ahead += !other->done && other->group.count &&
			 (other->strength > lead->strength ||
			  (other->strength == lead->strength && !passed));
	}
	return ahead < ACTIVE_LEADS || lead->confirmation.set;
}

static void lead_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	lead->want = (Want){0};
	if (!lead->done)
		belief_deinit(&lead->belief);
	if (lead->done ||
	    (!lead->failure && !search->settings.n_claims && !has_turn(benchmark, lead)) ||
	    !ends_are_ready(benchmark, lead))
		return;
	free(lead->segments.all);
	lead->segments =
		segments_new(lead->line, lead->from, lead->to, benchmark->index, lead->failure);
	if (lead->segments.count < 2)
		lead->done = true;
	else if (lead->failure)
		failure_update(search, benchmark, lead);
	else if (search->settings.n_claims)
		retest_claim(search, benchmark, lead);
	else
		locate_update(search, benchmark, lead);
}

static double whole_cut(const Benchmark *benchmark)
{
	return benchmark_threshold(benchmark, &(Group){0});
}

/* Whether a merge slowed the whole benchmark by plainly more than the verdict's function does. */
static bool brings_more(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict)
{
	if (lead->failure || !verdict->group.count || group_is_scalar(&verdict->group))
		return false;

	const PairSet *set = verdict->comparison.set;
	Estimate whole = group_change(set, &(Group){0});

	whole.mean -= log1p(group_mean(&verdict->group, set, 0) * expm1(verdict->change.mean) /
			    set->totals[0]);
	return comparison_sign(whole, whole_cut(benchmark)) == SIGN_WORSE;
}

/* Follows confirmed merges into those branches that are known by now. */
static void lead_branch_out(const Search *search, Benchmark *benchmark, Lead *lead)
{
	for (size_t v = 0; v < lead->n_verdicts; v++) {
		Verdict *verdict = &lead->verdicts[v];
		bool awaits = verdict->awaits_expansion;

		for (size_t i = 1; i < search->n_lines && awaits; i++) {
			const Line *line = search->lines[i];

			if (line->merge != lead->line->points[verdict->high].id)
				continue;
			verdict->awaits_expansion = false;
			if (line->length >= 2 && brings_more(benchmark, lead, verdict))
				lead_open(benchmark,
					  (Lead){line, 0, line->length - 1, .routine = true,
						 .parent = lead, .cut = whole_cut(benchmark)});
			if (line->length >= 2)
				lead_open(benchmark,
					  (Lead){line, 0, line->length - 1, lead->failure,
						 .parent = lead, .group = verdict->group,
						 .cut = lead->cut, .strength = lead->strength});
		}
	}
}

/* Grows whenever something happens that another lead, or the screening, may have waited for. */
static size_t milestones(const Benchmark *benchmark)
{
	size_t count = benchmark->n_leads;

	for (size_t i = 0; i < benchmark->n_leads; i++)
		count += benchmark->leads[i]->done + benchmark->leads[i]->n_verdicts;
	return count;
}

static void advance_leads(const Search *search, Benchmark *benchmark)
{
	size_t reached;

	do {
		reached = milestones(benchmark);
		for (size_t i = 0; i < benchmark->n_leads; i++) {
			lead_update(search, benchmark, benchmark->leads[i]);
			lead_branch_out(search, benchmark, benchmark->leads[i]);
		}
	} while (milestones(benchmark) != reached);
}

static void benchmark_advance(const Search *search, Benchmark *benchmark)
{
	const Line *line = search->lines[0];
	size_t reached;

	if (!benchmark->wanted || !line_product(line, 0, benchmark->index).payload ||
	    !line_product(line, line->length - 1, benchmark->index).payload)
		return;
	do {
		reached = milestones(benchmark);
		screen_update(search, benchmark);
		advance_leads(search, benchmark);
	} while (milestones(benchmark) != reached || !sizing_update(search, benchmark));
}

static unsigned count_culprits(const Benchmark *benchmark)
{
	unsigned count = 0;

	for (size_t i = 0; i < benchmark->n_leads; i++)
		for (size_t v = 0; v < benchmark->leads[i]->n_verdicts; v++)
			count += verdict_is_real(&benchmark->leads[i]->verdicts[v]);
	return count;
}

static bool is_at_rest(const Search *search, const Benchmark *benchmark)
{
	const Line *line = search->lines[0];

	for (size_t i = 0; i < benchmark->n_leads; i++)
		if (!benchmark->leads[i]->done)
			return false;
	return !benchmark->want.kind && line_product(line, 0, benchmark->index).known &&
	       line_product(line, line->length - 1, benchmark->index).known;
}

void search_advance(Search *search, Benchmark *benchmark)
{
	search->culprits -= count_culprits(benchmark);
	benchmark_advance(search, benchmark);
	search->culprits += count_culprits(benchmark);
	if (search->thorough || search->culprits || search->settings.n_claims)
		return;
	for (size_t b = 0; b < search->settings.benchmarks; b++)
		if (!is_at_rest(search, &search->benchmarks[b]))
			return;
	search->thorough = true;
	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		benchmark_advance(search, &search->benchmarks[b]);
		search->culprits += count_culprits(&search->benchmarks[b]);
	}
}
