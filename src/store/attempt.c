#include "store/attempt.h"

static RECORD_DEFINE(AttemptRow, FIELDS(AttemptRow, id, hunt, config, kind, resource, summary,
					request, started_at));

int64_t store_attempt_add(Store *store, const AttemptRow *attempt)
{
	return store_int(
		store,
		"INSERT INTO attempt (kind, resource, hunt, config, request, summary, started_at)"
		" VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
		sql_text(attempt->kind), sql_text(attempt->resource), sql_id(attempt->hunt),
		sql_id(attempt->config), sql_json(attempt->request), sql_text(attempt->summary),
		sql_real(attempt->started_at));
}

const AttemptRow *store_attempts(Store *store, Arena *arena, size_t *count)
{
	return store_records(store, arena, RECORD(AttemptRow), count,
			     "SELECT * FROM attempt ORDER BY id");
}

void store_attempt_remove(Store *store, int64_t id)
{
	store_exec(store, "DELETE FROM attempt WHERE id = ?", sql_int(id));
}
