#include "store/hunt.h"

#include "store/catalog.h"
#include "store/names.h"

static const char *const hunt_kinds[] = {"range", "watch", "anchor", "backfill", "reproduce", NULL};
static const char *const hunt_states[] = {"running", "blocked",   "concluded", "done",
					  "failed",  "cancelled", NULL};

#define SELECT_HUNT                                                                                \
	"SELECT id, job, config, kind, state, good, bad, attached, fresh, patience, faults,"       \
	" retry_at FROM hunt"

static HuntRow read_hunt(Query *row)
{
	return (HuntRow){.id = query_int(row, 0),
			 .job = query_int(row, 1),
			 .config = query_int(row, 2),
			 .kind = spelling_index(hunt_kinds, query_text(row, 3)),
			 .state = spelling_index(hunt_states, query_text(row, 4)),
			 .good = query_int(row, 5),
			 .bad = query_int(row, 6),
			 .attached = query_int(row, 7),
			 .fresh = query_int(row, 8),
			 .patience = query_real(row, 9),
			 .faults = query_int(row, 10),
			 .retry_at = query_real(row, 11)};
}

HuntRow store_hunt(Store *store, int64_t id)
{
	g_autoptr(Query) row = store_query(store, SELECT_HUNT " WHERE id = ?", sql_int(id));

	return query_next(row) ? read_hunt(row) : (HuntRow){0};
}

GArray *store_running_hunts(Store *store)
{
	GArray *hunts = g_array_new(FALSE, FALSE, sizeof(HuntRow));
	g_autoptr(Query) row =
		store_query(store, SELECT_HUNT
			    " WHERE state = 'running'"
			    " ORDER BY attached DESC, kind = 'backfill', kind = 'range', id");

	while (query_next(row)) {
		HuntRow hunt = read_hunt(row);

		g_array_append_val(hunts, hunt);
	}
	return hunts;
}

int64_t store_hunt_add(Store *store, const HuntRow *hunt, const json_t *benchmarks)
{
	int64_t id =
		store_int(store,
			  "INSERT INTO hunt (job, config, kind, good, bad, attached, fresh,"
			  " patience, settings, started_at)"
			  " VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}', strftime('%s')) RETURNING id",
			  sql_int(hunt->job), sql_int(hunt->config),
			  sql_text(hunt_kinds[hunt->kind]), sql_int(hunt->good), sql_int(hunt->bad),
			  sql_int(hunt->attached), sql_int(hunt->fresh), sql_real(hunt->patience));

	for (size_t i = 0; i < json_array_size(benchmarks); i++) {
		const char *name = json_string_value(json_array_get(benchmarks, i));
		int64_t benchmark = store_benchmark(store, hunt->job, name);

		store_exec(
			store,
			"INSERT INTO hunt_benchmark (hunt, position, benchmark) VALUES (?, ?, ?)",
			sql_int(id), sql_int((int64_t)i), sql_int(benchmark));
	}
	return id;
}

int64_t store_hunt_find(Store *store, const HuntRow *hunt, const json_t *benchmarks,
			const json_t *claims)
{
	return store_int(
		store,
		"SELECT id FROM hunt INDEXED BY hunt_by_range"
		" WHERE good = ?1 AND bad = ?2 AND config = ?3 AND kind = ?4 AND fresh >= ?5"
		" AND (state IN ('running', 'blocked', 'concluded') OR state = 'done' AND NOT ?5)"
		" AND json_extract(settings, '$.claims') IS json(?7)"
		" AND json(?6) = (SELECT json_group_array(name) FROM (SELECT name"
		"  FROM hunt_benchmark JOIN benchmark ON benchmark.id = hunt_benchmark.benchmark"
		"  WHERE hunt = hunt.id ORDER BY position))"
		" ORDER BY id DESC LIMIT 1",
		sql_int(hunt->good), sql_int(hunt->bad), sql_int(hunt->config),
		sql_text(hunt_kinds[hunt->kind]), sql_int(hunt->fresh), sql_json(benchmarks),
		sql_json(claims));
}

void store_hunt_resume(Store *store, const HuntRow *asked)
{
	store_exec(store,
		   "UPDATE hunt SET state = 'running', attached = attached AND ?, patience = ?,"
		   " problem = NULL, faults = 0, retry_at = 0"
		   " WHERE id = ? AND state IN ('running', 'blocked')",
		   sql_int(asked->attached), sql_real(asked->patience), sql_int(asked->id));
}

