#include "store/browse.h"

#include "store/names.h"
#include "store/report.h"

bool store_has_function(Store *store, int64_t benchmark, const char *name)
{
	return store_int(store, "SELECT 1 FROM function WHERE benchmark = ? AND name = ?",
			 sql_int(benchmark), sql_text(name));
}

bool store_has_board(Store *store, const char *name)
{
	return store_int(store, "SELECT 1 FROM board WHERE name = ?", sql_text(name));
}

bool store_has_point(Store *store, int64_t job, int64_t point)
{
	return store_int(store, "SELECT 1 FROM point WHERE job = ? AND id = ?", sql_int(job),
			 sql_int(point));
}

RECORD_DEFINE(NamedRow, FIELDS(NamedRow, id, name));

NamedRow *store_list_jobs(Store *store, Arena *arena, size_t *count)
{
	return store_records(store, arena, RECORD(NamedRow), count,
			     "SELECT id, name FROM job ORDER BY name");
}

NamedRow *store_list_benchmarks(Store *store, Arena *arena, int64_t job, size_t *count)
{
	return store_records(store, arena, RECORD(NamedRow), count,
			     "SELECT id, name FROM benchmark WHERE job = ? ORDER BY name",
			     sql_int(job));
}

RECORD_DEFINE(ListedHunt, FIELDS(ListedHunt, id, kind, subject, pull_request, culprits),
	      FIELD_WORD(ListedHunt, state, hunt_state_names),
	      FIELDS(ListedHunt, good, bad, builds, runs, started_at, ended_at, findings));

ListedHunt *store_list_hunts(Store *store, Arena *arena, int64_t job, bool tries, unsigned limit,
			     size_t *count)
{
	return store_records(
		store, arena, RECORD(ListedHunt), count,
		"SELECT id, kind, state, (SELECT sha FROM point WHERE id = good) AS good,"
		" (SELECT number FROM review WHERE hunt = hunt.id) AS pull_request,"
		" (SELECT subject FROM point JOIN revision USING (sha) WHERE id = bad) AS subject,"
		" (SELECT sha FROM point WHERE id = bad) AS bad, builds, runs, started_at,"
		" ended_at, (SELECT count(*) FROM finding WHERE hunt = hunt.id"
		" AND status IN " REAL_STATUSES ") AS findings,"
		" (SELECT count(DISTINCT first_bad) FROM finding WHERE hunt = hunt.id"
		" AND +status IN " REAL_STATUSES ") AS culprits"
		" FROM hunt WHERE id IN (SELECT hunt.id FROM hunt_kind CROSS JOIN hunt"
		" ON hunt.id IN (SELECT id FROM hunt WHERE job = ?1 AND kind = name"
		" ORDER BY id DESC LIMIT ?2)"
		" WHERE compares_ends = ?3 AND name != 'experiment' ORDER BY hunt.id DESC LIMIT ?2)"
		" ORDER BY id DESC",
		sql_int(job), sql_int(limit), sql_int(tries));
}

/* The index lacks is_superseded, so that is looked up once for a commit and not for each finding.
 */
#define OPEN_FINDINGS " FROM finding INDEXED BY open_finding_by_commit WHERE" IS_OPEN
#define OPEN_CULPRITS                                                                              \
	"SELECT count(DISTINCT first_bad) FROM (SELECT DISTINCT first_bad, hunt" OPEN_FINDINGS ")" \
	" AS open CROSS JOIN hunt ON hunt.id = hunt CROSS JOIN hunt_kind ON hunt_kind.name = kind" \
	" WHERE is_triaged AND EXISTS (SELECT 1" OPEN_FINDINGS                                     \
	" AND first_bad = open.first_bad AND hunt = open.hunt AND NOT is_superseded)"

RECORD_DEFINE(JobSummary, FIELDS(JobSummary, last_hunt_at, open_culprits));

JobSummary store_job_summary(Store *store, Arena *arena, const char *job)
{
	const JobSummary *summary =
		store_record(store, arena, RECORD(JobSummary),
			     "SELECT (SELECT coalesce(ended_at, started_at) FROM hunt"
			     " WHERE job = job.id ORDER BY id DESC LIMIT 1) AS last_hunt_at,"
			     " (" OPEN_CULPRITS " AND hunt.job = job.id)"
			     " AS open_culprits FROM job WHERE name = ?",
			     sql_text(job));

	return summary ? *summary : (JobSummary){0};
}

