#include "store/build.h"

#include "store/catalog.h"

void build_row_clear(BuildRow *build)
{
	g_free(build->identity);
	g_free(build->reason);
	g_free(build->log);
	g_free(build->artifacts);
}

BuildRow store_build(Store *store, int64_t id)
{
	g_autoptr(Query) row = store_query(
		store,
		"SELECT point, benchmark, payload, code_size, seconds, identity, reason, log,"
		" artifacts, outcome = 'timed_out'"
		" FROM build LEFT JOIN payload ON payload.id = build.payload WHERE build.id = ?",
		sql_int(id));

	if (!query_next(row))
		return (BuildRow){0};
	return (BuildRow){.id = id,
			  .point = query_int(row, 0),
			  .benchmark = query_int(row, 1),
			  .payload = query_int(row, 2),
			  .code_size = query_int(row, 3),
			  .seconds = query_real(row, 4),
			  .identity = g_strdup(query_text(row, 5)),
			  .reason = g_strdup(query_text(row, 6)),
			  .log = g_strdup(query_text(row, 7)),
			  .artifacts = g_strdup(query_text(row, 8)),
			  .timed_out = query_int(row, 9)};
}

int64_t store_build_add(Store *store, int64_t point, int64_t benchmark, const json_t *build)
{
	const char *identity = json_get_text(build, "identity");
	int64_t payload =
		identity ? store_payload(store, identity, json_get_integer(build, "code_size")) : 0;

	return store_int(
		store,
		"INSERT INTO build (point, benchmark, payload, recipe, outcome, reason, log,"
		" component_logs, artifacts, seconds, built_at)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%s')) RETURNING id",
		sql_int(point), sql_int(benchmark), sql_id(payload),
		sql_text(json_get_text(build, "recipe")), sql_text(json_get_text(build, "outcome")),
		sql_text(json_get_text(build, "reason")), sql_text(json_get_text(build, "log")),
		sql_json(json_object_get(build, "component_logs")),
		sql_text(json_get_text(build, "artifacts")),
		sql_real(json_get_number(build, "seconds")));
}

int64_t store_build_find(Store *store, int64_t point, int64_t benchmark, const char *recipe)
{
	return store_int(store,
			 "SELECT max(id) FROM build INDEXED BY build_by_point"
			 " WHERE point = ? AND benchmark = ? AND recipe = ?",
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
