#include "store/verdict.h"

#include "store/catalog.h"
#include "store/line.h"
#include "store/names.h"

static char *commit_at(Store *store, int64_t point, const char *component)
{
	g_autoptr(json_t) commits = store_point_commits(store, point);

	return component ? store_revision_original(store, json_get_text(commits, component)) : NULL;
}

static int64_t add_finding(Store *store, int64_t hunt, int64_t benchmark,
			   const SearchFinding *finding)
{
	g_autofree char *component = store_line_component(store, hunt, finding->first_bad);
	g_autofree char *last_good = commit_at(store, finding->last_good, component);
	g_autofree char *first_bad = commit_at(store, finding->first_bad, component);
	g_autoptr(json_t) group = json_array();
	const SearchChange *own = &finding->change, *whole = &finding->benchmark_change;

	for (size_t i = 0; i < finding->n_group; i++)
		json_array_append_new(group, json_text(finding->group[i]));
	return store_int(
		store,
		"INSERT INTO finding (hunt, benchmark, function, function_group, status, kind,"
		" reason, good_point, bad_point, component, last_good, first_bad, change, low,"
		" high, benchmark_change, benchmark_low, benchmark_high, hidden, code,"
		" cost_before, cost_after, metric, score)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
		" coalesce(?, (SELECT json_extract(snapshot, '$.metric') FROM hunt"
		" JOIN config ON config.id = hunt.config WHERE hunt.id = ?1)), ?) RETURNING id",
		sql_int(hunt), sql_int(benchmark), sql_text(finding->function), sql_json(group),
		sql_text(status_names[finding->status]), sql_text(kind_names[finding->kind]),
		sql_text(finding->reason), sql_int(finding->last_good), sql_int(finding->first_bad),
		sql_text(component), sql_text(last_good), sql_text(first_bad),
		sql_real(own->change), sql_real(own->low), sql_real(own->high),
		sql_real(whole->change), sql_real(whole->low), sql_real(whole->high),
		sql_int(finding->hidden), sql_text(code_names[finding->code]),
		sql_real(finding->before), sql_real(finding->after),
		sql_text(finding->metric ? finding->metric->name : NULL), sql_text(finding->score));
}

static void inherit_triage(Store *store, int64_t finding)
{
	store_exec(store,
		   "UPDATE finding AS new"
		   " SET (triage, triage_note, triaged_at, triaged_by, fixed_by, fixed_by_commit)"
		   " = (old.triage, old.triage_note, old.triaged_at, old.triaged_by, old.fixed_by,"
		   " old.fixed_by_commit)"
		   " FROM finding AS old WHERE new.id = ?1 AND old.id = (SELECT max(twin.id)"
		   "  FROM finding AS this CROSS JOIN finding AS twin"
		   "  USING (first_bad, benchmark, status, kind, metric)"
		   "  CROSS JOIN hunt ON hunt.id = twin.hunt"
		   "  CROSS JOIN hunt_kind ON name = hunt.kind WHERE this.id = ?1 AND twin.id < ?1"
		   "  AND twin.function IS this.function AND twin.score IS this.score"
		   "  AND is_triaged)",
		   sql_int(finding));
}

static void set_undone(Store *store, int64_t hunt, int64_t finding, int64_t point)
{
	g_autofree char *component = store_line_component(store, hunt, point);
	g_autofree char *commit = commit_at(store, point, component);

	store_exec(
		store,
		"UPDATE finding SET triage = 'fixed', triaged_at = unixepoch(), triaged_by = NULL,"
		" fixed_by_commit = ? WHERE id = ? AND triage != 'invalid'",
		sql_text(commit), sql_int(finding));
}

void store_verdict_add(Store *store, int64_t hunt, int64_t benchmark, const SearchFinding *finding)
{
	int64_t id = add_finding(store, hunt, benchmark, finding);

	for (size_t i = 0; i < finding->n_candidates; i++) {
		g_autofree char *component =
			store_line_component(store, hunt, finding->candidates[i]);
		g_autofree char *commit = commit_at(store, finding->candidates[i], component);

		store_exec(store, "INSERT INTO finding_candidate VALUES (?, ?, ?, ?)", sql_int(id),
			   sql_int((int64_t)i), sql_text(component), sql_text(commit));
	}
	for (size_t i = 0; i < finding->n_evidence; i++)
		store_exec(store, "INSERT OR IGNORE INTO finding_pair VALUES (?, ?)", sql_int(id),
			   sql_int(finding->evidence[i]));
	inherit_triage(store, id);
	if (finding->undone_by)
		set_undone(store, hunt, id, finding->undone_by);
}

unsigned store_verdicts_real(Store *store, int64_t hunt)
{
	return store_int(store,
			 "SELECT count(*) FROM finding"
			 " WHERE hunt = ? AND +status IN " REAL_STATUSES,
			 sql_int(hunt));
}

void store_triage(Store *store, int64_t finding, const char *triage, const char *note,
		  const char *user)
{
	store_exec(store,
		   "UPDATE finding SET triage = ?2, triaged_at = unixepoch(),"
		   " triaged_by = ?4,"
		   " triage_note = nullif(coalesce(?3, iif(triage = ?2, triage_note, NULL)), ''),"
		   " fixed_by_commit = iif(?2 != 'fixed' AND fixed_by, NULL, fixed_by_commit),"
		   " fixed_by = iif(?2 = 'fixed', fixed_by, NULL)"
		   " WHERE first_bad = (SELECT first_bad FROM finding WHERE id = ?1)"
		   " AND (benchmark, function, +status, metric, score) IS"
		   " (SELECT benchmark, function, status, metric, score FROM finding WHERE id = ?1)"
		   " AND" IS_TRIAGED,
		   sql_int(finding), sql_text(triage), sql_text(note), sql_text(user));
}
