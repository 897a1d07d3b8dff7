#include "store/history.h"

#include "store/names.h"

#define PLACE_OF_UNTIL "(SELECT place FROM point_order WHERE point = ?2)"
#define WINDOW(owner)                                                                              \
	"SELECT chosen.point, point.sha AS \"commit\", component, subject, author_name AS author," \
	" point.committed_at, chosen.place, own.fork NOT NULL AS is_merged,"                       \
	" fork.place AS fork_place"                                                                \
	" FROM (SELECT DISTINCT place, point FROM history WHERE " owner " = ?1"                    \
	" AND (place, point) <= (coalesce(" PLACE_OF_UNTIL ", 1 << 62), ?2)"                       \
	" ORDER BY place DESC, point DESC LIMIT ?3) AS chosen"                                     \
	" CROSS JOIN point ON point.id = chosen.point CROSS JOIN revision USING (sha)"             \
	" CROSS JOIN point_order AS own ON own.point = point.id"                                   \
	" LEFT JOIN point_order AS fork ON fork.point = own.fork"                                  \
	" ORDER BY chosen.place DESC, chosen.point DESC"

#define POINT_FIELDS(Type)                                                                         \
	FIELDS(Type, point, commit, component, subject, author, committed_at, is_merged)
RECORD_DEFINE(HistoryPoint, POINT_FIELDS(HistoryPoint));

/* Places mean nothing outside the database, so JSON has none. */
typedef HistoryPoint PlacedPoint;
static RECORD_DEFINE(PlacedPoint, POINT_FIELDS(PlacedPoint),
		     FIELDS(PlacedPoint, place, fork_place));

HistoryPoint *store_history_points(Store *store, Arena *arena, const HistoryWindow *window,
				   size_t *count)
{
	return store_records(store, arena, RECORD(PlacedPoint), count,
			     window->benchmark ? WINDOW("benchmark") : WINDOW("job"),
			     sql_int(window->benchmark ? window->benchmark : window->job),
			     sql_int(window->until), sql_int(window->limit));
}

int64_t store_history_later(Store *store, const HistoryWindow *window)
{
	return store_int(store,
			 "SELECT point FROM history WHERE benchmark = ?1"
			 " AND (place, point) > (" PLACE_OF_UNTIL ", ?2)"
			 " ORDER BY place, point LIMIT 1 OFFSET ?3 - 1",
			 sql_int(window->benchmark), sql_int(window->until),
			 sql_int(window->limit));
}

#define NEWEST_BUILD                                                                               \
	"(SELECT max(id) FROM build INDEXED BY build_by_point"                                     \
	" WHERE benchmark = ?1 AND point = ?2)"

RECORD_DEFINE(HistoryBuild,
	      FIELDS(HistoryBuild, outcome, reason, log, artifacts, identity, code_size));

HistoryBuild *store_history_build(Store *store, Arena *arena, const HistoryPlace *place)
{
	return store_record(
		store, arena, RECORD(HistoryBuild),
		"SELECT outcome, reason, log, artifacts, identity, code_size FROM build"
		" LEFT JOIN payload ON payload.id = payload WHERE build.id = " NEWEST_BUILD,
		sql_int(place->benchmark), sql_int(place->point));
}

#define NEWEST_RUNS(condition)                                                                     \
	"SELECT id AS chosen FROM (SELECT id FROM run WHERE benchmark = ?1 AND " condition         \
	" AND (?3 IS NULL OR board = (SELECT id FROM board WHERE name = ?3))"                      \
	" ORDER BY id DESC LIMIT 60)"

RECORD_DEFINE(HistoryCost, FIELDS(HistoryCost, board, event, runs, own_runs),
	      FIELD_WORD(HistoryCost, outcome, outcome_names),
	      FIELDS(HistoryCost, mean, variance, least, most, samples, noise_common, noise_own),
	      QUANTITY_FIELDS(HistoryCost));

/* Runs of an older build there did other work. Imported runs have no payload. */
/* clang-format off */
#define PLACE_RUNS                                                                                 \
	" FROM (" NEWEST_RUNS("payload = (SELECT payload FROM build WHERE id = " NEWEST_BUILD ")") \
	" UNION ALL " NEWEST_RUNS("point = ?2 AND +payload IS NULL") ")"                           \
	" CROSS JOIN run ON run.id = chosen CROSS JOIN board ON board.id = run.board"

#define OF_FUNCTION(cost)                                                                          \
	"(SELECT total(" cost ") FROM function CROSS JOIN count"                                   \
	" ON count.run = run.id AND count.function = function.id"                                  \
	" WHERE function.benchmark = ?1 AND function.name = ?4)"

#define COST_COLUMNS                                                                               \
	" avg(cost) AS mean, min(cost) AS least, max(cost) AS most,"                               \
	" max(0, avg(cost * cost) - avg(cost) * avg(cost)) * count(*) / (count(*) - 1) AS variance"

