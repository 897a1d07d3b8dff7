#include "store/report.h"

#include "store/names.h"

/* A hunt that is asked for again finds the same again, or settles what was inconclusive. */
#define IS_NEWEST                                                                                  \
	" AND NOT EXISTS (SELECT 1 FROM finding later JOIN hunt other ON other.id = later.hunt"    \
	" WHERE later.first_bad = finding.first_bad AND later.hunt > finding.hunt"                 \
	" AND later.benchmark = finding.benchmark AND later.function IS finding.function"          \
	" AND finding.status IN (later.status, 'inconclusive')"                                    \
	" AND (other.kind = 'reproduce') = (hunt.kind = 'reproduce'))"

static bool wants_all_open(const FindingFilter *filter)
{
	return filter->only_real && g_strcmp0(filter->triage, "open") == 0 && !filter->hunt &&
	       !filter->finding && !filter->commit;
}

/* Only the conditions in use are written, so that SQLite can pick an index for them. */
static void append_conditions(GString *sql, const FindingFilter *filter)
{
	bool is_exact = filter->hunt || filter->finding;

	if (filter->hunt)
		g_string_append(sql, " AND finding.hunt = ?1");
	if (filter->finding)
		g_string_append(sql, " AND finding.id = ?2");
	if (filter->commit)
		g_string_append(sql, " AND finding.id IN (SELECT id FROM finding"
				     " WHERE first_bad BETWEEN lower(?3) AND lower(?3) || 'g'"
				     " UNION SELECT finding FROM finding_candidate"
				     " WHERE sha BETWEEN lower(?3) AND lower(?3) || 'g')"
				     " AND lower(?3) NOT GLOB '*[^0-9a-f]*'");
	if (filter->job)
		g_string_append(sql, " AND hunt.job = (SELECT id FROM job WHERE name = ?4)");
	if (filter->status)
		g_string_append(sql, " AND finding.status = ?5");
	if (filter->triage)
		g_string_append(sql, " AND finding.triage = ?6");
	if (filter->before)
		g_string_append(sql, " AND finding.id < ?7");
	/* Most findings that are not open are real, and "+" spares sorting them all. */
	if (wants_all_open(filter))
		g_string_append(sql, " AND" IS_OPEN);
	else if (filter->only_real)
		g_string_append(sql, " AND +finding.status IN " REAL_STATUSES);
	if (!is_exact && !filter->with_reproductions)
		g_string_append(sql, " AND hunt.kind != 'reproduce'");
	if (!is_exact)
		g_string_append(sql, IS_NEWEST);
}

json_t *store_report_findings(Store *store, const FindingFilter *filter)
{
	g_autoptr(GString) sql = g_string_new(
		"SELECT finding.*, benchmark.name AS benchmark_name,"
		" (SELECT commits FROM point WHERE id = good_point) AS good_commits,"
		" (SELECT commits FROM point WHERE id = bad_point) AS bad_commits,"
		" (SELECT subject FROM revision WHERE sha = last_good) AS good_subject,"
		" revision.subject, author_name, author_email,"
		" (SELECT count(*) FROM finding_pair WHERE finding = finding.id) AS pair_count"
		" FROM finding");

	if (wants_all_open(filter))
		g_string_append(sql, " INDEXED BY newest_open_finding");
	g_string_append(sql, " CROSS JOIN hunt ON hunt.id = finding.hunt"
			     " CROSS JOIN benchmark ON benchmark.id = finding.benchmark"
			     " CROSS JOIN revision ON revision.sha = first_bad WHERE TRUE");
	append_conditions(sql, filter);
	g_string_append(sql, " ORDER BY finding.id DESC LIMIT ?8");
	return store_rows(store, sql->str, sql_int(filter->hunt), sql_int(filter->finding),
			  sql_text(filter->commit), sql_text(filter->job), sql_text(filter->status),
			  sql_text(filter->triage), sql_int(filter->before),
			  sql_int(filter->limit ? (int64_t)filter->limit : -1));
}

json_t *store_report_candidates(Store *store, int64_t finding)
{
	return store_rows(store,
			  "SELECT sha, subject, component FROM finding_candidate"
			  " JOIN revision USING (sha) WHERE finding = ? ORDER BY position",
			  sql_int(finding));
}

json_t *store_report_hunt(Store *store, int64_t hunt)
{
	return store_row(store,
			 "SELECT *, (SELECT commits FROM point WHERE id = good) AS good_commits,"
			 " (SELECT commits FROM point WHERE id = bad) AS bad_commits"
			 " FROM hunt WHERE id = ?",
			 sql_int(hunt));
}

