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

static const RecoveryRow *recovery_of(const Recovery *recovery, const ReportFinding *finding)
{
	for (size_t i = 0; i < recovery->count; i++)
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
	g_string_append_printf(text, "  %s: %s", finding->hunt->job, finding->benchmark->name);
	if (finding->function)
		g_string_append_printf(text, ", %s", finding->function);
	if (report_finding_is_failure(finding)) {
		g_string_append_printf(text, " (%s)\n", report_kind_name(finding->kind));
	} else {
		g_autofree char *percent = format_percent(finding->change.change);

		g_string_append_printf(text, " (%s)\n", percent);
	}
}

static void add_fix(GString *text, const RecoveryRow *row)
{
	if (!row->sha)
		return;

	g_autofree char *subject = text_clean_line(row->subject, LONGEST_SUBJECT);
	g_string_append_printf(text, "    fixed by %s %.*s %s\n", row->component, REPORT_SHORT_ID,
			       row->sha, subject);
}

static char *headline(const Recovery *recovery)
{
	const Report *report = recovery->report;

	return g_strdup_printf("Recovered from the regression at %s %.*s", report->component,
			       REPORT_SHORT_ID, report->commit.id);
}

static char *describe(const Recovery *recovery, const char *title)
{
	const Report *report = recovery->report;
	GString *text = g_string_new(title);
	g_autoptr(GString) rest = g_string_new(NULL);

	g_string_append(text, ".\n\nThese are gone:\n\n");
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];
		const RecoveryRow *row = recovery_of(recovery, finding);

		if (row) {
			add_line(text, finding);
			add_fix(text, row);
		} else if (g_str_equal(finding->triage, "open") ||
			   g_str_equal(finding->triage, "acknowledged")) {
			add_line(rest, finding);
		}
	}
	if (rest->len)
		g_string_append_printf(text, "\nNo recovery has been seen yet in:\n\n%s",
				       rest->str);
	else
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

			json_object_set_new(entry, "fixed_by", json_text(row->sha));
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

	g_autofree char *thread = draft_thread(&culprit.report);

	recovery.report = &culprit.report;
	if (notice->job->mail.enabled && !queue_mail(&recovery, thread, error))
		return false;
	if (notice->job->webhook.enabled)
		queue_event(&recovery, thread);
	return true;
}

bool notify_recovery(const Notice *notice, GError **error)
{
	Recovery recovery = {notice};

	recovery.rows = store_recovered(notice->store, notice->arena, notice->row->hunt,
					notice->row->sha, &recovery.count);

	return notify_status(recovery, SEARCH_CONFIRMED, error) &&
	       notify_status(recovery, SEARCH_NARROWED, error) &&
	       notify_status(recovery, SEARCH_GRADUAL, error);
}
