/* The sections on one finding: why it is slower, and the evidence that it is. */
#include "render/figure.h"
#include "render/listing.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "report/plot.h"
#include "report/quantity.h"
#include "sys/text.h"

#include <math.h>

enum { MOST_COSTS = 8, BRIEF_ROWS = 36 };

static void write_heading(Document *document, const char *prefix, const ReportFinding *finding)
{
	g_autofree char *effect = phrase_effect(finding);

	document_heading(document, "%s%s", prefix, effect);
}

static void write_costs(Document *document, const char *heading, const json_t *costs, size_t fewest)
{
	if (json_array_size(costs) < fewest)
		return;

	g_autoptr(Table) table =
		table_new((const char *[]){heading, "Before", "After", "Difference", NULL});
	for (size_t i = 0; i < MIN(json_array_size(costs), MOST_COSTS); i++) {
		const json_t *cost = json_array_get(costs, i);
		double before = json_get_number(cost, "before");
		double after = json_get_number(cost, "after");
		g_autofree char *difference = format_number(fabs(after - before));

		table_start_row(table);
		table_add(table, CELL_SYMBOL, json_get_text(cost, "name"));
		table_take(table, CELL_NUMBER, format_number(before));
		table_take(table, CELL_NUMBER, format_number(after));
		table_take(table, CELL_NUMBER,
			   g_strconcat(after < before   ? "-"
				       : after > before ? "+"
							: "",
				       difference, NULL));
	}
	document->format->table(document, table);
}

static void write_assembly(Document *document, const json_t *annotation, bool is_brief)
{
	const char *note = json_get_text(annotation, "note");

	if (note)
		document->format->paragraph(document, note);
	if (!json_array_size(json_object_get(annotation, "rows")))
		return;
	if (document->format->has_figures) {
		figure_assembly(document->out, annotation);
	} else {
		g_autofree char *listing =
			listing_to_diff(annotation, is_brief ? BRIEF_ROWS : SIZE_MAX);

		document->format->diff(document, listing);
	}
}

/* Where the finding's own code is not the answer, what did change is the best clue. */
static void write_changed(Document *document, const json_t *changed)
{
	g_autofree char *count = format_count(json_get_integer(changed, "count"), "function");
	const json_t *functions = json_object_get(changed, "functions");

	if (!changed)
		return;
	document_take_paragraph(
		document,
		functions ? g_strdup_printf("The instructions of %s differ. In bytes:", count)
			  : g_strdup("No function's instructions differ, so look at data and "
				     "at layout."));
	write_costs(document, "Changed function", functions, 1);
}

static void write_kernel_functions(Document *document, const FindingUsage *usage)
{
	g_autoptr(Table) table =
		table_new((const char *[]){"Kernel function", "Before", "After", NULL});

	for (size_t i = 0; i < usage->kernel_function_count; i++) {
		const KernelChange *function = &usage->kernel_functions[i];

		table_start_row(table);
		table_add(table, CELL_CODE, function->name);
		table_take(table, CELL_NUMBER, format_seconds(function->before));
		table_take(table, CELL_NUMBER, format_seconds(function->after));
	}
	document->format->table(document, table);
}

/* The samples do not explain these, or the finding would be about them. */
static void write_why_value(Document *document, const ReportFinding *finding, bool is_first)
{
	const json_t *changed = json_object_get(finding->why, "changed");
	const FindingUsage *usage = finding->usage;
	bool has_kernel = usage && usage->kernel_function_count;

	if (!changed && !has_kernel && (!usage || is_first))
		return;
	write_heading(document, "Why ", finding);
	if (!is_first)
		document_take_paragraph(document, phrase_usage(finding));
	if (has_kernel)
		write_kernel_functions(document, usage);
	write_changed(document, changed);
}

void layout_why(Document *document, const ReportFinding *finding, bool is_first, bool is_brief)
{
	const json_t *why = finding->why;

	if (report_finding_is_value(finding) && finding->metric != &metric_build_time) {
		write_why_value(document, finding, is_first);
		return;
	}
	if (!json_object_get(why, "annotation") && !json_object_get(why, "functions") &&
	    !json_object_get(why, "changed"))
		return;

	write_heading(document, "Why ", finding);
	if (finding->function && !is_first)
		document_take_paragraph(document, phrase_code(finding));
	document_take_paragraph(document, phrase_growth(finding));
	if (is_brief && !is_first && finding->function)
		return;
	document_take_paragraph(document, phrase_counters(finding));
	write_costs(document, "Function", json_object_get(why, "functions"),
		    finding->function ? 2 : 1);
	document_take_paragraph(document, phrase_caller(finding));
	write_costs(document, "Called by", json_object_get(why, "callers"), 2);
	if (!finding->function || finding->code != SEARCH_CODE_CHANGED)
		write_changed(document, json_object_get(why, "changed"));
	write_assembly(document, json_object_get(why, "annotation"), is_brief);
	if (document->format->has_figures)
		figure_flame_graph(document->out, json_object_get(why, "stacks"));
}

