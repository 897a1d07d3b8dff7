#include "store/matrix.h"

static RECORD_DEFINE(SiblingRow, FIELDS(SiblingRow, is_confirmed, hunt, is_suspected, holds_fix));

/* A job that saw nothing went into no merged branch, so the merges above the commit stand for it.
 */
SiblingRow *store_sibling(Store *store, Arena *arena, int64_t finding, const char *job)
{
	return store_record(
		store, arena, RECORD(SiblingRow),
		"WITH RECURSIVE own AS (SELECT * FROM finding WHERE id = ?1),"
		" sibling AS (SELECT id FROM job WHERE name = ?2),"
		" above(point) AS (SELECT bad_point FROM own UNION SELECT merge FROM above"
		"  CROSS JOIN own CROSS JOIN line_point AS line ON line.hunt = own.hunt"
		"  AND line.point = above.point WHERE merge != 0 AND position > 0),"
		" twin AS (SELECT other.id, other.sha FROM above"
		"  CROSS JOIN point ON point.id = above.point CROSS JOIN point AS other"
		"  ON other.job = (SELECT id FROM sibling) AND other.commits = point.commits"
		"  AND other.variant = ''),"
		" best AS (SELECT hunt.id FROM twin"
		"  CROSS JOIN hunt INDEXED BY hunt_by_job ON hunt.job = (SELECT id FROM sibling)"
		"  CROSS JOIN hunt_kind ON hunt_kind.name = hunt.kind AND is_triaged"
		"  CROSS JOIN line_point AS line ON line.hunt = hunt.id AND line.point = twin.id"
		"  WHERE position > 0"
		"  ORDER BY state IN ('concluded', 'done') DESC, hunt.id DESC LIMIT 1)"
		" SELECT EXISTS (SELECT 1 FROM finding CROSS JOIN hunt ON hunt.id = finding.hunt"
		"  CROSS JOIN hunt_kind ON hunt_kind.name = hunt.kind AND NOT is_trial"
		"  WHERE first_bad = own.first_bad AND +status = 'confirmed'"
		"  AND hunt.job = (SELECT id FROM sibling)) AS is_confirmed,"
		" coalesce((SELECT id FROM best), 0) AS hunt,"
		" EXISTS (SELECT 1 FROM finding WHERE hunt = (SELECT id FROM best)"
		"  AND (+status IN ('inconclusive', 'gradual') OR +status = 'narrowed' AND EXISTS"
		"  (SELECT 1 FROM finding_candidate WHERE finding = finding.id"
		"  AND (sha = own.first_bad OR sha IN (SELECT sha FROM twin))))) AS is_suspected,"
		" EXISTS (SELECT 1 FROM point CROSS JOIN line_point AS line"
		"  ON line.hunt = (SELECT id FROM best) AND line.point = point.id"
		"  WHERE point.sha = own.fixed_by_commit) AS holds_fix FROM own",
		sql_int(finding), sql_text(job));
}

bool store_has_built(Store *store, const char *const *jobs, const json_t *commits)
{
	g_autoptr(json_t) names = json_from_strv(jobs);

	return store_int(store,
			 "SELECT EXISTS (SELECT 1 FROM json_each(?1) AS name"
			 " CROSS JOIN job ON job.name = name.value"
			 " CROSS JOIN benchmark ON benchmark.job = job.id"
			 " CROSS JOIN build ON build.id IN (SELECT id FROM build"
			 "  WHERE build.benchmark = benchmark.id ORDER BY id DESC LIMIT 30)"
			 " CROSS JOIN point ON point.id = build.point"
			 " WHERE json_patch(commits, ?2) = json(commits))",
			 sql_json(names), sql_json(commits));
}
