#include "store/value.h"

enum { KERNEL_FUNCTIONS_NAMED = 8 };

static RECORD_DEFINE(ValueRow, QUANTITY_FIELDS(ValueRow), FIELD(ValueRow, value));

void store_finding_quantity(Store *store, Arena *arena, int64_t finding, Quantity *quantity)
{
	const ValueRow *row = store_record(
		store, arena, RECORD(ValueRow),
		"SELECT" QUANTITY_COLUMNS ", value FROM finding"
		" CROSS JOIN observation ON observation.hunt = finding.hunt"
		" CROSS JOIN pair ON pair.id = observation.pair CROSS JOIN run ON run.id = run_b"
		" CROSS JOIN run_value ON run_value.run = run.id"
		" WHERE finding.id = ? AND +run.benchmark = finding.benchmark"
		" AND run_value.metric = finding.metric"
		" AND run_value.score = coalesce(finding.score, '') LIMIT 1",
		sql_int(finding));

	if (!row)
		return;
	quantity->unit = arena_line(arena, row->quantity.unit);
	quantity->higher_is_better = row->quantity.higher_is_better;
	quantity->is_per_work = row->quantity.is_per_work;
}

ValueRow *store_run_values(Store *store, Arena *arena, int64_t run, size_t *count)
{
	return store_records(store, arena, RECORD(ValueRow), count,
			     "SELECT" QUANTITY_COLUMNS ", " VALUE_JUDGED " AS value FROM run"
			     " CROSS JOIN run_value ON run_value.run = run.id WHERE run.id = ?"
			     " ORDER BY metric, score",
			     sql_int(run));
}

/* Both runs of each pair behind finding ?1, with what their sums are divided by. */
#define WITH_SIDES                                                                                 \
	"WITH side AS (SELECT run.*, run.id = run_b AS is_after,"                                  \
	" 1.0 * iif(work > 0, work, repeat) AS divisor FROM finding_pair"                          \
	" CROSS JOIN pair ON pair.id = finding_pair.pair"                                          \
	" CROSS JOIN run ON run.id IN (run_a, run_b)"                                              \
	" WHERE finding = ?1 AND outcome = 'ok' AND user_seconds NOT NULL)"

RECORD_DEFINE(MeanUsage, FIELDS(MeanUsage, user_seconds, kernel_seconds, waiting_seconds,
				page_faults, context_switches));
RECORD_DEFINE(KernelChange, FIELDS(KernelChange, name, before, after));

/* Only some boards let the kernel be sampled, and the runs of the others count for nothing. */
static KernelChange *kernel_changes(Store *store, Arena *arena, int64_t finding, size_t *count)
{
	return store_records(store, arena, RECORD(KernelChange), count,
			     WITH_SIDES
			     ", seen AS (SELECT * FROM side WHERE board IN (SELECT board FROM side"
			     " CROSS JOIN kernel_count ON kernel_count.run = side.id))"
			     " SELECT function AS name,"
			     " total(kernel_count.seconds / divisor) FILTER (WHERE NOT is_after)"
			     " / (SELECT count(*) FROM seen WHERE NOT is_after) AS [before],"
			     " total(kernel_count.seconds / divisor) FILTER (WHERE is_after)"
			     " / (SELECT count(*) FROM seen WHERE is_after) AS [after]"
			     " FROM seen CROSS JOIN kernel_count ON kernel_count.run = seen.id"
			     " GROUP BY function HAVING [after] > [before]"
			     " ORDER BY [after] - [before] DESC, function LIMIT ?2",
			     sql_int(finding), sql_int(KERNEL_FUNCTIONS_NAMED));
}

FindingUsage *store_finding_usage(Store *store, Arena *arena, int64_t finding)
{
	size_t count;
	const MeanUsage *sides =
		store_records(store, arena, RECORD(MeanUsage), &count,
			      WITH_SIDES " SELECT avg(user_seconds / divisor) AS user_seconds,"
					 " avg(kernel_seconds / divisor) AS kernel_seconds,"
					 " avg(waiting_seconds / divisor) AS waiting_seconds,"
					 " avg(page_faults / divisor) AS page_faults,"
					 " avg(context_switches / divisor) AS context_switches"
					 " FROM side GROUP BY is_after ORDER BY is_after",
			      sql_int(finding));

	if (count != 2)
		return NULL;

	FindingUsage *usage = arena_array(arena, FindingUsage, 0);
	*usage = (FindingUsage){sides[0], sides[1]};
	usage->kernel_functions =
		kernel_changes(store, arena, finding, &usage->kernel_function_count);
	for (size_t i = 0; i < usage->kernel_function_count; i++)
		usage->kernel_functions[i].name =
			arena_line(arena, usage->kernel_functions[i].name);
	return usage;
}
