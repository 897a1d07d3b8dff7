/* Good news, in the thread of the report and to those who got it. */
#include "notify/audience.h"
#include "notify/letter.h"
#include "report/phrase.h"
#include "report/render.h"
#include "store/news.h"
#include "sys/text.h"

enum { LONGEST_SUBJECT = 200 };

typedef struct {
	const News *news;
	const Report *report;
	const json_t *recovered; /* from store_recovered() */
} Recovery;

static const json_t *recovery_of(const Recovery *recovery, const ReportFinding *finding)
{
	for (size_t i = 0; i < json_array_size(recovery->recovered); i++) {
		const json_t *row = json_array_get(recovery->recovered, i);

		if (json_get_integer(row, "id") == finding->id)
			return row;
	}
	return NULL;
}

static bool has_heard(const Recovery *recovery, const char *channel, const char *recipient)
{
	const Report *report = recovery->report;

	for (size_t i = 0; i < report->finding_count; i++)
		if (recovery_of(recovery, report->findings[i]) &&
		    store_was_told(recovery->news->store, report->findings[i]->id, channel,
				   recipient))
			return true;
	return false;
}

static bool got_mail(const char *address, const void *data)
{
	const Recovery *recovery = data;

	return has_heard(recovery, letter_channel(recovery->news), address);
}

static void add_line(GString *text, const ReportFinding *finding)
{
	g_string_append_printf(text, "  %s: %s", finding->hunt->job, finding->benchmark->name);
	if (finding->function)
		g_string_append_printf(text, ", %s", finding->function);
	if (report_finding_is_failure(finding)) {
		g_string_append_printf(text, " (%s)\n", report_kind_name(finding->kind));
	} else {
		g_autofree char *percent = phrase_percent(finding->change.change);

		g_string_append_printf(text, " (%s)\n", percent);
	}
}

static void add_fix(GString *text, const json_t *row)
{
	if (!json_get_text(row, "sha"))
		return;

	g_autofree char *subject = text_clean_line(json_get_text(row, "subject"), LONGEST_SUBJECT);
	g_string_append_printf(text, "    fixed by %s %.*s %s\n", json_get_text(row, "component"),
			       REPORT_SHORT_ID, json_get_text(row, "sha"), subject);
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
		const json_t *row = recovery_of(recovery, finding);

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

static bool tell_by_mail(const Recovery *recovery, const char *thread, GError **error)
{
	const Report *report = recovery->report;
	g_autofree const char **to = audience_choose(recovery->news, got_mail, recovery);
	bool to_author = report->author_email && got_mail(report->author_email, recovery) &&
			 !audience_spares_author(recovery->news, report);
	g_autofree char *title = headline(recovery);
	g_autofree char *text = describe(recovery, title);
	Letter letter = {to, to_author ? report : NULL, thread, title, text};

	return (!to[0] && !to_author) || letter_post(recovery->news, &letter, error);
}

static void tell_webhook(const Recovery *recovery, const char *thread)
{
	const Report *report = recovery->report;

	if (!has_heard(recovery, CHANNEL_WEBHOOK, recovery->news->job->name))
		return;

	g_autofree char *title = headline(recovery);
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++) {
		const json_t *row = recovery_of(recovery, report->findings[i]);

		if (row) {
			json_t *entry = report_finding_to_json(report, report->findings[i]);

			json_object_set(entry, "fixed_by", json_object_get(row, "sha"));
			json_array_append_new(entries, entry);
		}
	}
	letter_post_event(recovery->news, thread, title,
			  json_pack("{s:o}", "regressions", entries));
}

static bool tell_status(const News *news, const json_t *recovered, SearchStatus status,
			GError **error)
{
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, news, report_status_name(status), news->sha, error))
		return false;
	if (!culprit.own_count)
		return true;

	g_autofree char *thread = letter_thread(&culprit.report);
	const Recovery recovery = {news, &culprit.report, recovered};

	if (news->job->mail.enabled && !tell_by_mail(&recovery, thread, error))
		return false;
	if (news->job->webhook.enabled)
		tell_webhook(&recovery, thread);
	return true;
}

bool news_tell_recovery(const News *news, GError **error)
{
	g_autoptr(json_t) recovered = store_recovered(news->store, news->hunt, news->sha);

	return tell_status(news, recovered, SEARCH_CONFIRMED, error) &&
	       tell_status(news, recovered, SEARCH_NARROWED, error) &&
	       tell_status(news, recovered, SEARCH_GRADUAL, error);
}
