#include "report/layout.h"

#include "report/address.h"
#include "report/cause.h"
#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

enum { MOST_EXPLAINED = 3, MOST_OF_GROUP = 3 }; /* in a brief report */
enum { MOST_CANDIDATES = 20, LONGEST_SUBJECT = 200 };

static bool is_brief(const Document *document, const RenderOptions *options)
{
	return !options->evidence && !document->format->has_figures;
}

static char *commit_line(const ReportCommit *commit)
{
	g_autofree char *subject =
		text_clean_line(commit->subject ? commit->subject : "", LONGEST_SUBJECT);

	return g_strdup_printf("%.*s %s", REPORT_SHORT_ID, commit->id, subject);
}

static void add_commit(Table *table, const char *label, const ReportCommit *commit,
		       const RenderOptions *options)
{
	table_take_fact(table, label, CELL_PROSE, commit_line(commit));
	layout_link_commit(table, commit, options);
}

static void append_group(GString *text, const ReportFinding *finding, size_t most)
{
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);
	size_t count = finding->group ? g_strv_length((char **)finding->group) : 0;

	short_names_add(names, finding->function);
	for (size_t i = 0; i < count; i++)
		short_names_add(names, finding->group[i]);
	for (size_t i = 0; i < MIN(count, most); i++)
		g_string_append_printf(text, "%s%s",
				       i ? ", "
					 : ". Cost moved or a name changed, so it is counted with ",
				       short_names_get(names, finding->group[i]));
	if (count > most)
		g_string_append_printf(text, " and %zu more", count - most);
}

static char *describe_function(const ReportFinding *finding, bool is_brief)
{
	GString *text = g_string_new(NULL);
	const char *benchmark = finding->benchmark->name;
	g_autofree char *place = phrase_place(finding);

	if (place)
		g_string_printf(text, "%s%s, in benchmark %s", finding->function ? "" : "The ",
				place, benchmark);
	else
		g_string_printf(text, "Benchmark %s", benchmark);
	g_string_append_printf(text, " of job %s", finding->hunt->job);
	if (!place && !report_finding_is_failure(finding)) {
		g_autofree char *spread = phrase_spread(finding);

		g_string_append(text, ", as a whole");
		if (spread)
			g_string_append_printf(text, ". %s", spread);
	}
	append_group(text, finding, is_brief ? MOST_OF_GROUP : SIZE_MAX);
	return g_string_free(text, FALSE);
}

/* With who did it, if that holds for all. */
static char *describe_triage(const Report *report)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *states = phrase_triage(report);
	g_autofree char *decision = phrase_decision(first);

	for (size_t i = 1; i < report->finding_count; i++) {
		g_autofree char *other = phrase_decision(report->findings[i]);

		if (g_strcmp0(other, decision) != 0)
			return g_steal_pointer(&states);
	}
	return g_steal_pointer(&decision);
}

/* What has become of the culprit since. */
static void add_fate(Table *facts, const ReportFinding *finding, const RenderOptions *options)
{
	const RecoveryStep *gain = finding->recovery;

	if (finding->fixed_by.id) {
		add_commit(facts, finding->is_reverted ? "Reverted by" : "Fixed by",
			   &finding->fixed_by, options);
	} else if (gain) {
		g_autofree char *label = gain->won_back < 1 ? g_strdup_printf("%.0f%% won back by",
									      100 * gain->won_back)
							    : g_strdup("Fixed by");

		if (gain->sha)
			add_commit(facts, label, &(ReportCommit){gain->sha, gain->subject},
				   options);
		else
			table_take_fact(
				facts, label, CELL_PROSE,
				g_strdup_printf("A commit of %.*s..%.*s that was not singled out",
						REPORT_SHORT_ID, gain->from, REPORT_SHORT_ID,
						gain->to));
	}
	if (finding->same_as)
		add_commit(facts, "A copy of", &(ReportCommit){finding->same_as}, options);
	if (finding->is_dropped)
		table_add_fact(facts, "Dropped", CELL_PROSE,
			       "A force-push took it out of the branch.");
}

static void add_ways_on(Table *facts, const Report *report, const RenderOptions *options)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *page = address_of_page(first->hunt, report->commit.id);

	if (report_is_real(report) && first->hunt->is_triaged) {
		table_take_fact(facts, "Reproduce", CELL_COMMAND,
				address_reproduce(first, options));
		table_add_fact(facts, "", CELL_PROSE, address_reproduce_note(first, options));
	}
	if (page && !options->root) {
		table_add_fact(facts, "Dashboard", CELL_CODE, page);
		table_link(facts, page);
	}
}

