/* A message for each culprit of a hunt, to those who do not know of it yet. */
#include "mail/address.h"
#include "notify/audience.h"
#include "report/phrase.h"
#include "report/render.h"
#include "sys/file.h"
#include "sys/log.h"

enum { MOST_REPORTS_TO_AUTHOR = 3, MANIFEST_LIMIT = 4 << 20 };

static int64_t earlier_messages(const Notice *notice, const Culprit *culprit, const char *address)
{
	return store_thread_count(notice->store, culprit->thread, draft_channel(notice), address);
}

static bool is_fixed(const Report *report)
{
	for (size_t i = 0; i < report->finding_count; i++)
		if (!g_str_equal(report->findings[i]->triage, "fixed"))
			return false;
	return true;
}

static const char *excludes_author(const Notice *notice, const Culprit *culprit)
{
	const Report *own = &culprit->own;
	const char *reason = audience_excludes_author(notice, own);
	Channel channel = draft_channel(notice);

	if (reason)
		return reason;
	if (is_fixed(own))
		return "The author was not written to: it has been fixed since.";
	if (store_culprit_is_excused(notice->store, own->commit.id))
		return "The author was not written to: the commit has been triaged.";
	if (store_copy_was_told(notice->store, own->commit.id, channel, own->author_email))
		return "The author has been written to about an earlier copy of this commit.";
	if (!audience_lacks(notice, own, channel, own->author_email) ||
	    earlier_messages(notice, culprit, own->author_email) >= MOST_REPORTS_TO_AUTHOR)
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

static char *follow_up_note(const Notice *notice, const Culprit *culprit)
{
	const char *commit = culprit->report.commit.id;
	const char *original = store_culprit_original(notice->store, notice->arena, commit);

	if (!g_str_equal(original, commit))
		return g_strdup_printf("This commit is a copy of %.*s, rebased or cherry-picked.",
				       REPORT_SHORT_ID, original);
	if (notice->row->is_repeat || !store_thread_start(notice->store, notice->arena,
							  culprit->thread, draft_channel(notice)))
		return NULL;
	return g_strdup_printf("There is more, from job %s. All that is known so far is listed "
			       "below.",
			       notice->job->name);
}

static bool all_have_commit(const Notice *notice, const Culprit *culprit, const Draft *draft)
{
	for (const char *const *to = draft->to; *to; to++) {
		g_auto(Mailbox) mailbox = {0};

		if (!mailbox_parse(&mailbox, *to, NULL) ||
		    !earlier_messages(notice, culprit, mailbox.address))
			return false;
	}
	return !draft->author || earlier_messages(notice, culprit, draft->author->author_email);
}

static bool queue_mail(const Notice *notice, const Culprit *culprit, Draft draft, GError **error)
{
	const Report *report = &culprit->report;

	draft.to = audience_choose(notice, &culprit->own, audience_lacks);
	if (report->status == SEARCH_CONFIRMED) {
		draft.remark = excludes_author(notice, culprit);
		draft.author = draft.remark ? NULL : report;
	}
	if (!draft.to[0] && !draft.author)
		return true;

	g_autofree char *manifest = read_manifest(notice, report->findings[0]);
	g_autofree char *note = follow_up_note(notice, culprit);
	RenderOptions options = {.from = manifest ? "THIS-MESSAGE.eml" : NULL,
				 .note = note,
				 .no_commit = all_have_commit(notice, culprit, &draft)};
	g_autofree char *text = report_to_text(report, &options);
	g_autofree char *html = report_to_mail_html(report, &options);

	draft.text = text;
	draft.html = html;
	draft.manifest = manifest;
	return draft_queue_mail(notice, &draft, error);
}

static bool notify_culprit(const Notice *notice, const CulpritRow *row, GError **error)
{
	g_auto(Culprit) culprit = {0};

	if (!culprit_load(&culprit, notice, row->status, row->first_bad, error))
		return false;
	if (!culprit.own.finding_count)
		return true;

	g_autofree char *title = phrase_title(&culprit.report);
	const Draft draft = {.thread = culprit.thread, .subject = title, .about = &culprit.report};

	if (notice->job->webhook.enabled &&
	    audience_lacks(notice, &culprit.own, CHANNEL_WEBHOOK, notice->job->name))
		draft_queue_event(notice, &draft, draft_list_findings(&culprit.report));
	return queue_mail(notice, &culprit, draft, error);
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