static void write_pairs(Document *document, const ReportFinding *finding)
{
	g_autoptr(Table) table = table_new(
		(const char *[]){"Pair", "Last good", "First bad", "Change", "Board", "For", NULL});
	g_autofree char *unit = phrase_unit(finding);

	for (unsigned i = 0; i < finding->pair_count; i++) {
		const ReportPair *pair = &finding->pairs[i];

		table_start_row(table);
		table_take(table, CELL_NUMBER, g_strdup_printf("%u", i + 1));
		table_take(table, CELL_NUMBER, phrase_cost(finding, pair->before));
		table_take(table, CELL_NUMBER, phrase_cost(finding, pair->after));
		table_take(table, CELL_NUMBER,
			   format_percent(pair->before > 0
						  ? quantity_change(&finding->quantity,
								    pair->before, pair->after)
						  : NAN));
		table_add(table, CELL_TEXT, pair->board);
		table_add(table, CELL_TEXT, pair->is_for_size ? "the size" : "the verdict");
	}
	document_take_paragraph(document,
				g_strdup_printf("The runs behind it, in %s%s:", unit,
						finding->quantity.higher_is_better
							? ", where a change above zero is worse"
							: ""));
	document->format->table(document, table);
}

static char *describe_step(const ReportStep *step)
{
	GString *text = g_string_new(step->reason ? step->reason : "built earlier");

	if (step->failure)
		g_string_append_printf(text, "; %s", step->failure);
	if (step->same_as)
		g_string_append_printf(text, "; same payload as %.*s", REPORT_SHORT_ID,
				       step->same_as);
	if (step->is_last_good || step->is_first_bad)
		g_string_append(text, step->is_last_good ? " <- last good" : " <- first bad");
	return g_string_free(text, FALSE);
}

static void write_steps(Document *document, const ReportFinding *finding,
			const RenderOptions *options)
{
	g_autofree char *unit =
		format_capitalized(report_finding_is_value(finding) ? finding->metric->quantity
								    : finding->metric->unit);
	g_autoptr(Table) table =
		table_new((const char *[]){"Step", "Commit", "Runs", unit, "Change", "Why", NULL});

	for (size_t i = 0; i < finding->step_count; i++) {
		const ReportStep *step = &finding->steps[i];
		const char *component = finding->hunt->component_count > 1 ? step->component : NULL;

		table_start_row(table);
		table_take(table, CELL_NUMBER, g_strdup_printf("%u", step->order));
		table_take(table, CELL_CODE,
			   g_strchomp(g_strdup_printf("%.*s %s", REPORT_SHORT_ID, step->commit.id,
						      component ? component : "")));
		layout_link_commit(table, &step->commit, options);
		table_take(table, CELL_NUMBER, g_strdup_printf("%u", step->runs));
		table_take(table, CELL_NUMBER, phrase_cost(finding, step->cost));
		table_take(table, CELL_NUMBER, format_percent(step->change));
		table_take(table, CELL_PROSE, describe_step(step));
		if (step->failure)
			layout_link_file(table, step->log, options);
	}
	document->format->paragraph(document,
				    "Each commit looked at, oldest first, with its change "
				    "against the good end of the range:");
	document->format->table(document, table);
}

void layout_evidence(Document *document, const ReportFinding *finding, const RenderOptions *options)
{
	bool has_pairs =
		finding->pairs && finding->pair_count && !report_finding_is_failure(finding);

	if (!has_pairs && !finding->step_count)
		return;

	write_heading(document, "Evidence: ", finding);
	if (document->format->has_figures) {
		plot_runs(document->out, finding);
		plot_search_path(document->out, finding);
	} else if (has_pairs) {
		write_pairs(document, finding);
	}
	if (finding->step_count)
		write_steps(document, finding, options);
}
