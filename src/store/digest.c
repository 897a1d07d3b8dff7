#include "store/digest.h"

#include "store/names.h"

RECORD_DEFINE(DigestEntry, FIELDS(DigestEntry, component, last_good, first_bad, subject),
	      FIELDS(DigestEntry, benchmark, function, metric, score, kind, change),
	      FIELDS(DigestEntry, others, triage, fixed_by, is_new));

int64_t store_digest_since(Store *store, int64_t job, int64_t now)
{
	int64_t since = store_int(store, "SELECT since FROM digest WHERE job = ?", sql_int(job));

	if (since && since <= now)
		return since;
	store_exec(store, "REPLACE INTO digest (job, since) VALUES (?, ?)", sql_int(job),
		   sql_int(now));
	return now;
}

void store_digest_add(Store *store, int64_t job, int64_t now)
{
	store_exec(store,
		   "INSERT INTO news (kind, job, since, until)"
		   " SELECT 'digest', job, since, ? FROM digest WHERE job = ?",
		   sql_int(now), sql_int(job));
	store_exec(store, "UPDATE digest SET since = ? WHERE job = ?", sql_int(now), sql_int(job));
}

void store_digest_stop(Store *store, int64_t job)
{
	store_exec(store, "DELETE FROM digest WHERE job = ?", sql_int(job));
}

/* ?1 is the job, and the period is from ?2 to ?3. A later hunt may find the same again. */
#define ENTRIES(condition)                                                                         \
	"WITH found AS (SELECT finding.*, good, bad, min(hunt.ended_at) OVER"                      \
	" (PARTITION BY coalesce(same_as, first_bad), status = 'improved') AS found_at"            \
	" FROM hunt JOIN hunt_kind ON hunt_kind.name = hunt.kind"                                  \
	" JOIN finding ON finding.hunt = hunt.id WHERE hunt.job = ?1 AND is_triaged"               \
	" AND hunt.state = 'done' AND (status = 'improved' OR status IN " REAL_STATUSES "))"       \
	" SELECT component, last_good, first_bad,"                                                 \
	" iif(status = 'confirmed', subject, NULL) AS subject, name AS benchmark, function, kind," \
	" iif(kind IN ('times_out', 'crashes', 'answers_wrongly'), NULL,"                          \
	" sign(change) * max(abs(change))) AS change,"                                             \
	" count(DISTINCT json_array(found.benchmark, function, metric, score)) - 1 AS others,"     \
	" metric, score, function NOT NULL AND cost_before = 0 AND cost_after > 0 AS is_new,"      \
	" triage, fixed_by_commit AS fixed_by FROM found"                                          \
	" JOIN benchmark ON benchmark.id = found.benchmark JOIN revision ON sha = first_bad"       \
	" WHERE ?2 <= ?3 AND NOT is_superseded AND " condition                                     \
	" GROUP BY first_bad, status ORDER BY abs(found.change) DESC, first_bad"

DigestEntry *store_digest_entries(Store *store, Arena *arena, int64_t job, DigestSection section,
				  int64_t since, int64_t until, size_t *count)
{
	static const char *const queries[] = {
		[DIGEST_NEW] = ENTRIES("status != 'improved' AND triage != 'invalid'"
				       " AND found_at >= ?2 AND found_at < ?3"),
		[DIGEST_FIXED] = ENTRIES("status != 'improved' AND triage = 'fixed'"
					 " AND triaged_at >= ?2 AND triaged_at < ?3"),
		[DIGEST_OPEN] = ENTRIES("status != 'improved' AND found_at < ?2 AND NOT is_dropped"
					" AND triage IN ('open', 'acknowledged')"),
		/* What only undoes a known regression is no gain. */
		[DIGEST_GAINS] = ENTRIES("status = 'improved' AND found_at >= ?2 AND found_at < ?3"
					 " AND NOT EXISTS (SELECT 1 FROM found AS old"
					 " LEFT JOIN recovery ON recovery.finding = old.id"
					 " LEFT JOIN hunt ON hunt.id = recovery.hunt"
					 " WHERE old.benchmark = found.benchmark"
					 " AND old.function IS found.function"
					 " AND (old.fixed_by = found.hunt"
					 " OR (hunt.good, hunt.bad) = (found.good, found.bad)))"),
	};

	return store_records(store, arena, RECORD(DigestEntry), count, queries[section],
			     sql_int(job), sql_int(since), sql_int(until));
}
