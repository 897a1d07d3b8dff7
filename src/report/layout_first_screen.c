/* A report's verdict, and the facts that a reader needs before any other. */
#include "report/address.h"
#include "report/cause.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

enum { MOST_OF_GROUP = 3 }; /* in a brief report */
enum { LONGEST_SUBJECT = 200 };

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
			       "It is not in the job's branch: a force-push took it out, or it has "
			       "not landed.");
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

void layout_first_screen(Document *document, const Report *report, const RenderOptions *options)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *verdict = phrase_verdict(report);
	g_autoptr(Table) facts = table_new(NULL);

	document->format->title(document, status_names[report->status], verdict);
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
			describe_function(first, layout_is_brief(document, options)));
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
