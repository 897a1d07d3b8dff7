#include "store/run.h"

#include "store/names.h"

static RECORD_DEFINE_TUPLE(RunCount, FIELDS(RunCount, name, object, samples, weight));
static RECORD_DEFINE_TUPLE(RunCall, FIELDS(RunCall, caller, callee));
static RECORD_DEFINE_TUPLE(RunValue,
			   FIELDS(RunValue, metric, score, unit, value, higher_is_better));
static RECORD_DEFINE_TUPLE(KernelCount, FIELDS(KernelCount, function, seconds));
static RECORD_DEFINE(RunUsage,
		     FIELDS(RunUsage, is_known, user_seconds, kernel_seconds, waiting_seconds,
			    stolen_seconds, page_faults, context_switches));
RECORD_DEFINE(RunSummary, FIELD_WORD(RunSummary, outcome, outcome_names),
	      FIELDS(RunSummary, detail, event, recording, seconds, environment),
	      FIELDS(RunSummary, period, samples, weight, unresolved, lost, throttled, instructions,
		     cycles),
	      FIELD_LIST(RunSummary, counts, function_count, RunCount),
	      FIELD_LIST(RunSummary, calls, call_count, RunCall),
	      FIELDS(RunSummary, work, is_fixed_in_time), FIELD_RECORD(RunSummary, usage, RunUsage),
	      FIELD_LIST(RunSummary, values, value_count, RunValue),
	      FIELD_LIST(RunSummary, kernel_counts, kernel_function_count, KernelCount));

static int64_t store_function(Store *store, int64_t benchmark, const RunCount *count)
{
	SqlValue name = sql_text(count->name);
	SqlValue object = sql_text(count->object);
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

typedef struct {
	int64_t function, samples, weight;
} Count;

static int compare_functions(const void *a, const void *b)
{
	const Count *one = a, *other = b;

	return (one->function > other->function) - (one->function < other->function);
}

static void add_counts(Store *store, int64_t id, int64_t benchmark, const RunSummary *run)
{
	uint64_t period = run->period;
	size_t length = run->function_count;
	g_autofree Count *counts = g_new(Count, length + 1);

	for (size_t i = 0; i < length; i++)
		counts[i] = (Count){store_function(store, benchmark, &run->counts[i]),
				    run->counts[i].samples, run->counts[i].weight};
	for (size_t i = 0; i < run->call_count; i++) {
		RunCall call = run->calls[i];

		if (call.caller < length && call.callee < length)
			store_exec(store, "INSERT OR IGNORE INTO call VALUES (?, ?, ?)",
				   sql_int(id), sql_int(counts[call.caller].function),
				   sql_int(counts[call.callee].function));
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

static void add_values(Store *store, int64_t id, const RunSummary *run)
{
	const RunUsage *usage = &run->usage;

	if (run->work > 0)
		store_exec(store, "UPDATE run SET work = ? WHERE id = ?", sql_real(run->work),
			   sql_int(id));
	if (run->is_fixed_in_time)
		store_exec(store, "UPDATE run SET is_fixed_in_time = 1 WHERE id = ?", sql_int(id));
	if (usage->is_known)
		store_exec(
			store,
			"UPDATE run SET user_seconds = ?, kernel_seconds = ?, waiting_seconds = ?,"
			" stolen_seconds = ?, page_faults = ?, context_switches = ? WHERE id = ?",
			sql_real(usage->user_seconds), sql_real(usage->kernel_seconds),
			sql_real(usage->waiting_seconds), sql_real(usage->stolen_seconds),
			sql_int(usage->page_faults), sql_int(usage->context_switches), sql_int(id));
	for (size_t i = 0; i < run->value_count; i++) {
		const RunValue *value = &run->values[i];

		store_exec(store, "INSERT INTO run_value VALUES (?, ?, coalesce(?, ''), ?, ?, ?)",
			   sql_int(id), sql_text(value->metric), sql_text(value->score),
			   sql_real(value->value), sql_text(value->unit),
			   sql_int(value->higher_is_better));
	}
	for (size_t i = 0; i < run->kernel_function_count; i++)
		store_exec(store, "INSERT OR IGNORE INTO kernel_count VALUES (?, ?, ?)",
			   sql_int(id), sql_text(run->kernel_counts[i].function),
			   sql_real(run->kernel_counts[i].seconds));
}

int64_t store_run_add(Store *store, const RunOrigin *origin, const RunSummary *run)
{
	int64_t id = store_int(
		store,
		"INSERT INTO run (benchmark, point, payload, board, repeat, outcome, detail, event,"
		" period, samples, weight, unresolved, lost, throttled, instructions, cycles,"
		" seconds, environment, recording, ran_at)"
		" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch())"
		" RETURNING id",
		sql_int(origin->benchmark), sql_int(origin->point), sql_id(origin->payload),
		sql_int(origin->board), sql_int(MAX(origin->repeat, 1)),
		sql_text(outcome_names[run->outcome]), sql_text(run->detail), sql_text(run->event),
		sql_id(run->period), sql_int(run->samples), sql_int(run->weight),
		sql_int(run->unresolved), sql_int(run->lost), sql_int(run->throttled),
		sql_id(run->instructions), sql_id(run->cycles), sql_real(run->seconds),
		sql_json(run->environment), sql_text(run->recording));

	add_counts(store, id, origin->benchmark, run);
	add_values(store, id, run);
	return id;
}
