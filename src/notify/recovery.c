/* Good news, in the thread of the report and to those who got it. */
#include "notify/audience.h"
#include "notify/draft.h"
#include "report/phrase.h"
#include "report/render.h"
#include "sys/text.h"

enum { LONGEST_SUBJECT = 200 };

typedef struct {
	const Notice *notice;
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

static bool has_heard(const Recovery *recovery, Channel channel, const char *recipient)
{
	const Report *report = recovery->report;

	for (size_t i = 0; i < report->finding_count; i++)
		if (recovery_of(recovery, report->findings[i]) &&
		    store_was_told(recovery->notice->store, report->findings[i]->id, channel,
				   recipient))
			return true;
	return false;
}

static bool got_mail(const char *address, const void *data)
{
	const Recovery *recovery = data;

	return has_heard(recovery, draft_channel(recovery->notice), address);
}

static void add_line(GString *text, const ReportFinding *finding)
{
	g_autofree char *place = phrase_place(finding);

	g_string_append_printf(text, "  %s: %s", finding->hunt->job, finding->benchmark->name);
	if (place)
		g_string_append_printf(text, ", %s", place);
	if (report_finding_is_failure(finding)) {
		g_string_append_printf(text, " (%s)\n", report_kind_name(finding->kind));
	} else {
		g_autofree char *percent = phrase_finding_percent(finding);

		g_string_append_printf(text, " (%s)\n", percent);
	}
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
		g_string_append(text, "a commit that could not be singled out\n");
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

static bool queue_mail(const Recovery *recovery, const char *thread, GError **error)
{
	const Report *report = recovery->report;
	g_autofree const char **to = audience_choose(recovery->notice, got_mail, recovery);
	bool to_author = report->author_email && got_mail(report->author_email, recovery) &&
			 !audience_excludes_author(recovery->notice, report);
	g_autofree char *title = headline(recovery);
	g_autofree char *text = describe(recovery, title);
	Draft draft = {to, to_author ? report : NULL, thread, title, text};

	return draft_queue(recovery->notice, &draft, error);
}

static void queue_event(const Recovery *recovery, const char *thread)
{
	const Report *report = recovery->report;

	if (!has_heard(recovery, CHANNEL_WEBHOOK, recovery->notice->job->name))
		return;

	g_autofree char *title = headline(recovery);
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++) {
		const RecoveryRow *row = recovery_of(recovery, report->findings[i]);

		if (row) {
			json_t *entry = report_finding_to_json(report, report->findings[i]);

			json_object_set_new(entry, "fixed_by",
					    json_text(row->closes ? row->sha : NULL));
			json_object_set_new(entry, "won_back", json_finite(row->won_back));
			json_object_set_new(entry, "won_back_by", json_text(row->sha));
			json_array_append_new(entries, entry);
		}
	}
	draft_queue_event(recovery->notice,
			  &(Draft){.thread = thread, .subject = title, .about = report},
			  json_pack("{s:o}", "regressions", entries));
}

static bool notify_status(Recovery recovery, SearchStatus status, GError **error)
{
	const Notice *notice = recovery.notice;
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, notice, status, notice->row->sha, error))
		return false;
	if (!culprit.own_count)
		return true;

	g_autofree char *thread = draft_thread(notice, &culprit.report);

	recovery.report = &culprit.report;
	if (notice->job->mail.enabled && !queue_mail(&recovery, thread, error))
		return false;
	if (notice->job->webhook.enabled)
		queue_event(&recovery, thread);
	return true;
}

bool notify_recovery(const Notice *notice, GError **error)
{
	NoticeRow row = *notice->row;
	Notice shared = *notice;
	Recovery recovery = {&shared};

	/* One hunt may close several copies of a culprit, which is one event for their thread. */
	row.event = store_recovery_event(notice->store, notice->arena, row.hunt, row.sha);
	row.mails_authors = true; /* those who got the report, whichever hunt saw the fix */
	shared.row = &row;
	recovery.rows = store_recovered(notice->store, notice->arena, notice->row->hunt,
					notice->row->sha, &recovery.count);

	return notify_status(recovery, SEARCH_CONFIRMED, error) &&
	       notify_status(recovery, SEARCH_NARROWED, error) &&
	       notify_status(recovery, SEARCH_GRADUAL, error);
}