static char *list_jobs(const Report *report, MatrixStanding standing)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < report->matrix_count; i++) {
		const ReportMatrixJob *job = &report->matrix[i];

		if (job->standing != standing)
			continue;
		g_string_append_printf(text, "%s%s", text->len ? ", " : "", job->job);
		if (job->reason)
			g_string_append_printf(text, " (%s)", job->reason);
	}
	return g_string_free(text, text->len == 0);
}

static void write_first_screen(Document *document, const Report *report,
			       const RenderOptions *options)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *verdict = phrase_verdict(report);
	g_autoptr(Table) facts = table_new(NULL);

	document->format->title(document, report_status_name(report->status), verdict);
	if (options->note)
		document->format->paragraph(document, options->note);

	if (report->status == SEARCH_CONFIRMED) {
		add_commit(facts, "Commit", &report->commit, options);
	} else {
		add_commit(facts, "From", &first->last_good, options);
		add_commit(facts, "To", &report->commit, options);
	}
	if (report->author_name)
		table_take_fact(facts, "Author", CELL_PROSE,
				g_strdup_printf("%s <%s>", report->author_name,
						report->author_email ? report->author_email : ""));
	add_fate(facts, first, options);
	table_take_fact(facts, "Where", CELL_PROSE,
			describe_function(first, is_brief(document, options)));
	table_take_fact(facts, "Affects", CELL_PROSE, list_jobs(report, MATRIX_AFFECTED));
	table_take_fact(facts, "Not affected", CELL_PROSE, list_jobs(report, MATRIX_UNAFFECTED));
	table_take_fact(facts, "Not judged", CELL_PROSE, list_jobs(report, MATRIX_UNJUDGED));
	table_take_fact(facts, "How much", CELL_PROSE, phrase_amount(first));
	table_take_fact(facts, "The time", CELL_PROSE, phrase_usage(first));
	table_add_fact(facts, "Failure", CELL_PROSE, first->detail);
	table_take_fact(facts, "How sure", CELL_PROSE, phrase_certainty(first));
	table_take_fact(facts, "Flaky", CELL_PROSE, verdict_flakiness(first->benchmark));
	table_take_fact(facts, "The code", CELL_PROSE, phrase_code(first));
	table_take_fact(facts, "The cause", CELL_PROSE, cause_summary(first));
	table_take_fact(facts, "Triage", CELL_PROSE, describe_triage(report));
	add_ways_on(facts, report, options);
	document->format->table(document, facts);
}

static void add_affected(Table *table, const ReportFinding *finding, bool with_job)
{
	g_autofree char *fix = phrase_fix(finding);
	const char *triage =
		!fix && g_strcmp0(finding->triage, "open") != 0 ? finding->triage : NULL;
	const char *state = fix ? fix : triage;

	table_start_row(table);
	if (with_job)
		table_add(table, CELL_TEXT, finding->hunt->job);
	table_add(table, CELL_TEXT, finding->benchmark->name);
	layout_place(table, finding);
	if (report_finding_is_failure(finding)) {
		table_add(table, CELL_NUMBER, "-");
		table_add(table, CELL_NUMBER, "-");
		table_add(table, CELL_NUMBER, report_kind_name(finding->kind));
		table_add(table, CELL_NUMBER, "-");
	} else {
		table_take(table, CELL_NUMBER, phrase_cost(finding, finding->before));
		table_take(table, CELL_NUMBER, phrase_cost(finding, finding->after));
		table_take(table, CELL_NUMBER, phrase_finding_change(finding));
		table_take(table, CELL_NUMBER, format_percent(finding->benchmark_change.change));
	}
	table_take(table, CELL_TEXT,
		   g_strconcat(report_code_name(finding->code),
			       report_finding_is_hidden(finding) ? ", hidden" : "",
			       state ? ", " : "", state, NULL));
}

