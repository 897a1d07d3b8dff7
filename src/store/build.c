#include "store/build.h"

#include "store/catalog.h"

static const char *const outcomes[] = {
	[BUILD_OK] = "ok", [BUILD_FAILED] = "failed", [BUILD_TIMED_OUT] = "timed_out", NULL};

RECORD_DEFINE(BuildRow, FIELDS(BuildRow, id, point, benchmark, payload, recipe, built_at, is_clean),
	      FIELD_WORD(BuildRow, outcome, outcomes),
	      FIELDS(BuildRow, identity, reason, log, artifacts, component_logs, code_size, seconds,
		     warning),
	      FIELDS(BuildRow, own_seconds, own_cpu_seconds));

BuildRow store_build(Store *store, Arena *arena, int64_t id)
{
	const BuildRow *build = store_record(
		store, arena, RECORD(BuildRow),
		"SELECT build.id, point, benchmark, payload, recipe, outcome, identity, reason,"
		" log, artifacts, component_logs, code_size, seconds, built_at, is_clean,"
		" own_seconds, own_cpu_seconds"
		" FROM build LEFT JOIN payload ON payload.id = build.payload WHERE build.id = ?",
		sql_int(id));

	return build ? *build : (BuildRow){0};
}

int64_t store_build_add(Store *store, const BuildRow *build)
{
	g_autoptr(json_t) logs = json_from_strv(build->component_logs);
	int64_t payload =
		build->identity ? store_payload(store, build->identity, build->code_size) : 0;

	return store_int(
		store,
		"INSERT INTO build (point, benchmark, payload, recipe, outcome, reason, log,"
		" component_logs, artifacts, seconds, is_clean, own_seconds, own_cpu_seconds,"
		" built_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch())"
		" RETURNING id",
		sql_int(build->point), sql_int(build->benchmark), sql_id(payload),
		sql_text(build->recipe), sql_text(outcomes[build->outcome]),
		sql_text(build->reason), sql_text(build->log), sql_json(logs),
		sql_text(build->artifacts), sql_real(build->seconds), sql_int(build->is_clean),
		sql_real(build->own_seconds), sql_real(build->own_cpu_seconds));
}

int64_t store_build_find(Store *store, int64_t point, int64_t benchmark, const char *recipe)
{
	return store_int(store,
			 "SELECT max(id) FROM build INDEXED BY build_by_point"
			 " WHERE point = ? AND benchmark = ? AND recipe = ? AND NOT is_void",
			 sql_int(point), sql_int(benchmark), sql_text(recipe));
}

double store_build_most_cpu(Store *store, int64_t point, int64_t benchmark, const char *recipe)
{
	return store_real(store,
			  "SELECT max(own_cpu_seconds) FROM build INDEXED BY build_by_point"
			  " WHERE point = ? AND benchmark = ? AND recipe = ? AND outcome = 'ok'",
			  sql_int(point), sql_int(benchmark), sql_text(recipe));
}

int64_t store_build_observed(Store *store, int64_t hunt, int64_t point, int64_t benchmark)
{
	return store_int(store,
			 "SELECT build.id FROM observation"
			 " CROSS JOIN build ON build.id = observation.build"
			 " WHERE hunt = ? AND point = ? AND benchmark = ?",
			 sql_int(hunt), sql_int(point), sql_int(benchmark));
}

bool store_build_is_known(Store *store, int64_t hunt, int64_t payload)
{
	return store_int(
		store,
		"SELECT 1 FROM observation CROSS JOIN build ON build.id = observation.build"
		" WHERE hunt = ? AND payload = ?",
		sql_int(hunt), sql_int(payload));
}

static RECORD_DEFINE(SeenBuild, FIELDS(SeenBuild, id, point, is_ok, timed_out, reason));

unsigned store_build_failures(Store *store, int64_t build, int64_t after)
{
	return store_int(
		store,
		"WITH same AS (SELECT other.id, other.payload FROM build AS this"
		" CROSS JOIN build AS other INDEXED BY build_by_point"
		" USING (point, benchmark, recipe) WHERE this.id = ? AND other.id > ?)"
		" SELECT count(*) FROM same"
		" WHERE id > (SELECT coalesce(max(id), 0) FROM same WHERE payload NOT NULL)",
		sql_int(build), sql_int(after));
}

int64_t store_newest_build(Store *store)
{
	return store_int(store, "SELECT max(id) FROM build");
}

void store_forget_failures(Store *store, int64_t hunt, int64_t point)
{
	store_exec(store,
		   "DELETE FROM observation WHERE hunt = ?"
		   " AND build IN (SELECT id FROM build WHERE point = ? AND outcome = 'failed')",
		   sql_int(hunt), sql_int(point));
}

SeenBuild *store_builds_seen(Store *store, Arena *arena, int64_t hunt, size_t *count)
{
	return store_records(store, arena, RECORD(SeenBuild), count,
			     "SELECT build.id, point, outcome = 'ok' AS is_ok, observation.reason,"
			     " outcome = 'timed_out' AS timed_out FROM observation"
			     " CROSS JOIN build ON build.id = observation.build"
			     " WHERE hunt = ? ORDER BY observation.id",
			     sql_int(hunt));
}
