#include "store/pair.h"

#include "store/names.h"

int64_t store_pair_add(Store *store, const NewPair *pair)
{
	return store_int(store,
			 "INSERT INTO pair (hunt, run_a, run_b, b_first, purpose, recipe, seconds)"
			 " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
			 sql_int(pair->hunt), sql_int(pair->run_a), sql_int(pair->run_b),
			 sql_int(pair->b_first), sql_text(purpose_names[pair->purpose]),
			 sql_text(pair->recipe), sql_real(pair->seconds));
}

static void load_counts(Store *store, int64_t id, GStringChunk *names, ObservedRun *run)
{
	GArray *counts = g_array_new(FALSE, FALSE, sizeof(ObservedCount));
	g_autoptr(Query) row = store_query(
		store,
		"SELECT name, count.samples, coalesce(count.weight, count.samples * period)"
		" FROM run JOIN count ON count.run = run.id"
		" JOIN function ON function.id = count.function WHERE run.id = ?",
		sql_int(id));

	while (query_next(row)) {
		ObservedCount count = {g_string_chunk_insert_const(names, query_text(row, 0)),
				       query_real(row, 1), query_real(row, 2)};

		g_array_append_val(counts, count);
	}
	run->n_counts = counts->len;
	run->counts = (void *)g_array_free(counts, FALSE);
}

static void load_calls(Store *store, int64_t id, GStringChunk *names, ObservedRun *run)
{
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(ObservedCall));
	g_autoptr(Query) row = store_query(store,
					   "SELECT outer_.name, inner_.name FROM call"
					   " JOIN function AS outer_ ON outer_.id = caller"
					   " JOIN function AS inner_ ON inner_.id = callee"
					   " WHERE run = ?",
					   sql_int(id));

	while (query_next(row)) {
		ObservedCall call = {g_string_chunk_insert_const(names, query_text(row, 0)),
				     g_string_chunk_insert_const(names, query_text(row, 1))};

		g_array_append_val(calls, call);
	}
	run->n_calls = calls->len;
	run->calls = (void *)g_array_free(calls, FALSE);
}

static void load_values(Store *store, int64_t id, GStringChunk *names, ObservedRun *run)
{
	GArray *values = g_array_new(FALSE, FALSE, sizeof(ObservedValue));
	g_autoptr(Query) row = store_query(
		store,
		"SELECT metric, score, value, higher_is_better, coalesce(user_seconds / repeat, 0)"
		" FROM run JOIN run_value ON run_value.run = run.id WHERE run.id = ?",
		sql_int(id));

	while (query_next(row)) {
		const char *score = query_text(row, 1);
		ObservedValue value = {.metric = metric_find(query_text(row, 0)),
				       .score = *score ? g_string_chunk_insert_const(names, score)
						       : NULL,
				       .value = query_real(row, 2),
				       .higher_is_better = query_int(row, 3)};

		if (value.metric && value.metric->is_duration)
			value.sampled = query_real(row, 4);
		if (value.metric)
			g_array_append_val(values, value);
	}
	run->n_values = values->len;
	run->values = (void *)g_array_free(values, FALSE);
}

static void load_run(Store *store, int64_t id, StoredPair *stored, ObservedRun *run)
{
	g_autoptr(Query) row =
		store_query(store,
			    "SELECT point, payload, outcome, benchmark, board, repeat,"
			    " coalesce(work, 0), is_fixed_in_time"
			    " FROM run WHERE id = ?",
			    sql_int(id));

	if (!query_next(row))
		return;
	run->point = query_int(row, 0);
	run->payload = query_int(row, 1);
	run->outcome = query_word(row, 2, outcome_names);
	stored->benchmark = query_int(row, 3);
	stored->pair.board = query_int(row, 4);
	stored->pair.repeat = query_int(row, 5);
	run->work = query_real(row, 6);
	stored->is_fixed_in_time |= query_int(row, 7);
	load_values(store, id, stored->names, run);
	load_counts(store, id, stored->names, run);
	load_calls(store, id, stored->names, run);
}

