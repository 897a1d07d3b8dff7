/* The outcome of experiments that a report did not wait for, in its thread and to its readers. */
#include "report/cause.h"
#include "notify/audience.h"
#include "notify/draft.h"
#include "report/render.h"

typedef struct {
	const Notice *notice;
	const Report *report; /* with the job's own findings alone */
} Sequel;

static bool has_heard(const Sequel *sequel, Channel channel, const char *recipient)
{
	for (size_t i = 0; i < sequel->report->finding_count; i++)
		if (store_was_told(sequel->notice->store, sequel->report->findings[i]->id, channel,
				   recipient))
			return true;
	return false;
}

static bool got_mail(const char *address, const void *data)
{
	const Sequel *sequel = data;

	return has_heard(sequel, draft_channel(sequel->notice), address);
}

/* An author who was blamed for luck is the one who most needs to hear of it. */
static bool queue_mail(const Sequel *sequel, Draft draft, GError **error)
{
	const Report *report = sequel->report;
	g_autofree const char **to = audience_choose(sequel->notice, got_mail, sequel);
	g_autofree char *text = cause_sequel_to_text(report, draft.subject);

	draft.to = to;
	draft.text = text;
	if (report->author_email && got_mail(report->author_email, sequel) &&
	    !audience_shuns_author(sequel->notice, report))
		draft.author = report;
	return draft_queue(sequel->notice, &draft, error);
}

static void queue_event(const Sequel *sequel, const Draft *draft)
{
	const Report *report = sequel->report;
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++)
		json_array_append_new(entries, report_finding_to_json(report, report->findings[i]));
	draft_queue_event(sequel->notice, draft, json_pack("{s:o}", "regressions", entries));
}

bool notify_cause(const Notice *notice, GError **error)
{
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, notice, SEARCH_CONFIRMED, notice->row->sha, error))
		return false;
	if (!culprit.own_count)
		return true;

	Report own = culprit.report;
	const Sequel sequel = {notice, &own};
	g_autofree char *thread = draft_thread(notice, &own);
	g_autofree char *title = g_strdup_printf("The experiments on %s %.*s have ended",
						 own.component, REPORT_SHORT_ID, own.commit.id);
	const Draft draft = {.thread = thread, .subject = title, .about = &own};

	own.finding_count = culprit.own_count;
	if (notice->job->webhook.enabled && has_heard(&sequel, CHANNEL_WEBHOOK, notice->job->name))
		queue_event(&sequel, &draft);
	return !notice->job->mail.enabled || queue_mail(&sequel, draft, error);
}
