#include "store/overview.h"

#include "store/names.h"

static RECORD_DEFINE(OverviewMetric, QUANTITY_FIELDS(OverviewMetric),
		     FIELDS(OverviewMetric, before, after, change.change, change.low, change.high));
static RECORD_DEFINE(OverviewFunction, FIELD_WORD(OverviewFunction, code, code_names),
		     FIELDS(OverviewFunction, name, before, after, change.change, change.low,
			    change.high));
static RECORD_DEFINE(Overview, FIELD_LIST(Overview, metrics, metric_count, OverviewMetric),
		     FIELD_LIST(Overview, hot, hot_count, OverviewFunction),
		     FIELD_LIST(Overview, changed, changed_count, OverviewFunction),
		     FIELD(Overview, changed_in_all));
static RECORD_DEFINE(ValuePair, QUANTITY_FIELDS(ValuePair), FIELDS(ValuePair, before, after));

void store_overview_add(Store *store, int64_t hunt, int64_t benchmark, const Overview *overview)
{
	g_autoptr(json_t) content = record_to_json(RECORD(Overview), overview);

	store_exec(store, "REPLACE INTO overview VALUES (?, ?, ?)", sql_int(hunt),
		   sql_int(benchmark), sql_json(content));
}

Overview *store_overview(Store *store, Arena *arena, int64_t hunt, const char *benchmark)
{
	typedef struct {
		Overview content;
	} Row;
	RECORD_DEFINE(Row, FIELD_RECORD(Row, content, Overview));
	Row *row =
		store_record(store, arena, RECORD(Row),
			     "SELECT content FROM overview CROSS JOIN benchmark ON id = benchmark"
			     " WHERE hunt = ? AND name = ?",
			     sql_int(hunt), sql_text(benchmark));

	return row ? &row->content : NULL;
}

ValuePair *store_value_pairs(Store *store, Arena *arena, int64_t hunt, int64_t benchmark,
			     int64_t before, int64_t after, size_t *count)
{
	/* clang-format off */
	return store_records(store, arena, RECORD(ValuePair), count,
		"WITH sides AS (SELECT pair.id AS pair, run.id = run_b AS is_after,"
		" " VALUE_JUDGED " AS value," QUANTITY_COLUMNS
		" FROM observation CROSS JOIN pair ON pair.id = observation.pair"
		" CROSS JOIN run ON run.id IN (run_a, run_b)"
		" CROSS JOIN run_value ON run_value.run = run.id"
		" WHERE observation.hunt = ?1 AND run.benchmark = ?2 AND outcome = 'ok'"
		" AND payload = iif(run.id = run_b, ?4, ?3))"
		" SELECT [quantity.metric], [quantity.score], [quantity.unit],"
		" [quantity.higher_is_better], [quantity.is_per_work],"
		" max(value) FILTER (WHERE NOT is_after) AS before,"
		" max(value) FILTER (WHERE is_after) AS after FROM sides"
		" GROUP BY [quantity.metric], [quantity.score], pair HAVING count(*) = 2"
		" ORDER BY [quantity.metric], [quantity.score], pair",
		sql_int(hunt), sql_int(benchmark), sql_int(before), sql_int(after));
	/* clang-format on */
}
