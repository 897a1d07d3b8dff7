#include "store/recovery.h"

#include "store/names.h"

#define IS_OUTSTANDING                                                                             \
	" triage IN ('open', 'acknowledged', 'wont_fix') AND status IN " REAL_STATUSES             \
	" AND NOT is_dropped"

/* The ids of a finding, its repeats and its copies in the same job. */
#define TWINS_OF(id)                                                                               \
	"(SELECT twin.id FROM finding AS this CROSS JOIN finding AS twin"                          \
	" ON (twin.first_bad = coalesce(this.same_as, this.first_bad)"                             \
	" OR twin.first_bad = this.first_bad OR twin.same_as = this.same_as)"                      \
	" AND +twin.benchmark = this.benchmark AND twin.function IS this.function"                 \
	" AND twin.kind = this.kind AND twin.metric = this.metric AND twin.score IS this.score"    \
	" WHERE this.id = " id ")"

#define OF_JOB " benchmark IN (SELECT id FROM benchmark WHERE job = ?1)"

static RECORD_DEFINE(Outstanding, FIELDS(Outstanding, id, hunt, first_bad, function, group),
		     FIELDS(Outstanding, change, low, high, after, gain, is_first),
		     FIELDS(Outstanding, benchmark, metric, score),
		     FIELD_WORD(Outstanding, kind, kind_names));

/* clang-format off */
Outstanding *store_outstanding(Store *store, Arena *arena, const HuntRow *hunt, int64_t benchmark,
			       int64_t point, size_t *count)
{
	/* Hunts of new commits come in history's order; dates only have to place the others. */
	return store_records(store, arena, RECORD(Outstanding), count,
		"SELECT open.*, (SELECT total(gain) FROM recovery"
		" WHERE finding IN " TWINS_OF("open.id") ") AS gain,"
		" (SELECT min(hunt) FROM finding WHERE id IN " TWINS_OF("open.id") ") = hunt"
		" AS is_first"
		" FROM (SELECT max(finding.id) AS id, hunt, first_bad, function, finding.kind,"
		" function_group AS [group], change, low, high, metric, score,"
		" coalesce(cost_after, 0) AS [after],"
		" (SELECT name FROM benchmark WHERE id = ?1) AS benchmark FROM finding"
		" CROSS JOIN hunt ON hunt.id = finding.hunt"
		" CROSS JOIN hunt_kind ON name = hunt.kind CROSS JOIN point ON point.id = bad_point"
		" WHERE" IS_OUTSTANDING " AND benchmark = ?1 AND is_triaged"
		" AND ((committed_at, point.id) <= (SELECT committed_at, id FROM point WHERE id = ?2)"
		" OR hunt.bad = ?3 OR hunt.bad = ?2"
		" OR hunt.kind = 'watch' AND hunt.id <= (SELECT last.id FROM hunt AS last"
		" CROSS JOIN point ON point.id = last.bad WHERE last.job = ?4 AND kind = 'watch'"
		" AND sha = (SELECT sha FROM point WHERE id = ?3) ORDER BY last.id DESC))"
		" GROUP BY first_bad, function, finding.kind, metric, score) AS open"
		" ORDER BY id DESC",
		sql_int(benchmark), sql_int(point), sql_int(hunt->good), sql_int(hunt->job));
}
/* clang-format on */

void store_recovery_add(Store *store, const Recovered *recovered)
{
	store_exec(store,
		   "INSERT INTO recovery (finding, hunt, point, component, sha, gain, won_back,"
		   " closes) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		   sql_int(recovered->finding), sql_int(recovered->hunt), sql_int(recovered->point),
		   sql_text(recovered->component), sql_text(recovered->sha),
		   sql_real(recovered->gain), sql_real(recovered->won_back),
		   sql_int(recovered->closes));
	if (recovered->closes)
		store_exec(store,
			   "UPDATE finding SET triage = 'fixed', triaged_at = unixepoch(),"
			   " triaged_by = NULL, fixed_by = ?1, fixed_by_commit = ?2"
			   " WHERE +triage NOT IN ('fixed', 'invalid') AND id IN " TWINS_OF("?3"),
			   sql_int(recovered->hunt), sql_text(recovered->sha),
			   sql_int(recovered->finding));
}

