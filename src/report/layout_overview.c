/* Names stand only in cells of code, where no format takes them for markup. */
#include "report/overview.h"

#include "compare/effect.h"
#include "job/timed.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "report/quantity.h"
#include "sys/text.h"

#include <math.h>

/* For each benchmark. The JSON has the rest. */
enum { MOST_SCORES = 20, MOST_MOVED = 5, MOST_CHANGED = 10, LONGEST_NAME = 70 };

static void start_row(Table *table, const char *benchmark)
{
	table_start_row(table);
	table_add(table, CELL_CODE, benchmark);
}

static void add_change(Table *table, SearchChange change)
{
	table_take(table, CELL_NUMBER, format_percent(change.change));
	if (!(change.low < change.high))
		table_add(table, CELL_TEXT, NULL);
	else if (log1p(change.high) - log1p(change.low) >= WIDEST_MARGIN)
		table_add(table, CELL_TEXT, "too few runs");
	else
		table_take(table, CELL_TEXT, format_interval(change.low, change.high));
}

static void add_rest(Table *table, const char *benchmark, size_t count, const char *what)
{
	start_row(table, benchmark);
	table_take(table, CELL_TEXT, g_strdup_printf("and %zu more%s", count, what));
}

static char *format_cost(const Quantity *quantity, double cost)
{
	const Metric *metric = metric_find(quantity->metric);
	g_autofree char *number = format_number(cost);

	if (metric && metric->source != METRIC_FROM_RUN)
		return g_strjoin(" ", number, metric->unit, NULL);
	return quantity_format(quantity, cost);
}

/* A score's unit comes from its benchmark. */
static void add_metric(Table *table, const char *benchmark, const OverviewMetric *row)
{
	CellKind kind = row->quantity.unit ? CELL_CODE : CELL_NUMBER;
	g_autofree char *name =
		g_strconcat(quantity_key(&row->quantity), quantity_basis(&row->quantity), NULL);

	start_row(table, benchmark);
	table_take(table, CELL_CODE, text_clean_line(name, LONGEST_NAME));
	table_take(table, kind, format_cost(&row->quantity, row->before));
	table_take(table, kind, format_cost(&row->quantity, row->after));
	add_change(table, row->change);
}

static int compare_changes(const void *one, const void *other)
{
	double first = fabs(log1p((*(const OverviewMetric *const *)one)->change.change));
	double second = fabs(log1p((*(const OverviewMetric *const *)other)->change.change));

	return (first < second) - (first > second);
}

static void add_metrics(Table *table, const ReportBenchmark *benchmark)
{
	const Overview *overview = benchmark->overview;
	g_autoptr(GPtrArray) scores = g_ptr_array_new();

	for (size_t i = 0; i < overview->metric_count; i++) {
		if (overview->metrics[i].quantity.score)
			g_ptr_array_add(scores, &overview->metrics[i]);
		else
			add_metric(table, benchmark->name, &overview->metrics[i]);
	}
	g_ptr_array_sort(scores, compare_changes);
	for (unsigned i = 0; i < MIN(scores->len, MOST_SCORES); i++)
		add_metric(table, benchmark->name, scores->pdata[i]);
	if (scores->len > MOST_SCORES)
		add_rest(table, benchmark->name, scores->len - MOST_SCORES, " scores");
}

/* A mean of one benchmark would repeat its row. */
static void add_geomeans(Table *table, const ReportHunt *hunt, size_t identical)
{
	for (const Metric *const *metric = metrics; *metric; metric++) {
		Geomean geomean = overview_geomean(&hunt, 1, *metric);

		if (geomean.count < 2 || geomean.count <= identical || geomean.left_out)
			continue;
		table_start_row(table);
		table_add(table, CELL_TEXT, "(geomean)");
		table_add(table, CELL_CODE, (*metric)->name);
		table_add(table, CELL_NUMBER, NULL);
		table_add(table, CELL_NUMBER, NULL);
		add_change(table, geomean.change);
	}
}

static void add_moved(Table *table, const ReportBenchmark *benchmark)
{
	const Overview *overview = benchmark->overview;

	for (size_t i = 0, shown = 0; i < overview->hot_count && shown < MOST_MOVED; i++) {
		const OverviewFunction *function = &overview->hot[i];

		if (function->change.low <= 0 && function->change.high >= 0)
			continue;
		shown++;
		start_row(table, benchmark->name);
		table_add(table, CELL_SYMBOL, function->name);
		table_take(table, CELL_NUMBER, format_number(function->before));
		table_take(table, CELL_NUMBER, format_number(function->after));
		if (function->before > 0 && function->after > 0) {
			add_change(table, function->change);
		} else {
			table_add(table, CELL_NUMBER, function->after > 0 ? "new" : "gone");
			table_add(table, CELL_TEXT, NULL);
		}
		table_add(table, CELL_TEXT, code_names[function->code]);
	}
}

