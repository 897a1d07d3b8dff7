#include "store/observation.h"

void store_observe(Store *store, int64_t hunt, Observation observation, const char *reason)
{
	store_exec(store,
		   "INSERT INTO observation (hunt, build, pair, merge, earlier, reason)"
		   " VALUES (?, ?, ?, ?, ?, ?)",
		   sql_int(hunt), sql_id(observation.build), sql_id(observation.pair),
		   sql_id(observation.merge), sql_int(observation.earlier), sql_text(reason));
}

GArray *store_observations(Store *store, int64_t hunt, int64_t after)
{
	GArray *observations = g_array_new(FALSE, FALSE, sizeof(Observation));
	g_autoptr(Query) row = store_query(store,
					   "SELECT id, build, pair, merge, earlier FROM observation"
					   " WHERE hunt = ? AND id > ? ORDER BY id",
					   sql_int(hunt), sql_int(after));

	while (query_next(row)) {
		Observation observation = {query_int(row, 0), query_int(row, 1), query_int(row, 2),
					   query_int(row, 3), query_int(row, 4)};

		g_array_append_val(observations, observation);
	}
	return observations;
}
