#include "store/hunt.h"

#include "store/catalog.h"
#include "store/names.h"

#include <math.h>

static RECORD_DEFINE(HuntRow, FIELD_WORD(HuntRow, state, hunt_state_names),
		     FIELDS(HuntRow, id, job, config, kind, good, bad),
		     FIELDS(HuntRow, attached, fresh, patience, faults, retry_at, mails,
			    is_requested));
static RECORD_DEFINE(HuntBenchmark, FIELDS(HuntBenchmark, id, name));
static RECORD_DEFINE_TUPLE(HuntClaim,
			   FIELDS(HuntClaim, benchmark, function, status, metric, score));
static RECORD_DEFINE(HuntBoardNoise, FIELDS(HuntBoardNoise, board, common, own, runs));
static RECORD_DEFINE(HuntSettings,
		     FIELDS(HuntSettings, hints, build_cost, older_builds, doubts_failures, orders),
		     FIELDS(HuntSettings, began_at, inputs_changed, builds_vary, audit_timed_out,
			    audit_rounds),
		     FIELD_LIST(HuntSettings, claims, claim_count, HuntClaim),
		     FIELD_LIST(HuntSettings, boards, board_count, HuntBoardNoise));

#define SELECT_HUNT                                                                                \
	"SELECT id, job, config, kind, state, good, bad, attached, fresh, patience, faults,"       \
	" retry_at, mails, is_requested FROM hunt CROSS JOIN hunt_kind ON name = kind"

static HuntRow read_hunt(Query *row)
{
	g_autoptr(Arena) arena = arena_new();
	HuntRow hunt;

	query_record(row, arena, RECORD(HuntRow), &hunt);
	hunt.kind = g_intern_string(hunt.kind);
	return hunt;
}

HuntRow store_hunt(Store *store, int64_t id)
{
	g_autoptr(Query) row = store_query(store, SELECT_HUNT " WHERE id = ?", sql_int(id));

	return query_next(row) ? read_hunt(row) : (HuntRow){0};
}

GArray *store_hunts(Store *store, HuntState state)
{
	GArray *hunts = g_array_new(FALSE, FALSE, sizeof(HuntRow));
	g_autoptr(Query) row = store_query(
		store, SELECT_HUNT " WHERE state = ? ORDER BY attached DESC, priority DESC, id",
		sql_text(hunt_state_names[state]));

	while (query_next(row)) {
		HuntRow hunt = read_hunt(row);

		g_array_append_val(hunts, hunt);
	}
	return hunts;
}

GArray *store_open_hunts(Store *store, int64_t job)
{
	return store_ints(store,
			  "SELECT id FROM hunt WHERE state IN ('running', 'blocked') AND +job = ?",
			  sql_int(job));
}

int64_t store_hunt_add(Store *store, const HuntRow *hunt, const char *const *benchmarks)
{
	int64_t id = store_int(store,
			       "INSERT INTO hunt (job, config, kind, good, bad, attached, fresh,"
			       " patience, settings, started_at)"
			       " VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}', unixepoch()) RETURNING id",
			       sql_int(hunt->job), sql_int(hunt->config), sql_text(hunt->kind),
			       sql_int(hunt->good), sql_int(hunt->bad), sql_int(hunt->attached),
			       sql_int(hunt->fresh), sql_real(hunt->patience));

	for (size_t i = 0; benchmarks[i]; i++) {
		int64_t benchmark = store_benchmark(store, hunt->job, benchmarks[i]);

		store_exec(
			store,
			"INSERT INTO hunt_benchmark (hunt, position, benchmark) VALUES (?, ?, ?)",
			sql_int(id), sql_int((int64_t)i), sql_int(benchmark));
	}
	return id;
}

int64_t store_hunt_find(Store *store, const HuntRow *hunt, const char *const *benchmarks,
			const HuntSettings *settings)
{
	g_autoptr(json_t) names = json_from_strv(benchmarks);
	g_autoptr(json_t) claims =
		records_to_json(RECORD(HuntClaim), settings->claims, settings->claim_count);

	return store_int(
		store,
		"SELECT id FROM hunt INDEXED BY hunt_by_range"
		" WHERE good = ?1 AND bad = ?2 AND config = ?3 AND kind = ?4 AND fresh >= ?5"
		" AND (state IN ('running', 'blocked', 'concluded') OR state = 'done' AND NOT ?5)"
		" AND coalesce(json_extract(settings, '$.claims'), '[]') = json(?7)"
		" AND json(?6) = (SELECT json_group_array(name) FROM (SELECT name"
		"  FROM hunt_benchmark JOIN benchmark ON benchmark.id = hunt_benchmark.benchmark"
		"  WHERE hunt = hunt.id ORDER BY position))"
		" ORDER BY id DESC LIMIT 1",
		sql_int(hunt->good), sql_int(hunt->bad), sql_int(hunt->config),
		sql_text(hunt->kind), sql_int(hunt->fresh), sql_json(names), sql_json(claims));
}

void store_hunt_resume(Store *store, const HuntRow *asked)
{
	if (store_hunt_enter(store, asked->id, HUNT_RUNNING, NULL))
		store_exec(store,
			   "UPDATE hunt SET attached = attached AND ?, patience = ?, faults = 0,"
			   " retry_at = 0 WHERE id = ?",
			   sql_int(asked->attached), sql_real(asked->patience), sql_int(asked->id));
}