static void add_changed(Table *table, const ReportBenchmark *benchmark)
{
	const Overview *overview = benchmark->overview;
	size_t shown = MIN(overview->changed_count, MOST_CHANGED);

	for (size_t i = 0; i < shown; i++) {
		const OverviewFunction *function = &overview->changed[i];

		start_row(table, benchmark->name);
		table_add(table, CELL_SYMBOL, function->name);
		table_take(table, CELL_NUMBER,
			   function->before > 0 ? format_number(function->before)
						: g_strdup("new"));
		table_take(table, CELL_NUMBER,
			   function->after > 0 ? format_number(function->after) : g_strdup("gone"));
	}
	if (overview->changed_in_all > shown)
		add_rest(table, benchmark->name, overview->changed_in_all - shown, "");
}

static void write_hunt(Document *document, const ReportHunt *hunt)
{
	g_autoptr(Table) rows = table_new((const char *[]){"Benchmark", "Metric", "Before", "After",
							   "Change", "95% interval", NULL});
	g_autoptr(Table) moved =
		table_new((const char *[]){"Benchmark", "Function", "Before", "After", "Change",
					   "95% interval", "Code", NULL});
	g_autoptr(Table) changed = table_new(
		(const char *[]){"Benchmark", "Function", "Bytes before", "Bytes after", NULL});
	size_t identical = 0;

	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const ReportBenchmark *benchmark = &hunt->benchmarks[i];

		if (!benchmark->overview)
			continue;
		identical += benchmark->ends.identical;
		add_metrics(rows, benchmark);
		add_moved(moved, benchmark);
		add_changed(changed, benchmark);
	}
	add_geomeans(rows, hunt, identical);
	document_section(document, rows, "Benchmarks: %s", hunt->job);
	document_section(document, moved, "Functions that moved most: %s", hunt->job);
	document_section(document, changed, "Functions whose code changed: %s", hunt->job);
}

char *phrase_geomean(const Reports *reports)
{
	if (!reports->whole || !reports->whole->compares_ends)
		return NULL;

	Geomean geomean = overview_geomean(reports->hunts, reports->hunt_count, NULL);
	g_autofree char *count = format_count(geomean.count, "benchmark");
	g_autofree char *change = phrase_change(geomean.change);
	size_t identical = 0;

	if (!geomean.count)
		return NULL;
	for (size_t h = 0; h < reports->hunt_count; h++)
		for (size_t i = 0; i < reports->hunts[h]->benchmark_count; i++)
			identical += reports->hunts[h]->benchmarks[i].ends.identical &&
				     !is_timed_build(reports->hunts[h]->benchmarks[i].name);
	if (identical == geomean.count && !geomean.left_out)
		return g_strdup("Every benchmark has the same code and data on both sides.");

	GString *text = g_string_new(NULL);
	g_string_printf(text, "Geometric mean of %s: %s; above zero is worse.", count, change);
	if (identical)
		g_string_append_printf(text, " %zu of them stayed the same, and cost no run.",
				       identical);
	if (geomean.left_out)
		g_string_append_printf(text, " It leaves out %zu that could not be compared.",
				       geomean.left_out);
	return g_string_free(text, FALSE);
}

void layout_overview(Document *document, const Reports *reports)
{
	for (size_t i = 0; i < reports->hunt_count && reports->whole; i++)
		write_hunt(document, reports->hunts[i]);
}

bool overview_shows_gain(const ReportFinding *finding)
{
	return finding->status == SEARCH_IMPROVED &&
	       (finding->hunt->compares_ends || finding->hunt->names_gains);
}

static void add_gain(Table *table, const Report *report, const ReportFinding *finding,
		     bool with_job)
{
	g_autofree char *subject = text_clean_line(report->commit.subject, LONGEST_NAME);
	g_autofree char *benchmark =
		g_strconcat(with_job ? finding->hunt->job : "", with_job ? ": " : "",
			    finding->benchmark->name, NULL);

	start_row(table, benchmark);
	layout_place(table, finding);
	add_change(table, finding->change);
	if (report_names_commit(report))
		table_take(table, CELL_CODE,
			   g_strdup_printf("%.*s %s", REPORT_SHORT_ID, report->commit.id, subject));
	else if (finding->hunt->names_gains)
		table_take(table, CELL_CODE,
			   g_strdup_printf("%.*s..%.*s (not one commit)", REPORT_SHORT_ID,
					   finding->last_good.id, REPORT_SHORT_ID,
					   report->commit.id));
}

void layout_gains(Document *document, const Reports *reports)
{
	g_autoptr(Table) table =
		table_new((const char *[]){"Benchmark", "Function", "Change", "95% interval",
					   *reports->gain_hunts ? "Commit" : NULL, NULL});

	for (size_t i = 0; i < reports->count; i++)
		for (const ReportFinding **each = reports->reports[i].findings; *each; each++)
			if (overview_shows_gain(*each))
				add_gain(table, &reports->reports[i], *each,
					 reports->hunt_count > 1);
	document_section(document, table, "Gains");
	if (*reports->gain_hunts && table_is_empty(table)) {
		document->format->heading(document, "Gains");
		document->format->paragraph(document,
					    "No commit was proved to make anything faster.");
	}
}