int64_t store_total_open_culprits(Store *store)
{
	return store_int(store, OPEN_CULPRITS);
}

const char *store_failure_log(Store *store, Arena *arena, const char *job, const char *benchmark,
			      const char *commit)
{
	return arena_keep(
		arena,
		store_text(store,
			   "SELECT log FROM point CROSS JOIN build ON build.point = point.id"
			   " CROSS JOIN benchmark ON benchmark.id = benchmark"
			   " CROSS JOIN job ON job.id = benchmark.job"
			   " WHERE sha = ?3 AND job.name = ?1 AND coalesce(benchmark.name = ?2, 1)"
			   " AND outcome != 'ok' ORDER BY build.id DESC",
			   sql_text(job), sql_text(benchmark), sql_text(commit)));
}

int64_t store_total_runs(Store *store)
{
	return store_int(store, "SELECT max(id) FROM run");
}

int64_t store_total_builds(Store *store)
{
	return store_int(store, "SELECT max(id) FROM build");
}

RECORD_DEFINE(FindingPlace, FIELDS(FindingPlace, benchmark, bad_point, good, bad));

FindingPlace *store_finding_place(Store *store, Arena *arena, int64_t finding)
{
	return store_record(store, arena, RECORD(FindingPlace),
			    "SELECT benchmark, bad_point, good.sha AS good, bad.sha AS bad"
			    " FROM finding JOIN point AS good ON good.id = good_point"
			    " JOIN point AS bad ON bad.id = bad_point WHERE finding.id = ?",
			    sql_int(finding));
}

#define SELECT_COMMITS                                                                             \
	"SELECT sha AS \"commit\", subject, author_name AS author, committed_at,"                  \
	" (SELECT status FROM finding WHERE first_bad = sha ORDER BY status != 'confirmed',"       \
	" id DESC LIMIT 1) AS status FROM revision"

RECORD_DEFINE(CommitRow, FIELDS(CommitRow, commit, subject, author, committed_at, status));

CommitRow *store_find_commits(Store *store, Arena *arena, const char *start, unsigned limit,
			      size_t *count)
{
	return store_records(store, arena, RECORD(CommitRow), count,
			     SELECT_COMMITS
			     " WHERE sha BETWEEN lower(?1) AND lower(?1) || 'g' LIMIT ?2",
			     sql_text(start), sql_int(limit));
}

CommitRow *store_search_commits(Store *store, Arena *arena, const char *text, unsigned depth,
				unsigned limit, size_t *count)
{
	return store_records(
		store, arena, RECORD(CommitRow), count,
		SELECT_COMMITS
		" WHERE sha IN (SELECT sha FROM point WHERE variant = ''"
		" ORDER BY id DESC LIMIT ?2) AND holds_words("
		" subject || char(10) || author_name || ' <' || author_email || '>', ?1)"
		" ORDER BY committed_at DESC LIMIT ?3",
		sql_text(text), sql_int(depth), sql_int(limit));
}

RECORD_DEFINE(FunctionMatch, FIELDS(FunctionMatch, function, object, benchmark, job));

FunctionMatch *store_search_functions(Store *store, Arena *arena, const char *text, unsigned limit,
				      size_t *count)
{
	return store_records(store, arena, RECORD(FunctionMatch), count,
			     "SELECT function, object, benchmark.name AS benchmark, job.name AS job"
			     " FROM (SELECT name AS function, object, benchmark FROM function"
			     " WHERE holds_words(name, ?1) ORDER BY length(name), name LIMIT ?2)"
			     " JOIN benchmark ON benchmark.id = benchmark JOIN job ON job.id = job"
			     " ORDER BY length(function), function, job, benchmark",
			     sql_text(text), sql_int(limit));
}

RECORD_DEFINE(BenchmarkMatch, FIELDS(BenchmarkMatch, benchmark, job));

BenchmarkMatch *store_search_benchmarks(Store *store, Arena *arena, const char *text,
					unsigned limit, size_t *count)
{
	return store_records(store, arena, RECORD(BenchmarkMatch), count,
			     "SELECT benchmark.name AS benchmark, job.name AS job FROM benchmark"
			     " JOIN job ON job.id = job WHERE holds_words(benchmark.name, ?1)"
			     " ORDER BY 1, 2 LIMIT ?2",
			     sql_text(text), sql_int(limit));
}
