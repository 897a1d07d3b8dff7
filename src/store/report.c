#include "store/report.h"

#include "store/names.h"

/* A hunt that is asked for again finds the same again, or settles what was inconclusive. */
#define IS_NEWEST                                                                                  \
	" AND NOT EXISTS (SELECT 1 FROM finding later JOIN hunt other ON other.id = later.hunt"    \
	" WHERE later.first_bad = finding.first_bad AND later.hunt > finding.hunt"                 \
	" AND later.benchmark = finding.benchmark AND later.function IS finding.function"          \
	" AND later.metric = finding.metric AND later.score IS finding.score"                      \
	" AND finding.status IN (later.status, 'inconclusive')"                                    \
	" AND (SELECT is_triaged FROM hunt_kind WHERE name = other.kind) = hunt_kind.is_triaged)"

#define WITH_ITS_KIND                                                                              \
	" CROSS JOIN hunt ON hunt.id = finding.hunt"                                               \
	" CROSS JOIN hunt_kind ON hunt_kind.name = hunt.kind"

static bool wants_all_open(const ReportQuery *filter)
{
	return filter->only_real && g_strcmp0(filter->triage, "open") == 0 && !filter->hunt &&
	       !filter->finding && !filter->commit && !filter->culprits;
}

/* Only the conditions in use are written, so that SQLite can pick an index for them. */
static void append_conditions(GString *sql, const ReportQuery *filter)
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
	if (filter->culprits)
		g_string_append(sql, " AND first_bad IN (SELECT value FROM json_each(?9))");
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
	if (!is_exact && !filter->of_any_kind)
		g_string_append(sql, " AND hunt_kind.is_triaged");
	if (!is_exact && !filter->commit)
		g_string_append(sql, " AND NOT is_superseded");
	if (!is_exact)
		g_string_append(sql, IS_NEWEST);
}

/* Ends a statement that has those conditions, and runs it. */
static void *select_newest(Store *store, Arena *arena, const RecordType *type, size_t *count,
			   GString *sql, const ReportQuery *filter)
{
	g_autoptr(json_t) culprits = filter->culprits ? json_from_strv(filter->culprits) : NULL;

	g_string_append(sql, " ORDER BY finding.id DESC LIMIT ?8");
	return store_records(
		store, arena, type, count, sql->str, sql_int(filter->hunt),
		sql_int(filter->finding), sql_text(filter->commit), sql_text(filter->job),
		sql_text(filter->status), sql_text(filter->triage), sql_int(filter->before),
		sql_int(filter->limit ? (int64_t)filter->limit : -1), sql_json(culprits));
}

RECORD_DEFINE(
	FindingRow, FIELDS(FindingRow, id, hunt, good_point, bad_point),
	FIELD_WORD(FindingRow, status, status_names), FIELD_WORD(FindingRow, kind, kind_names),
	FIELD_WORD(FindingRow, code, code_names), FIELD_WORD(FindingRow, triage, triage_names),
	FIELDS(FindingRow, metric, score, benchmark, function, reason, triage_note, function_group),
	FIELDS(FindingRow, component, last_good, good_subject, first_bad, subject),
	FIELDS(FindingRow, author_name, author_email, good_commits, bad_commits),
	FIELDS(FindingRow, change.change, change.low, change.high),
	FIELDS(FindingRow, benchmark_change.change, benchmark_change.low, benchmark_change.high),
	FIELDS(FindingRow, hidden, cost_before, cost_after, pair_count, size_pair_count),
	FIELDS(FindingRow, triaged_by, triaged_at, same_as, is_dropped),
	FIELDS(FindingRow, fixed_by, fix_subject, is_reverted));

