/* Gathers the findings of one culprit into a report, and puts both in order. */
#include "render/short_name.h"
#include "repo/series.h"
#include "report/loader.h"
#include "sys/array.h"

#include <math.h>

/* Values have units of their own, so only their changes compare. */
static double loss_of(const ReportFinding *finding)
{
	return fabs(report_finding_is_value(finding) ? finding->change.change
						     : finding->after - finding->before);
}

/* Closed ones last. Failures, functions, benchmarks, values; of each the largest loss first. */
static int compare_findings(const void *one, const void *other)
{
	const ReportFinding *a = *(ReportFinding *const *)one, *b = *(ReportFinding *const *)other;
	const double keys[][2] = {
		{report_finding_is_live(a), report_finding_is_live(b)},
		{report_finding_is_failure(a), report_finding_is_failure(b)},
		{a->function != NULL, b->function != NULL},
		{!report_finding_is_value(a), !report_finding_is_value(b)},
		{loss_of(a), loss_of(b)},
		{a->code == SEARCH_CODE_CHANGED, b->code == SEARCH_CODE_CHANGED},
		{(double)b->id, (double)a->id},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] > keys[i][1] ? -1 : 1;
	return 0;
}

/* A report while its findings are being gathered. */
typedef struct {
	Report report;
	GPtrArray *findings;
} Draft;

static void draft_free(void *draft)
{
	g_ptr_array_unref(((Draft *)draft)->findings);
	g_free(draft);
}

typedef struct {
	GPtrArray *drafts; /* newest first */
	GHashTable *by_key;
	GPtrArray *hunts, *gain_hunts;
} Gathered;

static Draft *find_draft(Loader *loader, Gathered *all, const ReportFinding *finding,
			 const FindingRow *row)
{
	bool is_named_gain = finding->status == SEARCH_IMPROVED && finding->candidate_count == 1;
	char *key = arena_keep(loader->arena,
			       g_strdup_printf("%d %d %s %s", finding->status, is_named_gain,
					       finding->component, finding->first_bad.id));
	Draft *draft = g_hash_table_lookup(all->by_key, key);

	if (draft)
		return draft;
	draft = g_new(Draft, 1);
	*draft = (Draft){{finding->status, finding->component, finding->first_bad},
			 g_ptr_array_new()};
	if ((finding->status == SEARCH_CONFIRMED || is_named_gain) &&
	    !(finding->hunt->is_trial && g_strcmp0(row->author_email, SERIES_OWN_EMAIL) == 0)) {
		draft->report.author_name = arena_line(loader->arena, row->author_name);
		draft->report.author_email = arena_line(loader->arena, row->author_email);
	}
	g_hash_table_insert(all->by_key, key, draft);
	g_ptr_array_add(all->drafts, draft);
	return draft;
}

static void add_once(GPtrArray *hunts, const ReportHunt *hunt)
{
	if (!g_ptr_array_find(hunts, hunt, NULL))
		g_ptr_array_add(hunts, (void *)hunt);
}

static void *keep_vector(Arena *arena, const GPtrArray *items)
{
	void **vector = arena_array(arena, void *, items->len);

	for (guint i = 0; i < items->len; i++)
		vector[i] = items->pdata[i];
	return vector;
}

static void shorten_functions(Arena *arena, const GPtrArray *findings)
{
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);

	for (guint i = 0; i < findings->len; i++)
		short_names_add(names, ((ReportFinding *)findings->pdata[i])->function);
	for (guint i = 0; i < findings->len; i++) {
		ReportFinding *finding = findings->pdata[i];

		finding->short_function =
			arena_line(arena, short_names_get(names, finding->function));
	}
}

static Report finish_draft(Arena *arena, Draft *draft)
{
	g_autoptr(GPtrArray) hunts = g_ptr_array_new();
	Report report = draft->report;

	g_ptr_array_sort(draft->findings, compare_findings);
	shorten_functions(arena, draft->findings);
	report.findings = keep_vector(arena, draft->findings);
	report.finding_count = draft->findings->len;
	for (size_t i = 0; i < report.finding_count; i++)
		add_once(hunts, report.findings[i]->hunt);
	report.hunts = keep_vector(arena, hunts);
	report.hunt_count = hunts->len;
	return report;
}

enum { RANK_CULPRIT, RANK_ENDS_THERE, RANK_REAL, RANK_OTHER };

/* Whoever asks about a commit means the report on it, before one that has it as a candidate. */
static int rank_of(const Report *report, const char *commit)
{
	if (!report_is_real(report))
		return RANK_OTHER;
	if (!commit || !commit_id_starts_with(report->commit.id, commit))
		return RANK_REAL;
	return report->status == SEARCH_CONFIRMED ? RANK_CULPRIT : RANK_ENDS_THERE;
}

static bool wants_whole_hunt(const ReportQuery *query)
{
	return query->hunt && !query->finding && !query->before && !query->commit && !query->job &&
	       !query->status && !query->triage && !query->only_real && !query->limit;
}