static void write_affected(Document *document, const Report *report)
{
	static const char *const headings[] = {"Job",    "Benchmark", "Function", "Before", "After",
					       "Change", "Overall",   "Code",     NULL};
	bool with_job = report->hunt_count > 1;

	if (report->finding_count < 2)
		return;

	g_autoptr(Table) table = table_new(with_job ? headings : headings + 1);
	bool has_rising_score = false;

	for (size_t i = 0; i < report->finding_count; i++) {
		add_affected(table, report->findings[i], with_job);
		has_rising_score |= report->findings[i]->quantity.higher_is_better;
	}
	document->format->heading(document, "Everything affected");
	document->format->table(document, table);
	if (has_rising_score)
		document->format->paragraph(document, "A change above zero is worse: a score that "
						      "should be high and halves is +100%.");
}

static void write_candidates(Document *document, const ReportFinding *finding,
			     const RenderOptions *options)
{
	size_t count = finding->candidate_count, shown = MIN(count, MOST_CANDIDATES);

	if (finding->status == SEARCH_CONFIRMED || finding->hunt->has_claims || !count)
		return;

	g_autoptr(Table) table = table_new(NULL);
	for (size_t i = 0; i < shown; i++) {
		const ReportCommit *commit = &finding->candidates[i];

		table_start_row(table);
		table_take(table, CELL_CODE, g_strndup(commit->id, REPORT_SHORT_ID));
		layout_link_commit(table, commit, options);
		table_add(table, CELL_PROSE, commit->subject);
	}
	document->format->heading(document, "Candidates, none of them blamed");
	document->format->table(document, table);
	if (shown < count) {
		g_autofree char *rest = g_strdup_printf("And %zu more.", count - shown);

		document->format->paragraph(document, rest);
	}
}

static void write_whole_names(Document *document, const Report *report)
{
	g_autoptr(Table) table = table_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < report->finding_count; i++) {
		const char *whole = report->findings[i]->function;
		g_autofree char *shown = phrase_function(report->findings[i]);

		if (g_strcmp0(shown, whole) == 0 || !g_hash_table_add(seen, (char *)whole))
			continue;
		table_start_row(table);
		table_add(table, CELL_CODE, whole);
	}
	if (!table->rows->len)
		return;
	if (!document->format->has_figures)
		document->format->heading(document, "Whole names");
	layout_fold(document, "Whole names");
	document->format->table(document, table);
	layout_fold_end(document);
}

void layout_report_summary(Document *document, const Report *report, const RenderOptions *options)
{
	write_first_screen(document, report, options);
	write_affected(document, report);
	if (!is_brief(document, options))
		write_whole_names(document, report);
	write_candidates(document, report->findings[0], options);
}

static void write_briefly(Document *document, const Report *report, const RenderOptions *options)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *shown = phrase_function(first);
	const json_t *rows = json_object_get(json_object_get(first->why, "annotation"), "rows");

	for (size_t i = 0; i < MIN(report->finding_count, MOST_EXPLAINED); i++)
		layout_why(document, report->findings[i], i == 0, true);
	if (report->finding_count > 1 || rows || g_strcmp0(shown, first->function) != 0)
		document->format->paragraph(
			document, options->state ? "`bisect show --evidence` has every function, "
						   "with its whole name and listing, and each run."
						 : "The report's page has every function, with its "
						   "whole name and listing, and each run.");
}

static void write_in_full(Document *document, const Report *report, const RenderOptions *options)
{
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];
		g_autofree char *effect = phrase_effect(finding);
		g_autofree char *summary = g_strdup_printf("%s, of %s", effect, finding->hunt->job);

		if (i == 1 && document->format->has_figures)
			document->format->heading(document, "The other findings");
		if (i > 0)
			layout_fold(document, report->hunt_count > 1 ? summary : effect);
		layout_why(document, finding, i == 0, false);
		layout_evidence(document, finding, options);
		if (i > 0)
			layout_fold_end(document);
	}
}

void layout_report_details(Document *document, const Report *report, const RenderOptions *options)
{
	layout_cause(document, report, options);
	if (is_brief(document, options))
		write_briefly(document, report, options);
	else
		write_in_full(document, report, options);
	for (size_t i = 0; i < report->hunt_count; i++)
		layout_configuration(document, report, report->hunts[i], options);
	if (report->commit_text && !options->no_commit) {
		document->format->heading(document, "The commit");
		document->format->diff(document, report->commit_text);
	}
}

void layout_report(Document *document, const Report *report, const RenderOptions *options)
{
	layout_report_summary(document, report, options);
	layout_report_details(document, report, options);
}