FindingRow *store_report_findings(Store *store, Arena *arena, const ReportQuery *filter,
				  size_t *count)
{
	g_autoptr(GString) sql = g_string_new(
		"SELECT finding.id, hunt, good_point, bad_point, status, finding.kind, code,"
		" triage, metric, score, benchmark.name AS benchmark, function, reason,"
		" triage_note, function_group, component, last_good, first_bad, revision.subject,"
		" revision.author_name, revision.author_email, hidden, cost_before, cost_after,"
		" change AS [change.change], low AS [change.low], high AS [change.high],"
		" benchmark_change AS [benchmark_change.change],"
		" benchmark_low AS [benchmark_change.low],"
		" benchmark_high AS [benchmark_change.high],"
		" (SELECT commits FROM point WHERE id = good_point) AS good_commits,"
		" (SELECT commits FROM point WHERE id = bad_point) AS bad_commits,"
		" (SELECT subject FROM revision WHERE sha = last_good) AS good_subject,"
		" (SELECT count(*) FROM finding_pair WHERE finding = finding.id) AS pair_count,"
		" (SELECT count(*) FROM finding_pair CROSS JOIN pair ON pair.id = pair"
		" WHERE finding = finding.id AND purpose = 'size') AS size_pair_count,"
		" triaged_by, triaged_at, same_as, is_dropped,"
		" fix.sha AS fixed_by, fix.subject AS fix_subject,"
		" fix.reverts = first_bad AS is_reverted"
		" FROM finding");

	if (wants_all_open(filter))
		g_string_append(sql, " INDEXED BY newest_open_finding");
	else if (filter->culprits)
		g_string_append(sql, " INDEXED BY finding_by_commit");
	g_string_append(sql, WITH_ITS_KIND
			" CROSS JOIN benchmark ON benchmark.id = finding.benchmark"
			" CROSS JOIN revision ON revision.sha = first_bad"
			" LEFT JOIN revision AS fix ON fix.sha = fixed_by_commit WHERE TRUE");
	append_conditions(sql, filter);
	return select_newest(store, arena, RECORD(FindingRow), count, sql, filter);
}

static RECORD_DEFINE(ListedCulprit, FIELDS(ListedCulprit, commit, newest));

ListedCulprit *store_report_culprits(Store *store, Arena *arena, const ReportQuery *filter,
				     size_t *count)
{
	ReportQuery unpaged = *filter;
	g_autoptr(GString) sql =
		g_string_new("SELECT first_bad AS [commit], finding.id AS newest FROM finding");

	unpaged.before = 0;
	if (wants_all_open(filter))
		g_string_append(sql, " INDEXED BY newest_open_finding");
	g_string_append(sql, WITH_ITS_KIND
			" CROSS JOIN revision AS culprit ON culprit.sha = first_bad WHERE TRUE");
	append_conditions(sql, filter);
	g_string_append(sql, " AND finding.id = (SELECT finding.id FROM finding"
			     " INDEXED BY finding_by_commit" WITH_ITS_KIND
			     " WHERE first_bad = culprit.sha");
	append_conditions(sql, &unpaged);
	g_string_append(sql, " ORDER BY finding.id DESC)");
	return select_newest(store, arena, RECORD(ListedCulprit), count, sql, filter);
}

static RECORD_DEFINE(RecoveryStep, FIELDS(RecoveryStep, sha, subject, from, to, won_back));

RecoveryStep *store_report_recovery(Store *store, Arena *arena, int64_t finding)
{
	/* Of a finding that the first release closed, only the hunt that saw it is known. */
	return store_record(
		store, arena, RECORD(RecoveryStep),
		"SELECT recovery.sha, subject, older.sha AS [from], newer.sha AS [to],"
		" iif(fixed_by, 1.0, won_back) AS won_back FROM finding"
		" LEFT JOIN recovery ON recovery.finding = finding.id"
		" LEFT JOIN revision ON revision.sha = recovery.sha"
		" CROSS JOIN hunt ON hunt.id = coalesce(fixed_by, recovery.hunt)"
		" CROSS JOIN point AS older ON older.id = hunt.good"
		" CROSS JOIN point AS newer ON newer.id = hunt.bad"
		" WHERE finding.id = ? AND (fixed_by OR NOT closes) ORDER BY recovery.id DESC",
		sql_int(finding));
}

