#include "store/run.h"

static int64_t store_function(Store *store, int64_t benchmark, const json_t *count)
{
	SqlValue name = sql_text(json_string_value(json_array_get(count, 0)));
	SqlValue object = sql_text(json_string_value(json_array_get(count, 1)));
	int64_t id = store_int(
		store, "SELECT id FROM function WHERE benchmark = ? AND name = ? AND object = ?",
		sql_int(benchmark), name, object);

	if (id)
		return id;
	return store_int(
		store,
		"INSERT INTO function (benchmark, name, object) VALUES (?, ?, ?) RETURNING id",
		sql_int(benchmark), name, object);
}

static int64_t integer_at(const json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

typedef struct {
	int64_t function, samples, weight;
} Count;

static int compare_functions(const void *a, const void *b)
{
	const Count *one = a, *other = b;

	return (one->function > other->function) - (one->function < other->function);
}

static void add_counts(Store *store, int64_t id, int64_t benchmark, const json_t *run)
{
	const json_t *rows = json_object_get(run, "counts"), *calls = json_object_get(run, "calls");
	uint64_t period = json_get_integer(run, "period");
	size_t length = json_array_size(rows);
	g_autofree Count *counts = g_new(Count, length + 1);

	for (size_t i = 0; i < length; i++) {
		const json_t *row = json_array_get(rows, i);

		counts[i] = (Count){store_function(store, benchmark, row), integer_at(row, 2),
				    integer_at(row, 3)};
	}
	for (size_t i = 0; i < json_array_size(calls); i++) {
		size_t caller = integer_at(json_array_get(calls, i), 0);
		size_t callee = integer_at(json_array_get(calls, i), 1);

		if (caller < length && callee < length)
			store_exec(store, "INSERT OR IGNORE INTO call VALUES (?, ?, ?)",
				   sql_int(id), sql_int(counts[caller].function),
				   sql_int(counts[callee].function));
	}
	/* Rows that arrive in key order fill their pages. */
	qsort(counts, length, sizeof *counts, compare_functions);
	for (size_t i = 0; i < length; i++) {
		bool implied = (uint64_t)counts[i].weight == (uint64_t)counts[i].samples * period;

		if (counts[i].weight > 0)
			store_exec(store, "INSERT INTO count VALUES (?, ?, ?, ?)", sql_int(id),
				   sql_int(counts[i].function), sql_int(counts[i].samples),
				   sql_id(implied ? 0 : counts[i].weight));
	}
}

int64_t store_run_add(Store *store, const RunOrigin *origin, const json_t *run)
{
	int64_t id = store_int(
		store,
		"INSERT INTO run (benchmark, point, payload, board, repeat, outcome, detail, event,"
		" period, samples, weight, unresolved, lost, throttled, instructions, cycles,"
		" seconds, environment, recording, ran_at)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, strftime('%s'))"
		" RETURNING id",
		sql_int(origin->benchmark), sql_int(origin->point), sql_id(origin->payload),
		sql_int(origin->board), sql_int(MAX(origin->repeat, 1)),
		sql_text(json_get_text(run, "outcome")), sql_text(json_get_text(run, "detail")),
		sql_text(json_get_text(run, "event")), sql_id(json_get_integer(run, "period")),
		sql_int(json_get_integer(run, "samples")), sql_int(json_get_integer(run, "weight")),
		sql_int(json_get_integer(run, "unresolved")),
		sql_int(json_get_integer(run, "lost")), sql_int(json_get_integer(run, "throttled")),
		sql_id(json_get_integer(run, "instructions")),
		sql_id(json_get_integer(run, "cycles")), sql_real(json_get_number(run, "seconds")),
		sql_json(json_object_get(run, "environment")),
		sql_text(json_get_text(run, "recording")));

	add_counts(store, id, origin->benchmark, run);
	return id;
}
