#include "report/layout.h"

#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

enum { MOST_EXPLAINED = 5, MOST_CANDIDATES = 20, LONGEST_SUBJECT = 200 };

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

static char *describe_function(const ReportFinding *finding)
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
	for (const char **member = finding->group; member && *member; member++)
		g_string_append_printf(
			text, "%s%s",
			member == finding->group
				? ". Cost moved or a name changed, so it is counted with "
				: ", ",
			*member);
	return g_string_free(text, FALSE);
}

static char *describe_triage(const ReportFinding *finding)
{
	if (!finding->triage || g_str_equal(finding->triage, "open"))
		return NULL;
	return g_strjoin(": ", finding->triage, finding->triage_note, NULL);
}

static char *reproduce_command(const Report *report, const RenderOptions *options)
{
	const char *url = report->findings[0]->manifest_url;

	if (options->state && !options->root)
		return phrase_reproduce(report, options->state, options->from);
	return phrase_reproduce(report, NULL, url ? url : options->from);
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
	if (first->fixed_by.id)
		add_commit(facts, first->is_reverted ? "Reverted by" : "Fixed by", &first->fixed_by,
			   options);
	table_take_fact(facts, "Where", CELL_PROSE, describe_function(first));
	table_take_fact(facts, "Affects", CELL_PROSE, list_jobs(report, MATRIX_AFFECTED));
	table_take_fact(facts, "Not affected", CELL_PROSE, list_jobs(report, MATRIX_UNAFFECTED));
	table_take_fact(facts, "Not judged", CELL_PROSE, list_jobs(report, MATRIX_UNJUDGED));
	table_take_fact(facts, "How much", CELL_PROSE, phrase_amount(first));
	table_take_fact(facts, "The time", CELL_PROSE, phrase_usage(first));
	table_add_fact(facts, "Failure", CELL_PROSE, first->detail);
	table_take_fact(facts, "How sure", CELL_PROSE, phrase_certainty(first));
	table_take_fact(facts, "Flaky", CELL_PROSE, verdict_flakiness(first->benchmark));
	table_take_fact(facts, "The code", CELL_PROSE, phrase_code(first));
	table_take_fact(facts, "Triage", CELL_PROSE, describe_triage(first));
	if (report_is_real(report) && first->hunt->is_triaged)
		table_take_fact(facts, "Reproduce", CELL_COMMAND,
				reproduce_command(report, options));
	document->format->table(document, facts);
}

static void add_affected(Table *table, const ReportFinding *finding, bool with_job)
{
	g_autofree char *fix = phrase_fix(finding);
	g_autofree char *place = phrase_place(finding);

	table_start_row(table);
	if (with_job)
		table_add(table, CELL_TEXT, finding->hunt->job);
	table_add(table, CELL_TEXT, finding->benchmark->name);
	table_add(table, CELL_CODE, place ? place : "(whole)");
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
			       report_finding_is_hidden(finding) ? ", hidden" : "", fix ? ", " : "",
			       fix, NULL));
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

static void add_component(Table *facts, const ReportFinding *finding, size_t index)
{
	const ReportComponent *component = &finding->hunt->components[index];
	const char *good = finding->good_point[index], *bad = finding->bad_point[index];

	table_take_fact(facts, "Component", CELL_CODE,
			g_strdup_printf("%s, from %s", component->name, component->repo));
	if (g_str_equal(good, bad)) {
		table_add_fact(facts, "at", CELL_CODE, good);
	} else {
		table_add_fact(facts, "last good", CELL_CODE, good);
		table_add_fact(facts, "first bad", CELL_CODE, bad);
	}
	table_add_fact(facts, "built by", CELL_CODE, component->build);
}

static bool is_first_of_benchmark(const Report *report, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (report->findings[i]->benchmark == report->findings[index]->benchmark)
			return false;
	return true;
}

/* The files of a hunt's report, which all lie in one folder. */
typedef struct {
	Table *table;
	GHashTable *seen;
	bool names_folder;
} FileList;

static char *dashboard_address(const ReportHunt *hunt, const char *section, const char *path)
{
	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);

	return hunt->dashboard_url ? g_build_path("/", hunt->dashboard_url, section, escaped, NULL)
				   : NULL;
}