static Reports *finish(Loader *loader, const Gathered *all, const ReportQuery *query)
{
	Reports *reports = arena_array(loader->arena, Reports, 0);
	Report *each = arena_array(loader->arena, Report, all->drafts->len);

	for (int rank = RANK_CULPRIT; rank <= RANK_OTHER; rank++) {
		for (guint i = 0; i < all->drafts->len; i++) {
			Draft *draft = all->drafts->pdata[i];

			if (rank_of(&draft->report, query->commit) != rank)
				continue;
			each[reports->count] = finish_draft(loader->arena, draft);
			if (query->depth == REPORT_FULL)
				loader_add_matrix(loader, &each[reports->count]);
			reports->count++;
			reports->finding_count += draft->findings->len;
		}
	}
	reports->state = arena_keep(loader->arena, g_strdup(loader->state));
	reports->reports = each;
	reports->hunts = keep_vector(loader->arena, all->hunts);
	reports->hunt_count = all->hunts->len;
	reports->gain_hunts = keep_vector(loader->arena, all->gain_hunts);
	reports->whole = wants_whole_hunt(query) ? reports->hunts[0] : NULL;
	reports->arena = loader->arena;
	return reports;
}

static bool is_same_cost(const ReportFinding *one, const ReportFinding *other)
{
	return g_str_equal(one->hunt->job, other->hunt->job) &&
	       g_str_equal(one->benchmark->name, other->benchmark->name) &&
	       one->metric == other->metric &&
	       g_strcmp0(one->quantity.score, other->quantity.score) == 0 &&
	       (!one->function || g_strcmp0(one->function, other->function) == 0);
}

/* A gain between the ends of a range gives way to the commits that brought it. */
static bool is_traced_gain(const Gathered *all, const ReportFinding *finding)
{
	if (finding->status != SEARCH_IMPROVED || finding->hunt->names_gains ||
	    !all->gain_hunts->len)
		return false;
	for (guint i = 0; i < all->drafts->len; i++) {
		const GPtrArray *others = ((const Draft *)all->drafts->pdata[i])->findings;

		for (guint f = 0; f < others->len; f++) {
			const ReportFinding *other = others->pdata[f];

			if (other->hunt->names_gains && is_same_cost(finding, other))
				return true;
		}
	}
	return false;
}

/* The hunts that it meets go into `hunts`. */
static bool gather(Loader *loader, Gathered *all, GPtrArray *hunts, const ReportQuery *query,
		   GError **error)
{
	size_t count;
	const FindingRow *rows = store_report_findings(loader->store, loader->arena, query, &count);

	for (const FindingRow *row = rows; row < ARRAY_END(rows, count); row++) {
		const LoadedHunt *hunt = loader_hunt(loader, row->hunt, error);

		if (!hunt)
			return false;

		ReportFinding *finding = loader_finding(loader, &hunt->hunt, row);
		if (!finding->metric)
			return error_set(
				error, "finding %" G_GINT64_FORMAT ": \"%s\" is not a known metric",
				row->id, row->metric);
		if (is_traced_gain(all, finding))
			continue;

		Draft *draft = find_draft(loader, all, finding, row);
		g_ptr_array_add(draft->findings, finding);
		add_once(hunts, &hunt->hunt);
		if (query->depth == REPORT_FULL) {
			loader_add_evidence(loader, finding, row);
			loader_add_published(loader, &draft->report, finding);
		}
	}
	if (query->hunt) {
		const LoadedHunt *hunt = loader_hunt(loader, query->hunt, error);

		if (!hunt)
			return false;
		add_once(hunts, &hunt->hunt);
	}
	return store_check(loader->store, error);
}

static bool gather_each(Loader *loader, Gathered *all, GPtrArray *hunts, ReportQuery query,
			const int64_t *ids, GError **error)
{
	for (; ids && *ids; ids++) {
		query.hunt = *ids;
		if (!gather(loader, all, hunts, &query, error))
			return false;
	}
	return true;
}

Reports *reports_load(Store *store, const char *state, const ReportQuery *query, GError **error)
{
	g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
							   (GDestroyNotify)job_free);
	g_autoptr(GHashTable) hunts_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(draft_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) hunts = g_ptr_array_new();
	g_autoptr(GPtrArray) gain_hunts = g_ptr_array_new();
	Loader loader = {store,       state,
			 arena_new(), jobs,
			 hunts_by_id, .is_list = !query->hunt && query->depth == REPORT_BRIEF};
	Gathered all = {drafts, by_key, hunts, gain_hunts};

	bool gathered = gather_each(&loader, &all, gain_hunts, *query, query->gain_hunts, error) &&
			gather(&loader, &all, hunts, query, error) &&
			gather_each(&loader, &all, hunts, *query, query->more_hunts, error);
	Reports *reports = gathered ? finish(&loader, &all, query) : NULL;
	if (reports && store_check(store, error))
		return reports;
	arena_free(loader.arena);
	return NULL;
}