json_t *store_report_benchmarks(Store *store, int64_t hunt)
{
	return store_rows(store,
			  "SELECT hunt_benchmark.*, name FROM hunt_benchmark"
			  " JOIN benchmark ON benchmark.id = benchmark"
			  " WHERE hunt = ? ORDER BY position",
			  sql_int(hunt));
}

json_t *store_report_boards(Store *store, int64_t hunt)
{
	return store_rows(store,
			  "SELECT name, group_concat(DISTINCT event) AS event,"
			  " max(json_extract(environment, '$.architecture')) AS architecture"
			  " FROM observation JOIN pair ON pair.id = observation.pair"
			  " JOIN run ON run.id = run_a JOIN board ON board.id = run.board"
			  " WHERE observation.hunt = ? GROUP BY name ORDER BY name",
			  sql_int(hunt));
}

json_t *store_report_warnings(Store *store, int64_t hunt)
{
	return store_rows(store, "SELECT text FROM hunt_warning WHERE hunt = ?", sql_int(hunt));
}

json_t *store_report_builds(Store *store, int64_t finding)
{
	return store_rows(store,
			  "SELECT point, payload, identity, code_size, outcome, log,"
			  " build.reason AS failure, observation.reason FROM finding"
			  " CROSS JOIN observation ON observation.hunt = finding.hunt"
			  " CROSS JOIN build ON build.id = observation.build"
			  " LEFT JOIN payload ON payload.id = payload"
			  " WHERE finding.id = ? AND build.benchmark = finding.benchmark"
			  " ORDER BY observation.id",
			  sql_int(finding));
}

/* A profile that gives no numbers of samples is counted in its weights. */
#define SIDE_COLUMNS(run)                                                                          \
	" " run ".payload AS " run "_payload, " run ".outcome AS " run "_outcome,"                 \
	" 1.0 * CASE WHEN finding.function IS NULL"                                                \
	" THEN iif(" run ".samples, " run ".samples, " run ".weight)"                              \
	" ELSE (SELECT total(iif(" run ".samples, count.samples, count.weight)) FROM count"        \
	" WHERE count.run = " run ".id AND count.function IN counted) END / " run                  \
	".repeat AS " run "_cost"

json_t *store_report_pairs(Store *store, int64_t finding)
{
	/* clang-format off */
	return store_rows(store,
		"WITH counted AS (SELECT function.id FROM finding CROSS JOIN function"
		" WHERE finding.id = ?1 AND function.benchmark = finding.benchmark"
		" AND name IN (SELECT value FROM json_each(function_group)"
		" UNION SELECT finding.function))"
		" SELECT board.name AS board, b.detail," SIDE_COLUMNS("a") "," SIDE_COLUMNS("b") ","
		" EXISTS (SELECT 1 FROM finding_pair WHERE finding_pair.finding = ?1"
		" AND finding_pair.pair = pair.id) AS is_evidence FROM finding"
		" CROSS JOIN observation ON observation.hunt = finding.hunt"
		" CROSS JOIN pair ON pair.id = observation.pair"
		" CROSS JOIN run a ON a.id = run_a CROSS JOIN run b ON b.id = run_b"
		" CROSS JOIN board ON board.id = a.board"
		" WHERE finding.id = ?1 AND a.benchmark = finding.benchmark"
		" ORDER BY observation.id",
		sql_int(finding));
	/* clang-format on */
}

json_t *store_report_place(Store *store, int64_t hunt, int64_t point)
{
	return store_row(store,
			 "SELECT merge, position, revision.sha, subject,"
			 " coalesce(line.component, point.component) AS component,"
			 " (SELECT max(position) FROM line_point"
			 " WHERE hunt = ?1 AND merge = line.merge) AS length"
			 " FROM line_point line JOIN point ON point.id = line.point"
			 " JOIN revision ON revision.sha = (SELECT value FROM json_each(commits)"
			 " WHERE key = coalesce(line.component, point.component))"
			 " WHERE hunt = ?1 AND line.point = ?2"
			 " ORDER BY merge != 0, position = 0 LIMIT 1",
			 sql_int(hunt), sql_int(point));
}

json_t *store_report_published(Store *store, int64_t hunt, const char *sha)
{
	return store_row(store, "SELECT * FROM report WHERE hunt = ? AND sha = ?", sql_int(hunt),
			 sql_text(sha));
}

json_t *store_report_dossier(Store *store, int64_t finding)
{
	return store_row(store, "SELECT * FROM dossier WHERE finding = ?", sql_int(finding));
}
