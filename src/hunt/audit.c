/* Which builds a verdict rests on. */
#include "hunt/audit.h"

#include "hunt/builders.h"

/* Tuned: a clean build may cost ten incremental ones, so this keeps audits the smaller cost. */
enum { MOST_DOUBLINGS = 4, MOST_SECONDS_UNAUDITED = 24 * 3600 };

static bool names_commits(const SearchFinding *finding)
{
	return finding->status == SEARCH_CONFIRMED || finding->status == SEARCH_NARROWED ||
	       finding->status == SEARCH_GRADUAL;
}

static bool has_passed(Engine *engine, const Hunt *hunt, const BuildRow *build)
{
	return store_audits(engine_store(engine), hunt->row.id, build->id) >=
	       (hunt->settings.builds_vary ? AUDIT_ROUNDS : 1);
}

static void add_once(GArray *builds, const BuildRow *build)
{
	for (unsigned i = 0; i < builds->len; i++)
		if (g_array_index(builds, BuildRow, i).id == build->id)
			return;
	if (build->payload)
		g_array_append_val(builds, *build);
}

static void add_sides(Engine *engine, const Hunt *hunt, GArray *builds)
{
	SearchResults *results = search_results(hunt->search);

	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];
		const int64_t sides[] = {finding->last_good, finding->first_bad};

		for (size_t j = 0; j < G_N_ELEMENTS(sides) && names_commits(finding); j++) {
			BuildRow build = hunt_build_at(engine, hunt, sides[j], finding->benchmark);

			if (!has_passed(engine, hunt, &build))
				add_once(builds, &build);
		}
	}
	search_results_free(results);
}

static void add_incremental(Engine *engine, const Hunt *hunt, int64_t point, GArray *builds)
{
	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		BuildRow build = hunt_build_at(engine, hunt, point, i);

		if (!build.is_clean)
			add_once(builds, &build);
	}
}

/* Trust is earned: each audit that passes doubles the hunts until the next. */
static bool newer_end_is_due(Engine *engine, const Hunt *hunt)
{
	BuildTrust trust = builders_trust(engine_store(engine), &hunt->row, hunt->job);

	return trust.unaudited + 1 >= 1U << MIN(trust.passed, MOST_DOUBLINGS) ||
	       engine_now(engine) > trust.audited_at + MOST_SECONDS_UNAUDITED;
}

static int compare_oldest_first(const void *one, const void *other)
{
	int64_t first = ((const BuildRow *)one)->id, second = ((const BuildRow *)other)->id;

	return (first > second) - (first < second);
}

GArray *audit_list_due(Engine *engine, const Hunt *hunt, bool *has_culprits)
{
	GArray *builds = g_array_new(FALSE, FALSE, sizeof(BuildRow));
	AuditPolicy policy = hunt->kind->audit;

	*has_culprits = false;
	if (policy == AUDIT_NOTHING || !hunt->search || hunt->settings.audit_timed_out)
		return builds;
	if (hunt->settings.audit_rounds < AUDIT_ROUNDS)
		add_sides(engine, hunt, builds);
	*has_culprits = builds->len > 0;
	if (policy == AUDIT_ENDS)
		add_incremental(engine, hunt, hunt->row.good, builds);
	if (policy == AUDIT_ENDS ||
	    (policy == AUDIT_NOW_AND_THEN && newer_end_is_due(engine, hunt)))
		add_incremental(engine, hunt, hunt->row.bad, builds);
	g_array_sort(builds, compare_oldest_first);
	return builds;
}

static void count_towards_next_audit(Engine *engine, const Hunt *hunt)
{
	BuildTrust trust = builders_trust(engine_store(engine), &hunt->row, hunt->job);
	g_autoptr(GArray) incremental = g_array_new(FALSE, FALSE, sizeof(BuildRow));

	add_incremental(engine, hunt, hunt->row.bad, incremental);
	trust.unaudited = incremental->len ? trust.unaudited + 1 : 0;
	if (!incremental->len)
		trust.audited_at = engine_now(engine);
	store_trust_save(engine_store(engine), &trust);
}

void audit_conclude(Engine *engine, const Hunt *hunt, SearchResults *results)
{
	if (hunt->kind->audit == AUDIT_NOW_AND_THEN)
		count_towards_next_audit(engine, hunt);
	for (size_t i = 0; i < results->n_findings && hunt->kind->audit != AUDIT_NOTHING; i++) {
		SearchFinding *finding = &results->findings[i];
		BuildRow good = hunt_build_at(engine, hunt, finding->last_good, finding->benchmark);
		BuildRow bad = hunt_build_at(engine, hunt, finding->first_bad, finding->benchmark);

		if (!names_commits(finding) ||
		    (has_passed(engine, hunt, &good) && has_passed(engine, hunt, &bad)))
			continue;
		finding->status = SEARCH_INCONCLUSIVE;
		finding->is_cut_short = hunt->settings.audit_timed_out;
		finding->reason =
			hunt->settings.builds_vary
				? "The build is not reproducible, and new builds did not always "
				  "show this."
				: "It could not be checked against builds from clean trees.";
	}
}