RECORD_DEFINE(PlaceRow, FIELDS(PlaceRow, component, sha, subject, merge, position, length));

PlaceRow *store_report_candidates(Store *store, Arena *arena, int64_t finding, size_t *count)
{
	return store_records(store, arena, RECORD(PlaceRow), count,
			     "SELECT sha, subject, component FROM finding_candidate"
			     " JOIN revision USING (sha) WHERE finding = ? ORDER BY position",
			     sql_int(finding));
}

RECORD_DEFINE(HuntReportRow, FIELDS(HuntReportRow, config, good, started_at, ended_at, kind),
	      FIELD_WORD(HuntReportRow, state, hunt_state_names),
	      FIELDS(HuntReportRow, mails, is_triaged, has_claims, is_unaudited, builds, runs),
	      FIELDS(HuntReportRow, good_commits, bad_commits, warnings, boards, is_trial,
		     compares_ends, names_gains));

HuntReportRow *store_report_hunt(Store *store, Arena *arena, int64_t hunt)
{
	return store_record(
		store, arena, RECORD(HuntReportRow),
		"SELECT config, good, started_at, ended_at, kind, state, mails,"
		" is_triaged, json_array_length(settings, '$.claims') AS has_claims, builds, runs,"
		" settings ->> 'audit_timed_out' AS is_unaudited,"
		" is_trial, compares_ends, names_gains,"
		" (SELECT commits FROM point WHERE id = good) AS good_commits,"
		" (SELECT commits FROM point WHERE id = bad) AS bad_commits,"
		" (SELECT json_group_array(text) FROM hunt_warning WHERE hunt = ?1) AS warnings,"
		" (SELECT json_group_array(name || coalesce(' (' || coalesce(architecture || ', '"
		" || event, event, architecture) || ')', ''))"
		" FROM (SELECT name, group_concat(DISTINCT event) AS event,"
		" max(architecture) AS architecture"
		" FROM (SELECT DISTINCT board, event,"
		" environment ->> 'architecture' AS architecture"
		" FROM observation JOIN pair ON pair.id = observation.pair"
		" JOIN run ON run.id = run_a WHERE observation.hunt = ?1)"
		" JOIN board ON board.id = board GROUP BY name ORDER BY name)) AS boards"
		" FROM hunt JOIN hunt_kind ON name = kind WHERE id = ?1",
		sql_int(hunt));
}

RECORD_DEFINE(ReportBenchmark, FIELDS(ReportBenchmark, name, compared, ends.identical, ends.pairs),
	      FIELDS(ReportBenchmark, ends.change.change, ends.change.low, ends.change.high),
	      FIELDS(ReportBenchmark, ends.resolution, ends.function_resolution, ends.too_noisy),
	      FIELDS(ReportBenchmark, ends.runs_needed, ends.failed_runs, left_out, unresolved,
		     is_unsampled, ends.is_fixed_in_time),
	      FIELDS(ReportBenchmark, noisy_metric, noisy_score, last_run, run_is_fixed_in_time,
		     identity));

