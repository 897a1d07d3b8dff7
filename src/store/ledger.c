#include "store/ledger.h"

static const char *const faults[] = {[STRETCH_UNTRIED] = "none",
				     [STRETCH_GOOD_BUILD] = "good_build",
				     [STRETCH_BAD_BUILD] = "bad_build",
				     [STRETCH_GOOD_RUN] = "good_run",
				     [STRETCH_BAD_RUN] = "bad_run",
				     [STRETCH_ERROR] = "error",
				     [STRETCH_OTHER] = "other",
				     [STRETCH_CUT_SHORT] = "cut_short",
				     NULL};

static RECORD_DEFINE(Stretch, FIELDS(Stretch, id, job, benchmark, good, bad, hunt, config, name),
		     FIELDS(Stretch, kind, reason, is_located, tries, retry_at),
		     FIELD_WORD(Stretch, fault, faults));
RECORD_DEFINE(Unjudged, FIELDS(Unjudged, job, benchmark, from, to, reason, is_stuck));

#define SELECT_STRETCHES                                                                           \
	"SELECT unjudged.id, unjudged.job, benchmark, good, bad, hunt, config, name, kind,"        \
	" reason, is_located, tries, retry_at, fault"                                              \
	" FROM unjudged CROSS JOIN benchmark ON benchmark.id = benchmark"

Stretches store_ledger_of_hunt(Store *store, Arena *arena, int64_t hunt, int64_t benchmark)
{
	Stretches found;

	found.all = store_records(store, arena, RECORD(Stretch), &found.count,
				  SELECT_STRETCHES " WHERE hunt = ? AND benchmark BETWEEN ? AND ?",
				  sql_int(hunt), sql_int(benchmark),
				  sql_int(benchmark ? benchmark : G_MAXINT64));
	return found;
}

Stretches store_ledger_waiting(Store *store, Arena *arena, int64_t job)
{
	Stretches found;

	found.all = store_records(store, arena, RECORD(Stretch), &found.count,
				  SELECT_STRETCHES
				  " WHERE unjudged.job = ? AND hunt IS NULL"
				  " AND NOT is_dormant ORDER BY benchmark, unjudged.id",
				  sql_int(job));
	return found;
}

void store_ledger_save(Store *store, Stretch *stretch)
{
	stretch->id = store_int(
		store,
		"INSERT INTO unjudged (id, job, benchmark, good, bad, hunt, config, kind, fault,"
		" reason, is_located, tries, retry_at)"
		" VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"
		" ON CONFLICT DO UPDATE SET (good, bad, hunt, config, kind, fault, reason,"
		" is_located, tries, retry_at) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"
		" RETURNING id",
		sql_id(stretch->id), sql_int(stretch->job), sql_int(stretch->benchmark),
		sql_int(stretch->good), sql_int(stretch->bad), sql_id(stretch->hunt),
		sql_id(stretch->config), sql_text(stretch->kind), sql_text(faults[stretch->fault]),
		sql_text(stretch->reason), sql_int(stretch->is_located), sql_int(stretch->tries),
		sql_real(stretch->retry_at));
	if (!stretch->hunt && stretch->retry_at == 0)
		store_exec(store, "UPDATE watch SET has_more = 1 WHERE job = ?",
			   sql_int(stretch->job));
}

void store_ledger_remove(Store *store, int64_t stretch)
{
	store_exec(store, "DELETE FROM unjudged WHERE id = ?", sql_int(stretch));
}

void store_ledger_open(Store *store, int64_t hunt, const char *kind)
{
	store_exec(store,
		   "UPDATE unjudged SET hunt = new.id, bad = new.bad,"
		   " tries = iif(unjudged.bad = new.bad, tries, 0) FROM hunt AS new"
		   " WHERE new.id = ?1 AND unjudged.job = new.job AND unjudged.hunt IS NULL"
		   " AND unjudged.good = new.good AND unjudged.kind = ?2 AND NOT is_dormant",
		   sql_int(hunt), sql_text(kind));
	store_exec(store,
		   "INSERT INTO unjudged (job, benchmark, good, bad, kind, hunt)"
		   " SELECT job, benchmark, good, bad, ?2, ?1"
		   " FROM hunt JOIN hunt_benchmark ON hunt = hunt.id WHERE hunt.id = ?1"
		   " AND benchmark NOT IN (SELECT benchmark FROM unjudged WHERE hunt = ?1)"
		   " ORDER BY position",
		   sql_int(hunt), sql_text(kind));
}

GArray *store_ledger_ended_hunts(Store *store)
{
	return store_ints(store, "SELECT DISTINCT hunt FROM unjudged WHERE hunt NOT IN"
				 " (SELECT id FROM hunt WHERE state IN ('running', 'blocked'))"
				 " AND hunt > 0");
}

void store_ledger_set_dormant(Store *store, int64_t job, const char *const *benchmarks)
{
	g_autoptr(json_t) names = json_from_strv(benchmarks);

	store_exec(store,
		   "UPDATE unjudged SET is_dormant = NOT is_dormant WHERE job = ? AND is_dormant ="
		   " ((SELECT name FROM benchmark WHERE id = benchmark)"
		   " IN (SELECT value FROM json_each(?)))",
		   sql_int(job), sql_json(names));
}

bool store_ledger_has_error(Store *store, int64_t job)
{
	return store_int(store,
			 "SELECT 1 FROM unjudged WHERE job = ? AND fault = 'error'"
			 " AND NOT is_dormant",
			 sql_int(job));
}

void store_ledger_note_error(Store *store, int64_t hunt)
{
	store_exec(store, "UPDATE unjudged SET fault = 'error', is_located = 0 WHERE hunt = ?",
		   sql_int(hunt));
}

int64_t store_ledger_drop(Store *store, const char *job, const char *benchmark)
{
	return store_exec(store,
			  "DELETE FROM unjudged WHERE hunt IS NULL AND benchmark IN"
			  " (SELECT benchmark.id FROM benchmark JOIN job ON job.id = job"
			  " WHERE job.name = ? AND coalesce(benchmark.name = ?, 1))",
			  sql_text(job), sql_text(benchmark));
}

/* Of several components, the commits shown are those of the one that moved last. */
Unjudged *store_unjudged(Store *store, Arena *arena, int64_t job, size_t *count)
{
	return store_records(
		store, arena, RECORD(Unjudged), count,
		"SELECT job.name AS job, benchmark.name AS benchmark, newer.sha AS [to],"
		" coalesce((SELECT value FROM json_each(older.commits)"
		" WHERE key = newer.component), older.sha) AS [from], fault != 'none' AS is_stuck,"
		" coalesce(reason, iif(kind = 'recovery', 'a fix is being looked for',"
		" 'its hunt has not finished')) AS reason FROM unjudged"
		" CROSS JOIN job ON job.id = unjudged.job"
		" CROSS JOIN benchmark ON benchmark.id = benchmark"
		" CROSS JOIN point AS older ON older.id = good"
		" CROSS JOIN point AS newer ON newer.id = bad"
		" WHERE unjudged.job BETWEEN ? AND ? AND NOT is_dormant"
		" ORDER BY is_stuck DESC, unjudged.id LIMIT ?",
		sql_int(job), sql_int(job ? job : G_MAXINT64), sql_int(MOST_UNJUDGED));
}
