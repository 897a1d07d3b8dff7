/* A message for each culprit of a hunt, to those who do not know of it yet. */
#include "mail/address.h"
#include "notify/audience.h"
#include "notify/letter.h"
#include "report/phrase.h"
#include "report/render.h"
#include "store/news.h"
#include "store/outbox.h"
#include "sys/file.h"
#include "sys/log.h"

enum { MOST_REPORTS_TO_AUTHOR = 3, MANIFEST_LIMIT = 4 << 20 };

typedef struct {
	const News *news;
	Culprit culprit;
	char *thread;
} Telling;

static bool has_news(const Telling *telling, const char *channel, const char *recipient)
{
	for (size_t i = 0; i < telling->culprit.own_count; i++)
		if (!store_was_told(telling->news->store, telling->culprit.report.findings[i]->id,
				    channel, recipient))
			return true;
	return false;
}

static bool needs_mail(const char *address, const void *data)
{
	const Telling *telling = data;

	return has_news(telling, letter_channel(telling->news), address);
}

static int64_t earlier_messages(const Telling *telling, const char *address)
{
	const News *news = telling->news;

	return store_thread_count(news->store, telling->thread, letter_channel(news), address);
}

static bool is_newcomer(const char *address, const void *data)
{
	return needs_mail(address, data) && !earlier_messages(data, address);
}

static bool is_fixed(const Culprit *culprit)
{
	for (size_t i = 0; i < culprit->own_count; i++)
		if (!g_str_equal(culprit->report.findings[i]->triage, "fixed"))
			return false;
	return true;
}

static const char *spares_author(const Telling *telling)
{
	const Report *report = &telling->culprit.report;
	Report own = *report;

	own.finding_count = telling->culprit.own_count;

	const char *reason = audience_spares_author(telling->news, &own);
	if (reason)
		return reason;
	if (is_fixed(&telling->culprit))
		return "The author was not written to: it has been fixed since.";
	if (store_culprit_is_excused(telling->news->store, report->commit.id))
		return "The author was not written to: the commit has been triaged.";
	if (!needs_mail(report->author_email, telling) ||
	    earlier_messages(telling, report->author_email) >= MOST_REPORTS_TO_AUTHOR)
		return "The author has been written to before.";
	return NULL;
}

/* Servers refuse large mail, and a report without its manifest beats none. */
static char *read_manifest(const News *news, const ReportFinding *finding)
{
	if (!finding->manifest)
		return NULL;

	g_autofree char *path = g_build_filename(news->state, finding->manifest, NULL);
	g_autoptr(GError) error = NULL;
	size_t size;
	char *manifest = file_read(path, MANIFEST_LIMIT, &size, &error);

	if (!manifest)
		log_warning("a report goes without its manifest: %s", error->message);
	return manifest;
}

static char *follow_up_note(const Telling *telling)
{
	const News *news = telling->news;
	g_autoptr(json_t) start =
		store_thread_start(news->store, telling->thread, letter_channel(news));

	if (!start)
		return NULL;
	return g_strdup_printf("There is more, from job %s. All that is known so far is listed "
			       "below.",
			       news->job->name);
}

static bool all_have_commit(const Telling *telling, const Letter *letter)
{
	g_autofree const char **newcomers = audience_choose(telling->news, is_newcomer, telling);

	return !newcomers[0] &&
	       (!letter->author || earlier_messages(telling, letter->author->author_email));
}

static void note_findings(const Telling *telling, int64_t message)
{
	const Report *report = &telling->culprit.report;

	for (size_t i = 0; i < report->finding_count; i++)
		store_message_add_finding(telling->news->store, message, report->findings[i]->id);
}

static bool post_report(const Telling *telling, Letter letter, GError **error)
{
	const Report *report = &telling->culprit.report;
	g_autofree char *manifest = read_manifest(telling->news, report->findings[0]);
	g_autofree char *note = follow_up_note(telling);
	RenderOptions options = {.from = manifest ? "THIS-MESSAGE.eml" : NULL,
				 .note = note,
				 .no_commit = all_have_commit(telling, &letter)};
	g_autofree char *title = phrase_title(report);
	g_autofree char *text = report_to_text(report, &options);
	g_autofree char *html = report_to_mail_html(report, &options);

	letter.subject = title;
	letter.text = text;
	letter.html = html;
	letter.manifest = manifest;

	int64_t message = letter_post(telling->news, &letter, error);
	if (message)
		note_findings(telling, message);
	return message != 0;
}

static bool tell_by_mail(const Telling *telling, GError **error)
{
	const Report *report = &telling->culprit.report;
	g_autofree const char **to = audience_choose(telling->news, needs_mail, telling);
	Letter letter = {.to = to, .thread = telling->thread};

	if (report->status == SEARCH_CONFIRMED) {
		letter.remark = spares_author(telling);
		letter.author = letter.remark ? NULL : report;
	}
	return (!to[0] && !letter.author) || post_report(telling, letter, error);
}

static void tell_webhook(const Telling *telling)
{
	const Report *report = &telling->culprit.report;

	if (!has_news(telling, CHANNEL_WEBHOOK, telling->news->job->name))
		return;

	g_autofree char *title = phrase_title(report);
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++)
		json_array_append_new(entries, report_finding_to_json(report, report->findings[i]));
	note_findings(telling, letter_post_event(telling->news, telling->thread, title,
						 json_pack("{s:o}", "regressions", entries)));
}

static bool tell_culprit(const News *news, const json_t *row, GError **error)
{
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, news, json_get_text(row, "status"),
			  json_get_text(row, "first_bad"), error))
		return false;
	if (!culprit.own_count)
		return true;

	g_autofree char *thread = letter_thread(&culprit.report);
	const Telling telling = {news, culprit, thread};

	if (news->job->webhook.enabled)
		tell_webhook(&telling);
	return !news->job->mail.enabled || tell_by_mail(&telling, error);
}

bool news_tell_regressions(const News *news, GError **error)
{
	g_autoptr(json_t) culprits = store_hunt_culprits(news->store, news->hunt);

	for (size_t i = 0; i < json_array_size(culprits); i++)
		if (!tell_culprit(news, json_array_get(culprits, i), error))
			return false;
	return true;
}
