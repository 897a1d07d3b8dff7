#include "search/lead.h"

#include <stdlib.h>

#include "search/failure.h"
#include "search/locate.h"
#include "search/trial.h"
#include "stats/memory.h"

/* How many points to try when an end of a merged branch is of no use. */
enum { SPARE_ENDS = 8 };

const char COST_ONLY_MOVED[] =
	"Cost moved between functions; together they stay under the threshold.";

Lead *lead_open(Benchmark *benchmark, Lead start)
{
	Lead *lead = COPY(&start, 1);

	APPEND(benchmark->leads, benchmark->n_leads, lead);
	return lead;
}

void lead_free(Lead *lead)
{
	free(lead->ladder.rungs);
	belief_deinit(&lead->belief);
	free(lead->verdicts);
	free(lead);
}

void lead_record(Lead *lead, Verdict verdict)
{
	APPEND(lead->verdicts, lead->n_verdicts, verdict);
}

static const char *conviction_reason(const Search *search, SearchStatus status)
{
	if (status == SEARCH_NARROWED)
		return "Commits that do not build or run hide the culprit.";
	if (status == SEARCH_GRADUAL)
		return "The change is real over the range, but no one commit passes the threshold.";
	return !metric_needs_runs(search->settings.metric)
		       ? "The two builds differ by more than the threshold."
		       : "Fresh runs of the commit against its parent show it.";
}

void lead_convict(const Search *search, Lead *lead, Verdict verdict, SearchStatus status)
{
	verdict.status = status;
	verdict.reason = conviction_reason(search, status);
	verdict.awaits_expansion = status == SEARCH_CONFIRMED &&
				   search->settings.mode == SEARCH_HUNT &&
				   lead->line->points[verdict.high].merge;
	lead_record(lead, verdict);
	lead->trial.duel = NULL;
}

SearchStatus lead_status_for(const Trial *trial)
{
	return trial->high - trial->low == 1 ? SEARCH_CONFIRMED : SEARCH_NARROWED;
}

bool lead_found(const Lead *lead)
{
	for (size_t i = 0; i < lead->n_verdicts; i++)
		if (verdict_is_real(&lead->verdicts[i]))
			return true;
	return false;
}

bool lead_functions_pending(const Benchmark *benchmark)
{
	for (size_t i = 0; i < benchmark->n_leads; i++)
		if (benchmark->leads[i]->group.count && !benchmark->leads[i]->done)
			return true;
	return false;
}

bool lead_split(const Benchmark *benchmark, Lead *lead, size_t gap)
{
	size_t at = line_split(lead->line, ladder_low(&lead->ladder, gap),
			       ladder_high(&lead->ladder, gap), benchmark->index);

	if (at != NOWHERE)
		lead->want = (Want){WANT_BUILD, "halve the range", {at}};
	return at != NOWHERE;
}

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
			if (!lead->branched || lead->from == lead->to ||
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
	if (!lead->trial.duel)
		trial_begin(search, benchmark, lead, lead->from, lead->to);
	lead->done = trial_judge(search, benchmark, lead, lead_status_for(&lead->trial));
}

void lead_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	lead->want = (Want){0};
	if (lead->done || !ends_are_ready(benchmark, lead))
		return;
	free(lead->ladder.rungs);
	belief_deinit(&lead->belief);
	lead->ladder =
		ladder_new(lead->line, lead->from, lead->to, benchmark->index, lead->failure);
	if (lead->ladder.n_rungs < 2)
		lead->done = true;
	else if (lead->failure)
		failure_update(search, benchmark, lead);
	else if (search->settings.mode == SEARCH_REPRODUCE)
		retest_claim(search, benchmark, lead);
	else if (lead->group.count || !lead_functions_pending(benchmark))
		locate_update(search, benchmark, lead);
}

void lead_branch_out(const Search *search, Benchmark *benchmark, Lead *lead)
{
	for (size_t v = 0; v < lead->n_verdicts; v++) {
		Verdict *verdict = &lead->verdicts[v];

		for (size_t i = 1; i < search->n_lines && verdict->awaits_expansion; i++) {
			const Line *line = search->lines[i];

			if (line->merge != lead->line->points[verdict->high].id)
				continue;
			verdict->awaits_expansion = false;
			if (line->length >= 2)
				verdict->branch = lead_open(
					benchmark, (Lead){line, 0, line->length - 1, lead->failure,
							  .branched = true, .group = verdict->group,
							  .cut = lead->cut});
		}
	}
}

bool lead_follows(const Lead *lead, Name name)
{
	return !lead->failure &&
	       (name == NO_NAME ? !lead->group.count : group_has(&lead->group, name));
}

bool benchmark_has_lead(const Benchmark *benchmark, Name name)
{
	for (size_t i = 0; i < benchmark->n_leads; i++)
		if (lead_follows(benchmark->leads[i], name))
			return true;
	return false;
}