HistoryCost *store_history_costs(Store *store, Arena *arena, const HistoryPlace *place,
				 const char *function, size_t *count)
{
	return store_records(store, arena, RECORD(HistoryCost), count,
		"WITH pass AS MATERIALIZED (SELECT board.name AS board, event, outcome, point,"
		" noise_common, noise_own, 1.0 * iif(?4 IS NULL, run.weight, "
		OF_FUNCTION("coalesce(count.weight, count.samples * period)") ")"
		" / iif(work > 0, work, repeat) AS cost, coalesce(work > 0, 0) AS is_per_work,"
		" 1.0 * iif(?4 IS NULL, run.samples, " OF_FUNCTION("count.samples") ") / repeat"
		" AS samples" PLACE_RUNS ")"
		" SELECT board, event, outcome, count(*) AS runs, sum(point = ?2) AS own_runs,"
		COST_COLUMNS ", avg(samples) AS samples, noise_common, noise_own,"
		" is_per_work AS [quantity.is_per_work]"
		" FROM pass GROUP BY board, event, outcome, is_per_work",
		sql_int(place->benchmark), sql_int(place->point), sql_text(place->board),
		sql_text(function));
}

/* What a board is known for is the noise of its samples, which says nothing of these. */
HistoryCost *store_history_values(Store *store, Arena *arena, const HistoryPlace *place,
				  const char *score, size_t *count)
{
	return store_records(store, arena, RECORD(HistoryCost), count,
		"WITH pass AS (SELECT board.name AS board, point, " VALUE_JUDGED " AS cost,"
		QUANTITY_COLUMNS PLACE_RUNS " CROSS JOIN run_value ON run_value.run = run.id"
		" WHERE outcome = 'ok' AND (?4 IS NULL OR score = ?4))"
		" SELECT [quantity.metric], [quantity.score], [quantity.unit],"
		" [quantity.higher_is_better], [quantity.is_per_work], board,"
		" count(*) AS runs, sum(point = ?2) AS own_runs," COST_COLUMNS
		" FROM pass GROUP BY 1, 2, 3, 4, 5, board ORDER BY 1, 2 LIMIT ?5",
		sql_int(place->benchmark), sql_int(place->point), sql_text(place->board),
		sql_text(score), sql_int(HISTORY_MOST_VALUES));
}
/* clang-format on */

int64_t store_history_newest_run(Store *store, const HistoryPlace *place)
{
	return store_int(store,
			 "SELECT max(run.id)" PLACE_RUNS
			 " WHERE outcome = 'ok' AND event IS NOT NULL",
			 sql_int(place->benchmark), sql_int(place->point), sql_text(place->board));
}

RECORD_DEFINE(HotFunction, FIELDS(HotFunction, name, object, share));

HotFunction *store_history_hottest(Store *store, Arena *arena, int64_t run, unsigned limit,
				   size_t *count)
{
	return store_records(store, arena, RECORD(HotFunction), count,
			     "SELECT name, object, share FROM (SELECT function,"
			     " 1.0 * coalesce(count.weight, count.samples * period) / run.weight"
			     " AS share FROM run CROSS JOIN count ON count.run = run.id"
			     " WHERE run.id = ? ORDER BY share DESC LIMIT ?)"
			     " CROSS JOIN function ON function.id = function ORDER BY share DESC",
			     sql_int(run), sql_int(limit));
}

RECORD_DEFINE(HistoryFinding,
	      FIELDS(HistoryFinding, id, commit, function, metric, score, change, is_new),
	      FIELD_WORD(HistoryFinding, status, status_names),
	      FIELD_WORD(HistoryFinding, kind, kind_names),
	      FIELD_WORD(HistoryFinding, triage, triage_names));

HistoryFinding *store_history_findings(Store *store, Arena *arena, const HistoryPlace *place,
				       const char *function, const char *score, size_t *count)
{
	return store_records(
		store, arena, RECORD(HistoryFinding), count,
		"SELECT max(finding.id) AS id, first_bad AS \"commit\", status,"
		" finding.kind, function, coalesce(score, metric) AS metric, score, change, triage,"
		" function NOT NULL AND cost_before = 0 AND cost_after > 0 AS is_new"
		" FROM finding INDEXED BY finding_by_point JOIN hunt ON hunt.id = hunt"
		" JOIN hunt_kind ON name = hunt.kind"
		" WHERE benchmark = ?1 AND bad_point = ?2 AND is_history"
		" AND status != 'dismissed' AND (?3 IS NULL OR function = ?3"
		" OR ?3 IN (SELECT value FROM json_each(function_group)))"
		" AND (?4 IS NULL OR score = ?4) GROUP BY function, finding.metric, score"
		" ORDER BY status IN ('improved', 'inconclusive'), function IS NULL,"
		" score NOT NULL,"
		" iif(function IS NULL, abs(change), abs(cost_after - cost_before)) DESC LIMIT 40",
		sql_int(place->benchmark), sql_int(place->point), sql_text(function),
		sql_text(score));
}