double store_recovery_credited(Store *store, int64_t point, const Cost *cost)
{
	return store_real(
		store,
		"SELECT total(gain) FROM point CROSS JOIN recovery ON recovery.point = point.id"
		" CROSS JOIN finding ON finding.id = recovery.finding"
		" WHERE point.sha = (SELECT sha FROM point WHERE id = ?1) AND benchmark = ?2"
		" AND metric = ?4 AND score IS ?5"
		" AND (?3 IS NULL OR function = ?3"
		" OR ?3 IN (SELECT value FROM json_each(function_group)))",
		sql_int(point), sql_int(cost->benchmark), sql_text(cost->function),
		sql_text(cost->metric), sql_text(cost->score));
}

void store_recovery_set_parent(Store *store, int64_t hunt)
{
	store_exec(store,
		   "UPDATE hunt SET parent = (SELECT max(id) FROM finding WHERE" IS_OUTSTANDING
		   " AND benchmark IN (SELECT benchmark FROM hunt_benchmark WHERE hunt = ?1))"
		   " WHERE id = ?1",
		   sql_int(hunt));
}

const char **store_open_culprits(Store *store, Arena *arena, int64_t job)
{
	return store_texts(store, arena,
			   "SELECT first_bad FROM finding WHERE" IS_OUTSTANDING " AND" OF_JOB
			   " AND" IS_TRIAGED " GROUP BY first_bad ORDER BY max(id) DESC LIMIT 500",
			   sql_int(job));
}

const char **store_submitted_culprits(Store *store, Arena *arena, int64_t job)
{
	return store_texts(
		store, arena,
		"SELECT first_bad FROM finding WHERE" IS_OUTSTANDING " AND" OF_JOB " AND" IS_TRIAGED
		" GROUP BY first_bad HAVING min((SELECT is_requested"
		" FROM hunt JOIN hunt_kind ON name = hunt.kind WHERE hunt.id = finding.hunt))"
		" ORDER BY max(id) DESC LIMIT 500",
		sql_int(job));
}

/* A force-push rewrites recent history, so the newest are enough. */
const char **store_culprits_and_fixes(Store *store, Arena *arena, int64_t job)
{
	return store_texts(
		store, arena,
		"WITH recent AS (SELECT id FROM hunt WHERE job = ?1 ORDER BY id DESC LIMIT 1000),"
		" found AS (SELECT * FROM finding WHERE hunt IN recent AND NOT is_dropped"
		" AND +status IN " REAL_STATUSES " AND" IS_TRIAGED ")"
		" SELECT first_bad FROM found"
		" UNION SELECT fixed_by_commit FROM found WHERE fixed_by_commit NOT NULL"
		" UNION SELECT point.sha FROM recovery CROSS JOIN point ON point.id = point"
		" WHERE hunt IN recent",
		sql_int(job));
}

#define DROPPED "(SELECT value FROM json_each(?2))"
#define LOST_RECOVERIES                                                                            \
	" FROM recovery WHERE point IN (SELECT id FROM point WHERE job = ?1 AND sha IN " DROPPED ")"

void store_commits_dropped(Store *store, int64_t job, const char *const *commits)
{
	g_autoptr(json_t) dropped = json_from_strv(commits);

	store_exec(store,
		   "UPDATE finding SET is_dropped = 1 WHERE" OF_JOB " AND first_bad IN " DROPPED,
		   sql_int(job), sql_json(dropped));
	store_exec(store,
		   "UPDATE finding SET (triage, triaged_at, fixed_by, fixed_by_commit)"
		   " = ('open', NULL, NULL, NULL) WHERE triage = 'fixed' AND NOT is_dropped"
		   " AND" OF_JOB " AND (fixed_by_commit IN " DROPPED " OR fixed_by_commit IS NULL"
		   " AND fixed_by IN (SELECT hunt" LOST_RECOVERIES " AND sha IS NULL))",
		   sql_int(job), sql_json(dropped));
	store_exec(store, "DELETE" LOST_RECOVERIES, sql_int(job), sql_json(dropped));
}

