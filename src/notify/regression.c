/* A message for each culprit of a hunt, to those who do not know of it yet. */
#include "mail/address.h"
#include "notify/audience.h"
#include "notify/draft.h"
#include "report/phrase.h"
#include "report/render.h"
#include "store/outbox.h"
#include "sys/file.h"
#include "sys/log.h"

enum { MOST_REPORTS_TO_AUTHOR = 3, MANIFEST_LIMIT = 4 << 20 };

typedef struct {
	const Notice *notice;
	Culprit culprit;
	char *thread;
} Regression;

static bool has_untold(const Regression *regression, Channel channel, const char *recipient)
{
	for (size_t i = 0; i < regression->culprit.own_count; i++)
		if (!store_was_told(regression->notice->store,
				    regression->culprit.report.findings[i]->id, channel, recipient))
			return true;
	return false;
}

static bool needs_mail(const char *address, const void *data)
{
	const Regression *regression = data;

	return has_untold(regression, draft_channel(regression->notice), address);
}

static int64_t earlier_messages(const Regression *regression, const char *address)
{
	const Notice *notice = regression->notice;

	return store_thread_count(notice->store, regression->thread, draft_channel(notice),
				  address);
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

static const char *excludes_author(const Regression *regression)
{
	const Report *report = &regression->culprit.report;
	Report own = *report;

	own.finding_count = regression->culprit.own_count;

	const char *reason = audience_excludes_author(regression->notice, &own);
	if (reason)
		return reason;
	if (is_fixed(&regression->culprit))
		return "The author was not written to: it has been fixed since.";
	if (store_culprit_is_excused(regression->notice->store, report->commit.id))
		return "The author was not written to: the commit has been triaged.";
	if (store_copy_was_told(regression->notice->store, report->commit.id,
				draft_channel(regression->notice), report->author_email))
		return "The author has been written to about an earlier copy of this commit.";
	if (!needs_mail(report->author_email, regression) ||
	    earlier_messages(regression, report->author_email) >= MOST_REPORTS_TO_AUTHOR)
		return "The author has been written to before.";
	return NULL;
}

/* Servers refuse large mail, and a report without its manifest beats none. */
static char *read_manifest(const Notice *notice, const ReportFinding *finding)
{
	if (!finding->manifest)
		return NULL;

	g_autofree char *path = g_build_filename(notice->state, finding->manifest, NULL);
	g_autoptr(GError) error = NULL;
	size_t size;
	char *manifest = file_read(path, MANIFEST_LIMIT, &size, &error);

	if (!manifest)
		log_warning("a report goes without its manifest: %s", error->message);
	return manifest;
}

static char *follow_up_note(const Regression *regression)
{
	const Notice *notice = regression->notice;
	const char *commit = regression->culprit.report.commit.id;
	const char *original = store_culprit_original(notice->store, notice->arena, commit);

	if (!g_str_equal(original, commit))
		return g_strdup_printf("This commit is a copy of %.*s, rebased or cherry-picked.",
				       REPORT_SHORT_ID, original);
	if (notice->row->is_repeat ||
	    !store_thread_start(notice->store, notice->arena, regression->thread,
				draft_channel(notice)))
		return NULL;
	return g_strdup_printf("There is more, from job %s. All that is known so far is listed "
			       "below.",
			       notice->job->name);
}

static bool all_have_commit(const Regression *regression, const Draft *draft)
{
	g_autofree const char **newcomers =
		audience_choose(regression->notice, is_newcomer, regression);

	return !newcomers[0] &&
	       (!draft->author || earlier_messages(regression, draft->author->author_email));
}

static bool post_report(const Regression *regression, Draft draft, GError **error)
{
	const Report *report = &regression->culprit.report;
	g_autofree char *manifest = read_manifest(regression->notice, report->findings[0]);
	g_autofree char *note = follow_up_note(regression);
	RenderOptions options = {.from = manifest ? "THIS-MESSAGE.eml" : NULL,
				 .note = note,
				 .no_commit = all_have_commit(regression, &draft)};
	g_autofree char *title = phrase_title(report);
	g_autofree char *text = report_to_text(report, &options);
	g_autofree char *html = report_to_mail_html(report, &options);

	draft.subject = title;
	draft.text = text;
	draft.html = html;
	draft.manifest = manifest;
	return draft_queue(regression->notice, &draft, error);
}

static bool queue_mail(const Regression *regression, GError **error)
{
	const Report *report = &regression->culprit.report;
	g_autofree const char **to = audience_choose(regression->notice, needs_mail, regression);
	Draft draft = {.to = to, .thread = regression->thread, .about = report};

	if (report->status == SEARCH_CONFIRMED) {
		draft.remark = excludes_author(regression);
		draft.author = draft.remark ? NULL : report;
	}
	return (!to[0] && !draft.author) || post_report(regression, draft, error);
}

static void queue_event(const Regression *regression)
{
	const Report *report = &regression->culprit.report;

	if (!has_untold(regression, CHANNEL_WEBHOOK, regression->notice->job->name))
		return;

	g_autofree char *title = phrase_title(report);
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++)
		json_array_append_new(entries, report_finding_to_json(report, report->findings[i]));
	draft_queue_event(regression->notice,
			  &(Draft){.thread = regression->thread, .subject = title, .about = report},
			  json_pack("{s:o}", "regressions", entries));
}

static bool notify_culprit(const Notice *notice, const CulpritRow *row, GError **error)
{
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, notice, row->status, row->first_bad, error))
		return false;
	if (!culprit.own_count)
		return true;

	g_autofree char *thread = draft_thread(notice, &culprit.report);
	const Regression regression = {notice, culprit, thread};

	if (notice->job->webhook.enabled)
		queue_event(&regression);
	return !notice->job->mail.enabled || queue_mail(&regression, error);
}

bool notify_regressions(const Notice *notice, GError **error)
{
	size_t count;
	const CulpritRow *culprits =
		store_hunt_culprits(notice->store, notice->arena, notice->row->hunt, &count);

	for (size_t i = 0; i < count; i++)
		if (!notify_culprit(notice, &culprits[i], error))
			return false;
	return true;
}
