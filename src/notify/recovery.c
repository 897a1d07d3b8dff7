/* Good news, in the thread of the report and to those who got it. */
#include "notify/audience.h"
#include "report/phrase.h"
#include "sys/text.h"

enum { LONGEST_SUBJECT = 200 };

typedef struct {
	const Report *report;
	const RecoveryRow *rows;
	size_t count;
} Recovery;

/* The last step of its recovery, or NULL. */
static const RecoveryRow *recovery_of(const Recovery *recovery, const ReportFinding *finding)
{
	for (size_t i = recovery->count; i-- > 0;)
		if (recovery->rows[i].finding == finding->id)
			return &recovery->rows[i];
	return NULL;
}

static void add_line(GString *text, const ReportFinding *finding)
{
	g_autofree char *place = phrase_place(finding);
	g_autofree char *amount = report_finding_is_failure(finding)
					  ? g_strdup(kind_names[finding->kind])
					  : phrase_finding_percent(finding);

	g_string_append_printf(text, "  %s: %s", finding->hunt->job, finding->benchmark->name);
	if (place)
		g_string_append_printf(text, ", %s", place);
	g_string_append_printf(text, " (%s)\n", amount);
}

static void add_step(GString *text, const RecoveryRow *row)
{
	g_autofree char *subject = text_clean_line(row->subject, LONGEST_SUBJECT);

	if (row->closes)
		g_string_append(text, "    fixed by ");
	else
		g_string_append_printf(text, "    %.0f%% of it won back so far, by ",
				       100 * row->won_back);
	if (row->sha)
		g_string_append_printf(text, "%s %.*s %s\n", row->component, REPORT_SHORT_ID,
				       row->sha, subject);
	else
		g_string_append(text, "a change that could not be singled out\n");
}

static char *headline(const Recovery *recovery)
{
	const Report *report = recovery->report;
	bool is_whole = true;

	for (size_t i = 0; i < report->finding_count; i++) {
		const RecoveryRow *row = recovery_of(recovery, report->findings[i]);

		is_whole &= !row || row->closes;
	}
	return g_strdup_printf("%s from the regression at %s %.*s",
			       is_whole ? "Recovered" : "Partly recovered", report->component,
			       REPORT_SHORT_ID, report->commit.id);
}

static void add_section(GString *text, const char *heading, const GString *lines)
{
	if (lines->len)
		g_string_append_printf(text, "\n%s:\n\n%s", heading, lines->str);
}

static char *describe(const Recovery *recovery, const char *title)
{
	const Report *report = recovery->report;
	GString *text = g_string_new(title);
	g_autoptr(GString) gone = g_string_new(NULL);
	g_autoptr(GString) smaller = g_string_new(NULL);
	g_autoptr(GString) rest = g_string_new(NULL);

	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];
		const RecoveryRow *last = recovery_of(recovery, finding);

		if (last) {
			GString *section = last->closes ? gone : smaller;

			add_line(section, finding);
			for (const RecoveryRow *row = recovery->rows; row <= last; row++)
				if (row->finding == finding->id)
					add_step(section, row);
		} else if (g_str_equal(finding->triage, "open") ||
			   g_str_equal(finding->triage, "acknowledged")) {
			add_line(rest, finding);
		}
	}
	g_string_append(text, ".\n");
	add_section(text, "These are gone", gone);
	add_section(text, "These are smaller, and still open", smaller);
	add_section(text, "No recovery was seen this time in", rest);
	if (!smaller->len && !rest->len)
		g_string_append(text, "\nNothing of this report is still open. Thank you.\n");
	return g_string_free(text, FALSE);
}

/* The report with only the findings that have recovered, wholly or in part. */
static Report choose_recovered(Arena *arena, const Recovery *recovery)
{
	const Report *report = recovery->report;
	Report recovered = *report;

	recovered.findings = arena_array(arena, const ReportFinding *, report->finding_count);
	recovered.finding_count = 0;
	for (size_t i = 0; i < report->finding_count; i++)
		if (recovery_of(recovery, report->findings[i]))
			recovered.findings[recovered.finding_count++] = report->findings[i];
	return recovered;
}

static json_t *list_recovered(const Recovery *recovery, const Report *recovered)
{
	json_t *details = draft_list_findings(recovered), *entry;
	size_t i;

	json_array_foreach (json_object_get(details, "regressions"), i, entry) {
		const RecoveryRow *row = recovery_of(recovery, recovered->findings[i]);

		json_object_set_new(entry, "fixed_by", json_text(row->closes ? row->sha : NULL));
		json_object_set_new(entry, "won_back", json_finite(row->won_back));
		json_object_set_new(entry, "won_back_by", json_text(row->sha));
	}
	return details;
}

static bool notify_status(const Notice *notice, Recovery recovery, SearchStatus status,
			  GError **error)
{
	g_auto(Culprit) culprit = {0};
	const Report *report = recovery.report = &culprit.report;

	if (!culprit_load(&culprit, notice, status, notice->row->sha, error))
		return false;
	if (!culprit.own.finding_count)
		return true;

	const Report recovered = choose_recovered(notice->arena, &recovery);
	bool to_author = report->author_email && !audience_excludes_author(notice, report);
	g_autofree char *title = headline(&recovery);
	g_autofree char *text = describe(&recovery, title);
	const Draft draft = {.author = to_author ? report : NULL,
			     .thread = culprit.thread,
			     .subject = title,
			     .text = text,
			     .about = &recovered};

	return audience_follow_up(notice, draft, list_recovered(&recovery, &recovered), error);
}

bool notify_recovery(const Notice *notice, GError **error)
{
	NoticeRow row = *notice->row;
	Notice shared = *notice;
	Recovery recovery = {0};

	/* One hunt may close several copies of a culprit, which is one event for their thread. */
	row.event = store_recovery_event(notice->store, notice->arena, row.hunt, row.sha);
	row.mails_authors = true; /* those who got the report, whichever hunt saw the fix */
	shared.row = &row;
	recovery.rows = store_recovered(notice->store, notice->arena, notice->row->hunt,
					notice->row->sha, &recovery.count);

	return notify_status(&shared, recovery, SEARCH_CONFIRMED, error) &&
	       notify_status(&shared, recovery, SEARCH_NARROWED, error) &&
	       notify_status(&shared, recovery, SEARCH_GRADUAL, error);
}