void store_culprits_landed(Store *store, const HuntRow *hunt)
{
	store_exec(store,
		   "UPDATE finding SET is_dropped = 0 WHERE +is_dropped AND" OF_JOB
		   " AND first_bad IN (SELECT first_bad FROM finding WHERE hunt = ?2)",
		   sql_int(hunt->job), sql_int(hunt->id));
}

/*
 * A copy has the original's author and patch. Where a force-push dropped the original, its subject
 * will do, as a rebase may have met conflicts. A patch that lands again after its fix is new.
 */
static const char ORIGINAL[] =
	"SELECT max(old.id) FROM finding AS new"
	" CROSS JOIN revision AS copy ON copy.sha = new.first_bad"
	" CROSS JOIN finding AS old ON old.status = 'confirmed' AND old.first_bad != copy.sha"
	" CROSS JOIN revision AS original ON original.sha = old.first_bad"
	" CROSS JOIN hunt ON hunt.id = old.hunt CROSS JOIN hunt_kind ON name = hunt.kind"
	" LEFT JOIN patch AS ours ON ours.sha = copy.sha"
	" LEFT JOIN patch AS theirs ON theirs.sha = original.sha"
	" WHERE new.id = ?1 AND is_triaged AND original.author_email = copy.author_email"
	" AND (?2 OR old.benchmark = new.benchmark AND old.function IS new.function"
	" AND old.kind = new.kind AND old.metric = new.metric AND old.score IS new.score)"
	" AND iif(hunt.job = (SELECT job FROM hunt WHERE id = new.hunt), old.is_dropped"
	" AND (ours.patch_id = theirs.patch_id OR NOT ?2 AND original.subject = copy.subject),"
	" ours.patch_id = theirs.patch_id AND old.triage != 'fixed'"
	" AND NOT EXISTS (SELECT 1 FROM patch CROSS JOIN finding AS first"
	" ON first.first_bad = patch.sha"
	" WHERE patch.patch_id = ours.patch_id AND first.benchmark = new.benchmark"
	" AND first.triage = 'fixed'))";

void store_link_copies(Store *store, int64_t hunt)
{
	g_autoptr(GArray) found =
		store_ints(store,
			   "SELECT id FROM finding WHERE hunt = ? AND +status = 'confirmed'"
			   " AND" IS_TRIAGED,
			   sql_int(hunt));

	for (unsigned i = 0; i < found->len; i++) {
		SqlValue copy = sql_int(g_array_index(found, int64_t, i));
		int64_t same = store_int(store, ORIGINAL, copy, sql_int(false));
		int64_t original = same ? same : store_int(store, ORIGINAL, copy, sql_int(true));

		store_exec(store,
			   "UPDATE finding SET same_as = nullif(coalesce(old.same_as,"
			   " old.first_bad), finding.first_bad)"
			   " FROM finding AS old WHERE finding.id = ? AND old.id = ?",
			   copy, sql_int(original));
		store_exec(store,
			   "UPDATE finding SET (triage, triage_note, triaged_at, triaged_by)"
			   " = (old.triage, old.triage_note, old.triaged_at, old.triaged_by)"
			   " FROM finding AS old"
			   " WHERE finding.id = ? AND finding.triage = 'open' AND old.id = ?"
			   " AND old.triage != 'fixed'",
			   copy, sql_int(same));
		store_exec(store,
			   "UPDATE finding SET is_superseded = 1 WHERE is_dropped"
			   " AND first_bad = (SELECT first_bad FROM finding WHERE id = ?2)"
			   " AND benchmark = (SELECT benchmark FROM finding WHERE id = ?1)",
			   copy, sql_int(original));
	}
}