bool store_hunt_enter(Store *store, int64_t hunt, HuntState state, const char *problem)
{
	HuntRow old = store_hunt(store, hunt);
	bool was_open = old.state == HUNT_RUNNING || old.state == HUNT_BLOCKED;
	bool is_open = state == HUNT_RUNNING || state == HUNT_BLOCKED;

	if (!old.id || (state == HUNT_DONE ? old.state != HUNT_CONCLUDED : !was_open))
		return false;
	if (state != HUNT_RUNNING)
		store_exec(store,
			   "UPDATE hunt SET builds_left = 0, runs_left = 0, seconds_left = NULL"
			   " WHERE id = ?",
			   sql_int(hunt));
	return store_exec(store,
			  "UPDATE hunt SET state = ?, problem = ?,"
			  " ended_at = iif(?, NULL, coalesce(ended_at, unixepoch())) WHERE id = ?",
			  sql_text(hunt_state_names[state]), sql_text(problem), sql_int(is_open),
			  sql_int(hunt));
}

bool store_hunt_mails_authors(Store *store, int64_t hunt)
{
	return store_int(
		store, "SELECT mails_authors FROM hunt JOIN hunt_kind ON name = kind WHERE id = ?",
		sql_int(hunt));
}

void store_hunt_set_config(Store *store, int64_t hunt, int64_t config)
{
	store_exec(store, "UPDATE hunt SET config = ? WHERE id = ?", sql_int(config),
		   sql_int(hunt));
}

void store_hunt_make_fresh(Store *store, int64_t hunt)
{
	store_exec(store, "UPDATE hunt SET fresh = 1 WHERE id = ?", sql_int(hunt));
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
		   " = (? + extra_builds, ? + extra_runs, ?, ?, ?) WHERE id = ?",
		   sql_int(progress->builds), sql_int(progress->runs),
		   sql_int(progress->builds_left), sql_int(progress->runs_left),
		   sql_real(seconds_left), sql_int(hunt));
}

void store_hunt_warn(Store *store, int64_t hunt, const char *text)
{
	store_exec(store, "INSERT OR IGNORE INTO hunt_warning VALUES (?, ?)", sql_int(hunt),
		   sql_text(text));
}

HuntSettings store_hunt_settings(Store *store, Arena *arena, int64_t hunt)
{
	typedef struct {
		HuntSettings settings;
	} Row;
	RECORD_DEFINE(Row, FIELD_RECORD(Row, settings, HuntSettings));
	const Row *row = store_record(store, arena, RECORD(Row),
				      "SELECT settings FROM hunt WHERE id = ?", sql_int(hunt));

	return row ? row->settings : (HuntSettings){.build_cost = NAN};
}

void store_hunt_set_settings(Store *store, int64_t hunt, const HuntSettings *settings)
{
	g_autoptr(json_t) json = record_to_json(RECORD(HuntSettings), settings);

	store_exec(store, "UPDATE hunt SET settings = ? WHERE id = ?", sql_json(json),
		   sql_int(hunt));
}

const HuntBenchmark *store_hunt_benchmarks(Store *store, Arena *arena, int64_t hunt, size_t *count)
{
	return store_records(store, arena, RECORD(HuntBenchmark), count,
			     "SELECT id, name FROM hunt_benchmark"
			     " JOIN benchmark ON id = hunt_benchmark.benchmark"
			     " WHERE hunt = ? ORDER BY position",
			     sql_int(hunt));
}

bool store_hunt_has_benchmarks(Store *store, int64_t hunt)
{
	return store_int(store, "SELECT 1 FROM hunt_benchmark WHERE hunt = ?", sql_int(hunt));
}

void store_hunt_drop_benchmark(Store *store, int64_t hunt, int64_t benchmark, const char *cause)
{
	store_exec(store, "REPLACE INTO left_out VALUES (?, ?, ?)", sql_int(hunt),
		   sql_int(benchmark), sql_text(cause));
	store_exec(store, "DELETE FROM hunt_benchmark WHERE hunt = ? AND benchmark = ?",
		   sql_int(hunt), sql_int(benchmark));
}

void store_hunt_summarize(Store *store, int64_t hunt, int64_t benchmark,
			  const SearchSummary *summary)
{
	store_exec(store,
		   "UPDATE hunt_benchmark SET (identical, pairs, change, low, high, resolution,"
		   " function_resolution, too_noisy, runs_needed, failed_runs,"
		   " is_fixed_in_time, noisy_metric, noisy_score)"
		   " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE hunt = ? AND benchmark = ?",
		   sql_int(summary->identical), sql_int(summary->pairs),
		   sql_real(summary->change.change), sql_real(summary->change.low),
		   sql_real(summary->change.high), sql_real(summary->resolution),
		   sql_real(summary->function_resolution), sql_int(summary->too_noisy),
		   sql_int(summary->runs_needed), sql_int(summary->failed_runs),
		   sql_int(summary->is_fixed_in_time),
		   sql_text(summary->unresolved ? summary->unresolved->name : NULL),
		   sql_text(summary->unresolved_score), sql_int(hunt), sql_int(benchmark));
}

json_t *store_hunt_known_culprits(Store *store, int64_t hunt)
{
	return store_json(
		store,
		"SELECT json_group_array(DISTINCT point.id) FROM line_point"
		" CROSS JOIN point ON point.id = line_point.point"
		" CROSS JOIN json_each(commits) AS moved ON moved.key = line_point.component"
		" CROSS JOIN finding INDEXED BY finding_by_commit ON first_bad = moved.value"
		" WHERE line_point.hunt = ? AND status = 'confirmed' AND triage != 'invalid'",
		sql_int(hunt));
}

bool store_hunt_is_confirming(Store *store, int64_t hunt)
{
	return store_int(store,
			 "SELECT 1 FROM observation JOIN pair ON pair.id = observation.pair"
			 " WHERE observation.hunt = ? AND NOT earlier AND purpose = 'confirm'",
			 sql_int(hunt));
}