static void add_url(Table *table, const char *label, const char *url)
{
	table_add_fact(table, label, CELL_CODE, url);
	table_link(table, url);
}

static void add_file(FileList *files, const ReportHunt *hunt, const char *label, const char *path,
		     const char *url, const RenderOptions *options)
{
	if (!path || !g_hash_table_add(files->seen, (char *)path))
		return;

	g_autofree char *served = options->state ? NULL : dashboard_address(hunt, "file", path);
	g_autofree char *folder = g_path_get_dirname(path);
	if (!options->root && (url || served)) {
		add_url(files->table, label, url ? url : served);
		return;
	}
	if (!options->root && !files->names_folder)
		table_take_fact(files->table, "Files in", CELL_CODE,
				g_build_filename(options->state ? options->state : "$BISECT_STATE",
						 folder, NULL));
	files->names_folder = true;
	table_take_fact(files->table, label, CELL_CODE, g_path_get_basename(path));
	layout_link_file(files->table, path, options);
}

static void write_files(Document *document, const Report *report, const ReportHunt *hunt,
			const RenderOptions *options)
{
	g_autoptr(Table) table = table_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	FileList files = {table, seen};

	for (const ReportFinding **each = report->findings; *each; each++) {
		const ReportFinding *finding = *each;

		if (finding->hunt != hunt)
			continue;
		add_file(&files, hunt, "manifest", finding->manifest, finding->manifest_url,
			 options);
		for (size_t i = 0; i < finding->file_count; i++) {
			const ReportFile *file = &finding->files[i];
			g_autofree char *label = g_strdup_printf("%s, %s", file->kind, file->side);

			add_file(&files, hunt, label, file->path, file->url, options);
		}
	}
	if (table->rows->len)
		document->format->table(document, table);
}

static void write_configuration(Document *document, const Report *report, const ReportHunt *hunt,
				const RenderOptions *options)
{
	g_autoptr(Table) facts = table_new(NULL);
	g_autofree char *heading = g_strconcat("Configuration: ", hunt->job, NULL);
	bool first = true;

	table_add_fact(facts, "Target", CELL_TEXT, hunt->target);
	table_add_fact(facts, "Flags", CELL_CODE, hunt->flags);
	for (const char **board = hunt->boards; board && *board; board++)
		table_add_fact(facts, "Board", CELL_PROSE, *board);
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];

		if (finding->hunt != hunt || !is_first_of_benchmark(report, i))
			continue;
		for (size_t c = 0; first && c < hunt->component_count; c++)
			add_component(facts, finding, c);
		table_add_fact(facts, "Benchmark", CELL_CODE, finding->benchmark->name);
		table_add_fact(facts, "built by", CELL_CODE, finding->benchmark->build);
		table_add_fact(facts, "run by", CELL_CODE, finding->benchmark->run);
		first = false;
	}
	if (hunt->dashboard_url && !options->root) {
		g_autofree char *url = dashboard_address(hunt, "finding", report->commit.id);

		add_url(facts, "Dashboard", url);
	}
	for (const char **warning = hunt->warnings; warning && *warning; warning++)
		table_add_fact(facts, "Warning", CELL_PROSE, *warning);
	document->format->heading(document, heading);
	document->format->table(document, facts);
	write_files(document, report, hunt, options);
}

void layout_report_summary(Document *document, const Report *report, const RenderOptions *options)
{
	write_first_screen(document, report, options);
	write_affected(document, report);
	write_candidates(document, report->findings[0], options);
}

void layout_report_details(Document *document, const Report *report, const RenderOptions *options)
{
	size_t explained = report->finding_count;

	if (!options->evidence && !document->format->has_figures)
		explained = MIN(explained, MOST_EXPLAINED);

	for (size_t i = 0; i < explained; i++) {
		layout_why(document, report->findings[i], i == 0);
		if (options->evidence || document->format->has_figures)
			layout_evidence(document, report->findings[i], options);
	}
	for (size_t i = 0; i < report->hunt_count; i++)
		write_configuration(document, report, report->hunts[i], options);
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
