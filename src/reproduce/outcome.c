#include "reproduce/outcome.h"

#include "report/layout.h"
#include "report/phrase.h"
#include "reproduce/won_back.h"

static void add_rows(Table *table, bool is_fixed, const Report *report)
{
	for (const ReportFinding **each = report->findings; *each; each++) {
		const ReportFinding *finding = *each;
		g_autofree char *place = phrase_place(finding);

		table_start_row(table);
		table_add(table, CELL_TEXT, is_fixed ? "with the fix" : "first bad");
		table_add(table, CELL_TEXT, finding->benchmark->name);
		table_add(table, CELL_CODE, place ? place : "(whole)");
		table_take(table, CELL_NUMBER,
			   report_finding_is_failure(finding) ? g_strdup(kind_names[finding->kind])
							      : phrase_finding_change(finding));
		table_take(table, CELL_NUMBER, g_strdup_printf("%u", finding->pair_count));
		table_add(table, CELL_TEXT,
			  is_fixed && report_is_real(report) ? "remains"
							     : status_names[finding->status]);
		if (!report_is_real(report))
			table_add(table, CELL_PROSE, finding->reason);
	}
}

static void add_rerun(Table *table, bool is_fixed, const Rerun *rerun)
{
	for (guint i = 0; i < rerun->reports->len; i++) {
		const Reports *reports = rerun->reports->pdata[i];

		for (size_t r = 0; r < reports->count; r++)
			add_rows(table, is_fixed, &reports->reports[r]);
	}
}

static const char *const conclusions[] = {
	[VERDICT_CLEAR] = "Not reproduced: the regression is not there on this board.",
	[VERDICT_UNPROVEN] =
		("Inconclusive: these runs neither show the regression nor rule it out. "
		 "Try a quieter board."),
	[VERDICT_REGRESSED] = "Reproduced: the regression is there.",
};

typedef enum { FIX_WORKS, FIX_HELPS, FIX_FAILS, FIX_UNTESTED, FIX_UNSURE } FixOutcome;

static const struct {
	const char *name, *sentence;
} fix_outcomes[] = {
	[FIX_WORKS] = {"works",
		       "The fix works: the regression is there without it, and gone with it."},
	[FIX_HELPS] = {"partial", "The fix works in part."},
	[FIX_FAILS] = {"fails", "The fix does not work: the regression is still there."},
	[FIX_UNTESTED] =
		{"untested",
		 "The fix is untested: the regression did not show here without it either."},
	[FIX_UNSURE] = {"inconclusive",
			("Inconclusive: the regression is there without the fix, and these "
			 "runs cannot tell whether it is with it. Try a quieter board.")},
};

static FixOutcome judge_fix(const Rerun *rerun, const Rerun *fixed, const GArray *won)
{
	if (fixed->verdict == VERDICT_REGRESSED)
		return won_back_any(won) ? FIX_HELPS : FIX_FAILS;
	if (rerun->verdict != VERDICT_REGRESSED)
		return FIX_UNTESTED;
	return fixed->verdict == VERDICT_UNPROVEN ? FIX_UNSURE : FIX_WORKS;
}

static char *conclude_moved(const WonBack *won)
{
	g_autofree char *loss = format_percent(won->without->benchmark_change.change);
	g_autofree char *left = format_percent(won->with->benchmark_change.change);

	return g_strdup_printf("Inconclusive: %s is no longer slower, but %s as a whole only goes "
			       "from %s to %s. The fix may have moved the cost to other functions.",
			       won->without->short_function, won->without->benchmark->name, loss,
			       left);
}

static char *conclude_fix(FixOutcome outcome, const GArray *won)
{
	const WonBack *moved = outcome == FIX_UNSURE ? won_back_elsewhere(won) : NULL;

	if (moved)
		return conclude_moved(moved);

	const WonBack *least = won_back_least(won);
	g_autofree char *amount = least && outcome != FIX_UNSURE ? won_back_phrase(least) : NULL;
	g_autofree char *which =
		won->len > 1 && amount
			? g_strdup_printf("Of its %u regressions, that is the one it helps least.",
					  won->len)
			: NULL;

	return g_strjoin(" ", fix_outcomes[outcome].sentence, amount, which, NULL);
}

static void write_measured(Document *document, const Rerun *rerun, const Rerun *fixed)
{
	static const char *const headings[] = {"Side",  "Benchmark", "Function", "Change",
					       "Pairs", "Status",    NULL};
	g_autoptr(Table) table = table_new(headings);

	add_rerun(table, false, rerun);
	if (fixed)
		add_rerun(table, true, fixed);
	document->format->heading(document, "Measured afresh against last good");
	document->format->table(document, table);
}

