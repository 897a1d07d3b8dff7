#include "hunt/gains.h"

#include "store/names.h"

static SearchChange invert(SearchChange change)
{
	return (SearchChange){1 / (1 + change.change) - 1, 1 / (1 + change.high) - 1,
			      1 / (1 + change.low) - 1};
}

static const char *reason_for(const SearchFinding *found)
{
	if (found->status == SEARCH_NARROWED)
		return "Commits that could not be measured hide which one brought it.";
	return found->reason;
}

/* The search lists the older side of each step, and the commit of a step is its newer side. */
static void turn_candidates(SearchFinding *finding)
{
	g_autofree int64_t *old =
		g_memdup2(finding->candidates, finding->n_candidates * sizeof *finding->candidates);
	size_t count = finding->n_candidates;

	for (size_t i = 0; i < count; i++)
		finding->candidates[i] = i + 1 < count ? old[count - 2 - i] : finding->first_bad;
}

static void turn(SearchFinding *finding)
{
	const SearchFinding found = *finding;

	finding->status = SEARCH_IMPROVED;
	finding->reason = reason_for(&found);
	finding->last_good = found.first_bad;
	finding->first_bad = found.last_good;
	finding->before = found.after;
	finding->after = found.before;
	finding->change = invert(found.change);
	finding->benchmark_change = invert(found.benchmark_change);
	/* One candidate is a name, which only a confirmed verdict may give. */
	if (found.status != SEARCH_CONFIRMED && found.n_candidates == 1)
		finding->n_candidates = 0;
	turn_candidates(finding);
}

void gains_revise(G_GNUC_UNUSED const Hunt *hunt, SearchResults *results)
{
	size_t kept = 0;

	for (size_t i = 0; i < results->n_findings; i++) {
		SearchFinding *finding = &results->findings[i];

		if (finding_is_real(finding->status) && !finding_is_failure(finding->kind)) {
			turn(finding);
			results->findings[kept++] = *finding;
		} else {
			search_finding_deinit(finding);
		}
	}
	results->n_findings = kept;
}
