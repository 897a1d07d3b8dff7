#include "actions/triage.h"

#include "repo/history.h"
#include "report/choose.h"
#include "store/verdict.h"
#include "sys/array.h"
#include "sys/text.h"

static bool has_metric(const ReportFinding *finding, const char *name)
{
	return g_str_equal(finding->metric->name, name) ||
	       g_strcmp0(finding->quantity.score, name) == 0;
}

static bool is_chosen(const ReportFinding *finding, const TriageChoice *choice)
{
	return finding->hunt->is_triaged && finding->status != SEARCH_DISMISSED &&
	       finding->status != SEARCH_IMPROVED &&
	       (!choice->finding || finding->id == choice->finding) &&
	       (!choice->benchmark || g_str_equal(finding->benchmark->name, choice->benchmark)) &&
	       (!choice->function || g_strcmp0(finding->function, choice->function) == 0 ||
		g_strcmp0(finding->short_function, choice->function) == 0) &&
	       (!choice->metric || has_metric(finding, choice->metric));
}

/* A culprit is often a candidate of other findings too, which are not what is meant. */
static bool is_meant(const Reports *reports, const Report *report, const char *commit)
{
	for (size_t i = 0; i < reports->count; i++)
		if (report_is_real(&reports->reports[i]) &&
		    commit_id_starts_with(reports->reports[i].commit.id, commit))
			return commit_id_starts_with(report->commit.id, commit);
	return true;
}

GPtrArray *triage_choose(const Reports *reports, const TriageChoice *choice)
{
	GPtrArray *chosen = g_ptr_array_new();

	for (const Report *report = reports->reports;
	     report < ARRAY_END(reports->reports, reports->count); report++)
		for (size_t i = 0; i < report->finding_count; i++)
			if (is_chosen(report->findings[i], choice) &&
			    (!choice->commit || is_meant(reports, report, choice->commit)))
				g_ptr_array_add(chosen, (void *)report->findings[i]);
	return chosen;
}

Reports *triage_load(Store *store, const char *state, const TriageChoice *choice, GError **error)
{
	ReportQuery query = {.commit = choice->commit, .job = choice->job};

	if (query.commit)
		return reports_choose(store, state, &query, error);
	query.triage = "open";
	query.only_real = true;
	return reports_load(store, state, &query, error);
}

bool triage_set(const char *state, const TriageChoice *choice, const char *triage, const char *note,
		const char *user, GError **error)
{
	g_autofree char *line = note ? text_clean_line(note, 0) : NULL;

	if (line && g_utf8_strlen(line, -1) > TRIAGE_LONGEST_NOTE)
		return error_set(error, "the note is longer than %d characters",
				 TRIAGE_LONGEST_NOTE);

	/* To open it for writing would make a state folder where there is none. */
	g_autoptr(Store) reader = store_open(state, STORE_READ, error);
	g_autoptr(Reports) reports = reader ? triage_load(reader, state, choice, error) : NULL;
	if (!reports)
		return false;

	g_autoptr(GPtrArray) chosen = triage_choose(reports, choice);
	if (!chosen->len)
		return error_set(error, "no such regression; `bisect show %s` gives what there is",
				 choice->commit);

	g_autoptr(Store) store = store_open(state, STORE_WRITE, error);
	if (!store)
		return false;
	store_begin(store);
	for (unsigned i = 0; i < chosen->len; i++)
		store_triage(store, ((const ReportFinding *)chosen->pdata[i])->id, triage, line,
			     user);
	return store_commit(store, error);
}