ReportBenchmark *store_report_benchmarks(Store *store, Arena *arena, int64_t hunt, size_t *count)
{
	return store_records(
		store, arena, RECORD(ReportBenchmark), count,
		"WITH asked AS (SELECT benchmark, NULL AS cause FROM hunt_benchmark WHERE hunt = ?1"
		" UNION ALL SELECT benchmark, cause FROM left_out WHERE hunt = ?1),"
		" sampled AS (SELECT benchmark, total(unresolved) / total(samples) AS unresolved,"
		" total(samples) + total(weight) = 0 AS is_unsampled, max(run.id) AS last_run,"
		" max(run.is_fixed_in_time) AS run_is_fixed_in_time FROM observation"
		" CROSS JOIN pair ON pair.id = pair CROSS JOIN (VALUES (0), (1))"
		" CROSS JOIN run ON run.id = iif(column1, run_b, run_a)"
		" WHERE observation.hunt = ?1 AND outcome = 'ok' GROUP BY benchmark)"
		" SELECT name, cause AS left_out, unresolved, is_unsampled,"
		" identical IS NOT NULL AS compared, identical AS [ends.identical],"
		" pairs AS [ends.pairs], change AS [ends.change.change], low AS [ends.change.low],"
		" high AS [ends.change.high], resolution AS [ends.resolution],"
		" function_resolution AS [ends.function_resolution], too_noisy AS [ends.too_noisy],"
		" runs_needed AS [ends.runs_needed], failed_runs AS [ends.failed_runs],"
		" is_fixed_in_time AS [ends.is_fixed_in_time], noisy_metric, noisy_score,"
		" last_run, run_is_fixed_in_time, iif(identical, (SELECT identity FROM observation"
		" CROSS JOIN build ON build.id = build CROSS JOIN payload ON payload.id = payload"
		" WHERE observation.hunt = ?1 AND build.benchmark = benchmark.id), NULL) AS "
		"identity"
		" FROM asked CROSS JOIN benchmark ON benchmark.id = asked.benchmark"
		" LEFT JOIN hunt_benchmark ON hunt = ?1 AND hunt_benchmark.benchmark = benchmark.id"
		" LEFT JOIN sampled ON sampled.benchmark = benchmark.id"
		" ORDER BY position NULLS LAST, name",
		sql_int(hunt));
}

static RECORD_DEFINE(EndRuns, FIELDS(EndRuns, lost_score, has_new_score, has_shared_score),
		     FIELDS(EndRuns, samples_before, weight_before, weight_after));

EndRuns *store_report_end_runs(Store *store, Arena *arena, int64_t hunt, const char *benchmark)
{
	return store_record(
		store, arena, RECORD(EndRuns),
		"WITH built AS (SELECT payload, point = bad AS is_bad FROM hunt"
		" CROSS JOIN observation ON observation.hunt = hunt.id"
		" CROSS JOIN build ON build.id = observation.build"
		" CROSS JOIN benchmark ON benchmark.id = build.benchmark"
		" WHERE hunt.id = ?1 AND benchmark.name = ?2 AND point IN (good, bad)),"
		" last AS (SELECT run_a, run_b, a.samples AS samples_before,"
		" a.weight AS weight_before, b.weight AS weight_after FROM observation"
		" CROSS JOIN pair ON pair.id = observation.pair"
		" CROSS JOIN run a ON a.id = run_a CROSS JOIN run b ON b.id = run_b"
		" CROSS JOIN benchmark ON benchmark.id = a.benchmark"
		" WHERE observation.hunt = ?1 AND benchmark.name = ?2"
		" AND a.outcome = 'ok' AND b.outcome = 'ok'"
		" AND a.payload IN (SELECT payload FROM built WHERE NOT is_bad)"
		" AND b.payload IN (SELECT payload FROM built WHERE is_bad)"
		" ORDER BY pair.id DESC LIMIT 1),"
		" scores AS (SELECT score, max(run = run_a) AS before, max(run = run_b) AS after"
		" FROM last CROSS JOIN run_value ON run IN (run_a, run_b)"
		" WHERE metric = 'score' GROUP BY score)"
		" SELECT samples_before, weight_before, weight_after,"
		" (SELECT min(score) FROM scores WHERE NOT after) AS lost_score,"
		" EXISTS (SELECT 1 FROM scores WHERE NOT before) AS has_new_score,"
		" EXISTS (SELECT 1 FROM scores WHERE before AND after) AS has_shared_score FROM "
		"last",
		sql_int(hunt), sql_text(benchmark));
}

RECORD_DEFINE(EvidenceBuild,
	      FIELDS(EvidenceBuild, point, payload, identity, failure, log, reason, code_size));

