#include "search/lead.h"

#include <stdlib.h>

#include "stats/memory.h"

Lead *lead_open(Benchmark *benchmark, Lead start)
{
	Lead *lead = COPY(&start, 1);

	APPEND(benchmark->leads, benchmark->n_leads, lead);
	return lead;
}

void lead_free(Lead *lead)
{
	free(lead->segments.all);
	belief_deinit(&lead->belief);
	free(lead->verdicts);
	free(lead);
}

void lead_record(Lead *lead, Verdict verdict)
{
	APPEND(lead->verdicts, lead->n_verdicts, verdict);
}

static const char *conviction_reason(const Verdict *verdict, SearchStatus status)
{
	if (status == SEARCH_NARROWED)
		return "Commits that do not build or run hide the culprit.";
	if (status == SEARCH_GRADUAL)
		return "The change is real over the range, but no one commit passes the threshold.";
	return verdict->comparison.set->exact
		       ? "The two builds differ by more than the threshold."
		       : "Fresh runs of the commit against its parent show it.";
}

void lead_convict(const Search *search, Lead *lead, Verdict verdict, SearchStatus status)
{
	verdict.status = status;
	verdict.reason = conviction_reason(&verdict, status);
	verdict.awaits_expansion = status == SEARCH_CONFIRMED && !search->settings.n_claims &&
				   lead->line->points[verdict.high].merge;
	lead_record(lead, verdict);
	lead->confirmation.set = NULL;
}

SearchStatus lead_status_for(const Confirmation *confirmation)
{
	return confirmation->high - confirmation->low == 1 ? SEARCH_CONFIRMED : SEARCH_NARROWED;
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
	size_t at = line_split(lead->line, gap_low(&lead->segments, gap),
			       gap_high(&lead->segments, gap), benchmark->index);

	if (at != NOWHERE)
		lead->want = (Want){WANT_BUILD, "halve the range", {at}};
	return at != NOWHERE;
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

bool lead_follows_merge(const Lead *branch, const Lead *lead, const Verdict *verdict)
{
	return verdict->status == SEARCH_CONFIRMED && branch->parent == lead && !branch->routine &&
	       branch->line->merge == lead->line->points[verdict->high].id;
}

bool lead_branches_answer(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *branch = benchmark->leads[i];

		if (lead_follows_merge(branch, lead, verdict) &&
		    (!branch->done || lead_found(branch) || branch->is_explained))
			return true;
	}
	return false;
}

bool lead_branch_is_obscure(const Benchmark *benchmark, const Lead *lead, const Verdict *verdict)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *branch = benchmark->leads[i];

		if (!lead_follows_merge(branch, lead, verdict))
			continue;
		for (size_t v = 0; v < branch->n_verdicts; v++)
			if (branch->verdicts[v].status == SEARCH_INCONCLUSIVE)
				return true;
		if (branch->ends_given_up)
			return true;
	}
	return false;
}

bool benchmark_has_creep(const Benchmark *benchmark, const Lead *lead)
{
	for (size_t i = 0; i < benchmark->n_leads; i++)
		for (size_t v = 0; v < benchmark->leads[i]->n_verdicts; v++)
			if (benchmark->leads[i] != lead &&
			    benchmark->leads[i]->verdicts[v].status == SEARCH_GRADUAL)
				return true;
	return false;
}