static void write_won_back(Document *document, const GArray *all)
{
	g_autoptr(Table) table =
		table_new((const char *[]){"Benchmark", "Function", "Won back", NULL});

	for (guint i = 0; i < all->len; i++) {
		const WonBack *won = &g_array_index(all, WonBack, i);

		table_start_row(table);
		table_add(table, CELL_TEXT, won->without->benchmark->name);
		layout_place(table, won->without);
		table_take(table, CELL_NUMBER, won_back_phrase_share(won));
	}
	if (all->len > 1)
		document->format->table(document, table);
}

/* What is left is the culprit's doing, so the fix gets no report that would blame it. */
static void write_fix(Document *document, const Rerun *rerun, const Rerun *fixed)
{
	g_autoptr(GArray) all = won_back_list(rerun, fixed);
	g_autofree char *conclusion = conclude_fix(judge_fix(rerun, fixed, all), all);
	const WonBack *least = won_back_least(all);

	if (least && least->remains) {
		document->format->paragraph(document, conclusion);
		document->format->paragraph(
			document, "What is left is explained below, from last good to the fix.");
		layout_why(document, least->with, true, true);
	}
	write_measured(document, rerun, fixed);
	write_won_back(document, all);
	document->format->paragraph(document, conclusion);
}

static void write_reproduction(Document *document, const Rerun *rerun, const RenderOptions *options)
{
	for (guint i = 0; i < rerun->reports->len; i++) {
		const Reports *reports = rerun->reports->pdata[i];

		for (size_t r = 0; r < reports->count && report_is_real(&reports->reports[r]); r++)
			layout_report(document, &reports->reports[r], options);
	}
	write_measured(document, rerun, NULL);
	document->format->paragraph(document, conclusions[rerun->verdict]);
}

void rerun_doubt_fix(const Rerun *rerun, Rerun *fixed)
{
	g_autoptr(GArray) all = won_back_list(rerun, fixed);

	if (fixed->verdict == VERDICT_CLEAR && won_back_elsewhere(all))
		fixed->verdict = VERDICT_UNPROVEN;
}

char *rerun_to_text(const Rerun *rerun, const Rerun *fixed, const RenderOptions *options)
{
	Document document = {&document_text, g_string_new(NULL), options->color};

	if (fixed)
		write_fix(&document, rerun, fixed);
	else
		write_reproduction(&document, rerun, options);
	return g_string_free(document.out, FALSE);
}

static json_t *merge_reports(const Rerun *rerun)
{
	static const char *const verdicts[] = {[VERDICT_CLEAR] = "absent",
					       [VERDICT_UNPROVEN] = "inconclusive",
					       [VERDICT_REGRESSED] = "present"};
	json_t *all = reports_to_json(rerun->reports->pdata[0]);

	for (guint i = 1; i < rerun->reports->len; i++) {
		g_autoptr(json_t) more = reports_to_json(rerun->reports->pdata[i]);
		const char *key;
		json_t *list;

		json_object_foreach (more, key, list)
			if (json_is_array(list))
				json_array_extend(json_object_get(all, key), list);
	}
	json_object_set_new(all, "verdict", json_string(verdicts[rerun->verdict]));
	return all;
}

static void add_fix(json_t *document, const Rerun *rerun, const Rerun *fixed)
{
	g_autoptr(GArray) all = won_back_list(rerun, fixed);
	FixOutcome outcome = judge_fix(rerun, fixed, all);
	g_autofree char *conclusion = conclude_fix(outcome, all);
	const WonBack *least = outcome == FIX_UNSURE ? NULL : won_back_least(all);
	json_t *findings = json_array();

	for (guint i = 0; i < all->len; i++)
		json_array_append_new(findings, won_back_to_json(&g_array_index(all, WonBack, i)));
	json_object_set_new(document, "conclusion", json_text(conclusion));
	json_object_set_new(document, "fix",
			    json_pack("{s:s,s:o,s:o}", "outcome", fix_outcomes[outcome].name,
				      "won_back",
				      least ? json_finite(least->share.change) : json_null(),
				      "findings", findings));
	json_object_set_new(document, "without_fix", merge_reports(rerun));
}

json_t *rerun_to_json(const Rerun *rerun, const Rerun *fixed)
{
	json_t *document = merge_reports(fixed ? fixed : rerun);

	if (fixed)
		add_fix(document, rerun, fixed);
	else
		json_object_set_new(document, "conclusion",
				    json_string(conclusions[rerun->verdict]));
	return document;
}