StoredPair *store_pair_load(Store *store, int64_t id)
{
	StoredPair *stored = g_new0(StoredPair, 1);
	g_autoptr(Query) row = store_query(
		store, "SELECT run_a, run_b, b_first, purpose, seconds FROM pair WHERE id = ?",
		sql_int(id));

	stored->names = g_string_chunk_new(4096);
	if (!query_next(row))
		return stored;
	stored->pair.id = id;
	stored->seconds = query_real(row, 4);
	stored->pair.b_first = query_int(row, 2);
	stored->pair.purpose = query_word(row, 3, purpose_names);
	load_run(store, query_int(row, 0), stored, &stored->pair.a);
	load_run(store, query_int(row, 1), stored, &stored->pair.b);
	return stored;
}

void stored_pair_free(StoredPair *pair)
{
	if (!pair)
		return;
	g_free((void *)pair->pair.a.counts);
	g_free((void *)pair->pair.a.calls);
	g_free((void *)pair->pair.b.counts);
	g_free((void *)pair->pair.b.calls);
	g_free((void *)pair->pair.a.values);
	g_free((void *)pair->pair.b.values);
	g_string_chunk_free(pair->names);
	g_free(pair);
}

GArray *store_pairs_to_share(Store *store, int64_t hunt, int64_t benchmark, const char *recipe,
			     const json_t *boards)
{
	/* Failed runs are left out: a failure counts only if this hunt sees it too. */
	return store_ints(
		store,
		"WITH known AS (SELECT DISTINCT payload FROM observation"
		"  CROSS JOIN build ON build.id = observation.build"
		"  WHERE hunt = ?1 AND benchmark = ?2)"
		" SELECT id FROM (SELECT pair.id FROM known"
		"  CROSS JOIN run AS a INDEXED BY run_by_payload"
		"   ON a.payload = known.payload AND a.benchmark = ?2"
		"  CROSS JOIN pair ON run_a = a.id CROSS JOIN run AS b ON b.id = run_b"
		"  CROSS JOIN board ON board.id = a.board"
		"  WHERE pair.hunt != ?1 AND recipe = ?3 AND b.payload IN known"
		"  AND a.outcome = 'ok' AND b.outcome = 'ok'"
		"  AND board.name IN (SELECT value FROM json_each(?4))"
		"  ORDER BY pair.id DESC LIMIT 200)"
		" WHERE id NOT IN (SELECT pair FROM observation WHERE hunt = ?1 AND pair NOT NULL)"
		" ORDER BY id",
		sql_int(hunt), sql_int(benchmark), sql_text(recipe), sql_json(boards));
}

/* Equal payloads share their runs, so those of a point are found through its payload. */
#define RUNS_AT_POINT                                                                              \
	" FROM observation CROSS JOIN pair ON pair.id = observation.pair"                          \
	" CROSS JOIN run ON run.id IN (run_a, run_b)"                                              \
	" WHERE observation.hunt = ?1 AND +run.benchmark = ?3 AND +run.payload IN"                 \
	" (SELECT payload FROM build WHERE point = ?2 AND +build.benchmark = ?3)"

char *store_pair_failure(Store *store, int64_t hunt, int64_t point, int64_t benchmark)
{
	return store_text(store,
			  "SELECT detail" RUNS_AT_POINT " AND outcome != 'ok' ORDER BY run.id DESC",
			  sql_int(hunt), sql_int(point), sql_int(benchmark));
}

bool store_pair_ran_well(Store *store, int64_t hunt, int64_t point, int64_t benchmark)
{
	return store_int(store, "SELECT min(outcome = 'ok')" RUNS_AT_POINT, sql_int(hunt),
			 sql_int(point), sql_int(benchmark));
}
