#include "store/failure.h"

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