bool store_hunt_stop(Store *store, int64_t hunt, HuntState state, const char *problem)
{
	return store_exec(
		store,
		"UPDATE hunt SET state = ?1, problem = ?2, builds_left = 0, runs_left = 0,"
		" seconds_left = NULL, ended_at = iif(?1 = 'blocked', NULL, strftime('%s'))"
		" WHERE id = ?3 AND state IN ('running', 'blocked')",
		sql_text(hunt_states[state]), sql_text(problem), sql_int(hunt));
}

char *store_hunt_problem(Store *store, int64_t hunt)
{
	return store_text(store, "SELECT problem FROM hunt WHERE id = ?", sql_int(hunt));
}

void store_hunt_set_problem(Store *store, int64_t hunt, const char *problem)
{
	store_exec(store,
		   "UPDATE hunt SET problem = ?1"
		   " WHERE id = ?2 AND state = 'running' AND problem IS NOT ?1",
		   sql_text(problem), sql_int(hunt));
}

void store_hunt_set_faults(Store *store, int64_t hunt, unsigned faults, double retry_at)
{
	store_exec(store, "UPDATE hunt SET faults = ?, retry_at = ? WHERE id = ?", sql_int(faults),
		   sql_real(retry_at), sql_int(hunt));
}

void store_hunt_set_progress(Store *store, int64_t hunt, const SearchProgress *progress,
			     double seconds_left)
{
	store_exec(store,
		   "UPDATE hunt SET (builds, runs, builds_left, runs_left, seconds_left)"
		   " = (?, ?, ?, ?, ?) WHERE id = ?",
		   sql_int(progress->builds), sql_int(progress->runs),
		   sql_int(progress->builds_left), sql_int(progress->runs_left),
		   sql_real(seconds_left), sql_int(hunt));
}

void store_hunt_warn(Store *store, int64_t hunt, const char *text)
{
	store_exec(store, "INSERT OR IGNORE INTO hunt_warning VALUES (?, ?)", sql_int(hunt),
		   sql_text(text));
}

json_t *store_hunt_settings(Store *store, int64_t hunt)
{
	g_autoptr(Query) row =
		store_query(store, "SELECT settings FROM hunt WHERE id = ?", sql_int(hunt));

	return query_next(row) ? query_json(row, 0) : NULL;
}

void store_hunt_set_setting(Store *store, int64_t hunt, const char *key, const json_t *value)
{
	store_exec(store,
		   "UPDATE hunt SET settings = json_set(settings, '$.' || ?, json(?)) WHERE id = ?",
		   sql_text(key), sql_json(value), sql_int(hunt));
}

json_t *store_hunt_benchmarks(Store *store, int64_t hunt)
{
	return store_rows(store,
			  "SELECT id, name FROM hunt_benchmark"
			  " JOIN benchmark ON id = hunt_benchmark.benchmark"
			  " WHERE hunt = ? ORDER BY position",
			  sql_int(hunt));
}

void store_hunt_drop_benchmark(Store *store, int64_t hunt, int64_t benchmark)
{
	store_exec(store, "DELETE FROM hunt_benchmark WHERE hunt = ? AND benchmark = ?",
		   sql_int(hunt), sql_int(benchmark));
}

void store_hunt_summarize(Store *store, int64_t hunt, int64_t benchmark,
			  const SearchSummary *summary)
{
	store_exec(store,
		   "UPDATE hunt_benchmark SET (identical, pairs, change, low, high, resolution,"
		   " function_resolution, too_noisy) = (?, ?, ?, ?, ?, ?, ?, ?)"
		   " WHERE hunt = ? AND benchmark = ?",
		   sql_int(summary->identical), sql_int(summary->pairs),
		   sql_real(summary->change.change), sql_real(summary->change.low),
		   sql_real(summary->change.high), sql_real(summary->resolution),
		   sql_real(summary->function_resolution), sql_int(summary->too_noisy),
		   sql_int(hunt), sql_int(benchmark));
}

json_t *store_hunt_known_culprits(Store *store, int64_t hunt)
{
	g_autoptr(Query) row = store_query(
		store,
		"SELECT json_group_array(DISTINCT point.id) FROM line_point"
		" CROSS JOIN point ON point.id = line_point.point"
		" CROSS JOIN json_each(commits) AS moved ON moved.key = line_point.component"
		" CROSS JOIN finding INDEXED BY finding_by_commit ON first_bad = moved.value"
		" WHERE line_point.hunt = ? AND status = 'confirmed' AND triage != 'invalid'",
		sql_int(hunt));

	return query_next(row) ? query_json(row, 0) : NULL;
}

bool store_hunt_is_confirming(Store *store, int64_t hunt)
{
	return store_int(store,
			 "SELECT 1 FROM observation JOIN pair ON pair.id = observation.pair"
			 " WHERE observation.hunt = ? AND NOT earlier AND purpose = 'confirm'",
			 sql_int(hunt));
}