EvidenceBuild *store_report_builds(Store *store, Arena *arena, int64_t finding, size_t *count)
{
	return store_records(store, arena, RECORD(EvidenceBuild), count,
			     "SELECT point, payload, identity, code_size, log,"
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
	" " run ".payload AS [" run ".payload], " run ".outcome AS [" run ".outcome],"             \
	" " run ".work AS [" run ".work],"                                                         \
	" iif(?2, (SELECT " VALUE_JUDGED                                                           \
	" FROM run CROSS JOIN run_value ON run_value.run = run.id"                                 \
	" WHERE run.id = " run ".id AND run_value.metric = finding.metric"                         \
	" AND run_value.score = coalesce(finding.score, '')),"                                     \
	" 1.0 * CASE WHEN finding.function IS NULL"                                                \
	" THEN iif(" run ".samples, " run ".samples, " run ".weight)"                              \
	" ELSE (SELECT total(iif(" run ".samples, count.samples, count.weight)) FROM count"        \
	" WHERE count.run = " run ".id AND count.function IN counted) END"                         \
	" / " run ".repeat) AS [" run ".cost],"                                                    \
	" 1.0 * iif(" run ".samples, " run ".samples, " run ".weight)"                             \
	" / " run ".repeat AS [" run ".total]"

RECORD_DEFINE(EvidencePair,
	      FIELDS(EvidencePair, a.payload, a.cost, a.total, b.payload, b.cost, b.total, a.work,
		     b.work),
	      FIELD_WORD(EvidencePair, a.outcome, outcome_names),
	      FIELD_WORD(EvidencePair, b.outcome, outcome_names),
	      FIELDS(EvidencePair, board, detail, is_evidence, is_for_size));

EvidencePair *store_report_pairs(Store *store, Arena *arena, int64_t finding, bool is_value,
				 size_t *count)
{
	/* clang-format off */
	return store_records(store, arena, RECORD(EvidencePair), count,
		"WITH counted AS (SELECT function.id FROM finding CROSS JOIN function"
		" WHERE finding.id = ?1 AND function.benchmark = finding.benchmark"
		" AND name IN (SELECT value FROM json_each(function_group)"
		" UNION SELECT finding.function))"
		" SELECT board.name AS board, b.detail," SIDE_COLUMNS("a") "," SIDE_COLUMNS("b") ","
		" purpose = 'size' AS is_for_size,"
		" EXISTS (SELECT 1 FROM finding_pair WHERE finding_pair.finding = ?1"
		" AND finding_pair.pair = pair.id) AS is_evidence FROM finding"
		" CROSS JOIN observation ON observation.hunt = finding.hunt"
		" CROSS JOIN pair ON pair.id = observation.pair"
		" CROSS JOIN run a ON a.id = run_a CROSS JOIN run b ON b.id = run_b"
		" CROSS JOIN board ON board.id = a.board"
		" WHERE finding.id = ?1 AND a.benchmark = finding.benchmark"
		" ORDER BY observation.id",
		sql_int(finding), sql_int(is_value));
	/* clang-format on */
}

PlaceRow *store_report_place(Store *store, Arena *arena, int64_t hunt, int64_t point)
{
	return store_record(store, arena, RECORD(PlaceRow),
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

RECORD_DEFINE(ReportFile, FIELDS(ReportFile, side, kind, path, url));
RECORD_DEFINE(PublishedRow, FIELDS(PublishedRow, folder, commit_text, manifest, manifest_url, why),
	      FIELD_LIST(PublishedRow, files, file_count, ReportFile));

PublishedRow *store_report_published(Store *store, Arena *arena, int64_t finding)
{
	return store_record(
		store, arena, RECORD(PublishedRow),
		"SELECT folder, commit_text, manifest, manifest_url, why, files FROM finding"
		" LEFT JOIN report ON report.hunt = finding.hunt AND sha = first_bad"
		" LEFT JOIN dossier ON finding = finding.id WHERE finding.id = ?",
		sql_int(finding));
}
