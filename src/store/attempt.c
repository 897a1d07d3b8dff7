#include "store/attempt.h"

void attempt_free(Attempt *attempt)
{
	if (!attempt)
		return;
	g_free((char *)attempt->kind);
	g_free((char *)attempt->resource);
	g_free((char *)attempt->summary);
	json_decref(attempt->request);
	g_free(attempt);
}

static Attempt *attempt_copy(const Attempt *attempt)
{
	Attempt *copy = g_memdup2(attempt, sizeof *attempt);

	copy->kind = g_strdup(attempt->kind);
	copy->resource = g_strdup(attempt->resource);
	copy->summary = g_strdup(attempt->summary);
	json_incref(copy->request);
	return copy;
}

Attempt *store_attempt_add(Store *store, const Attempt *order)
{
	Attempt *attempt = attempt_copy(order);

	attempt->id = store_int(
		store,
		"INSERT INTO attempt (kind, resource, hunt, config, request, summary, started_at)"
		" VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
		sql_text(order->kind), sql_text(order->resource), sql_id(order->hunt),
		sql_id(order->config), sql_json(order->request), sql_text(order->summary),
		sql_real(order->started_at));
	return attempt;
}

GPtrArray *store_attempts(Store *store)
{
	GPtrArray *attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
	g_autoptr(Query) row =
		store_query(store, "SELECT id, kind, resource, hunt, config, request, summary,"
				   " started_at FROM attempt ORDER BY id");

	while (query_next(row)) {
		g_autoptr(json_t) request = query_json(row, 5);
		const Attempt attempt = {.id = query_int(row, 0),
					 .kind = query_text(row, 1),
					 .resource = query_text(row, 2),
					 .hunt = query_int(row, 3),
					 .config = query_int(row, 4),
					 .request = request,
					 .summary = query_text(row, 6),
					 .started_at = query_real(row, 7)};

		g_ptr_array_add(attempts, attempt_copy(&attempt));
	}
	return attempts;
}

void store_attempt_remove(Store *store, int64_t id)
{
	store_exec(store, "DELETE FROM attempt WHERE id = ?", sql_int(id));
}
