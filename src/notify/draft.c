#include "notify/draft.h"

#include "mail/chat.h"
#include "mail/message.h"
#include "render/html.h"
#include "report/address.h"
#include "report/render.h"
#include "sys/text.h"

#include <string.h>

enum { EVENT_VERSION = 1 };

/* Mailman holds mail above 40 KB, after relays have added their headers. */
enum { LIST_SIZE_LIMIT = 36 << 10 };

Channel draft_channel(const Notice *notice)
{
	return notice->job->mail.dry_run ? CHANNEL_FILE : CHANNEL_MAIL;
}

/* Mail clients thread by the subject too, so a follow-up keeps it. */
static char *subject_line(const Notice *notice, const Draft *draft, const ThreadStart *thread_start)
{
	const char *prefix = notice->job->mail.subject_prefix;

	if (thread_start)
		return g_strconcat("Re: ", thread_start->subject, NULL);
	return g_strchug(g_strconcat(prefix ? prefix : "", " ", draft->subject, NULL));
}

static char *signature(const Notice *notice, const Draft *draft)
{
	const JobMail *mail = &notice->job->mail;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "Sent by bisect for job %s.\n", notice->job->name);
	if (draft->remark)
		g_string_append_printf(text, "%s\n", draft->remark);
	if (draft->author)
		g_string_append_printf(text,
				       "If this is wrong, or you want no mail about your commits, "
				       "write to\n%s.\n",
				       mail->maintainers[0] ? mail->maintainers[0] : mail->from);
	return g_string_free(text, FALSE);
}

static char *sign_html(const char *html, const char *signed_by)
{
	if (!html)
		return NULL;

	const char *end = g_strrstr(html, "</div>");
	GString *page = g_string_new_len(html, end - html);

	html_add(page, "<hr>\n<p style=\"color:#6a737d;font-size:12px\">%s</p>\n", signed_by);
	g_string_append(page, end);
	return g_string_free(page, FALSE);
}

static char *compose(const Notice *notice, const Draft *draft, MailMessage message, GError **error)
{
	const JobMail *mail = &notice->job->mail;
	const Report *report = draft->author;
	g_autofree char *signed_by = signature(notice, draft);
	g_autofree char *html = sign_html(draft->html, signed_by);

	message.from = mail->from;
	message.to = draft->to;
	message.author =
		report ? &(Mailbox){(char *)report->author_name, (char *)report->author_email}
		       : NULL;
	message.date = g_get_real_time() / G_USEC_PER_SEC;
	message.text = draft->text;
	message.signature = signed_by;
	message.is_plain = g_str_equal(mail->format, "text");
	message.size_limit =
		!mail->size_limit && message.is_plain ? LIST_SIZE_LIMIT : mail->size_limit;
	message.html = html;
	message.manifest = draft->manifest;
	return mail_compose(&message, error);
}

static void add_recipients(Store *store, int64_t message, const Draft *draft)
{
	for (const char *const *to = draft->to; *to; to++) {
		g_auto(Mailbox) mailbox = {0};

		if (mailbox_parse(&mailbox, *to, NULL))
			store_message_add_recipient(store, message, mailbox.address, false);
	}
	if (draft->author)
		store_message_add_recipient(store, message, draft->author->author_email, true);
}

static int64_t add_message(const Notice *notice, const Draft *draft, OutboxMessage message)
{
	message.notice = notice->row->id;
	message.event = notice->row->event;
	message.config = notice->row->config;
	message.thread = draft->thread;

	int64_t id = store_message_add(notice->store, &message);
	for (size_t i = 0; notice->row->kind == EVENT_REGRESSION && i < draft->about->finding_count;
	     i++)
		store_message_add_finding(notice->store, id, draft->about->findings[i]->id);
	return id;
}

static bool add_mail(const Notice *notice, const Draft *draft, GError **error)
{
	Channel channel = draft_channel(notice);
	g_auto(Mailbox) sender = {0};

	if (!mailbox_parse(&sender, notice->job->mail.from, error))
		return false;

	const ThreadStart *start =
		store_thread_start(notice->store, notice->arena, draft->thread, channel);
	g_autofree char *subject = subject_line(notice, draft, start);
	g_autofree char *id = mail_new_id(sender.address);
	MailMessage headers = {
		.subject = subject, .id = id, .thread = start ? start->message_id : NULL};
	g_autofree char *body = compose(notice, draft, headers, error);
	if (!body)
		return false;

	int64_t message = add_message(
		notice, draft,
		(OutboxMessage){
			.channel = channel, .message_id = id, .subject = subject, .body = body});
	add_recipients(notice->store, message, draft);
	return store_check(notice->store, error);
}

static bool was_sent(const Notice *notice, const Draft *draft, Channel channel,
		     const char *recipient)
{
	return store_event_was_sent(notice->store, notice->row->event, draft->thread, channel,
				    recipient);
}

bool draft_queue_mail(const Notice *notice, const Draft *draft, GError **error)
{
	const char **to =
		arena_array(notice->arena, const char *, g_strv_length((char **)draft->to));
	Draft rest = *draft;

	rest.to = to;
	for (const char *const *each = draft->to; *each; each++) {
		g_auto(Mailbox) mailbox = {0};

		if (!mailbox_parse(&mailbox, *each, error))
			return false;
		if (!was_sent(notice, draft, draft_channel(notice), mailbox.address))
			*to++ = *each;
	}
	if (rest.author &&
	    was_sent(notice, draft, draft_channel(notice), rest.author->author_email))
		rest.author = NULL;
	return (!rest.to[0] && !rest.author) || add_mail(notice, &rest, error);
}

json_t *draft_list_findings(const Report *report)
{
	json_t *entries = json_array();

	for (size_t i = 0; i < report->finding_count; i++)
		json_array_append_new(entries, report_finding_to_json(report, report->findings[i]));
	return json_pack("{s:o}", "regressions", entries);
}

static char *dashboard_url(const Job *job, const Report *about)
{
	if (!job->dashboard_url || !about)
		return g_strdup(job->dashboard_url);
	/* Without a job, the page is that of the first to find the commit. */
	if (about->hunt_count > 1 && about->findings[0]->hunt->dashboard_url)
		return address_of_page(about->findings[0]->hunt, about->commit.id);
	return g_build_path("/", job->dashboard_url, "finding", about->commit.id, NULL);
}

void draft_queue_event(const Notice *notice, const Draft *draft, json_t *details)
{
	const Job *job = notice->job;
	g_autofree char *id = text_unique_id();
	g_autofree char *text = chat_text(job->name, draft->subject);
	g_autofree char *url = dashboard_url(job, draft->about);
	g_autoptr(json_t) event =
		json_pack("{s:i, s:s, s:s, s:o, s:s?, s:o, s:o}", "version", EVENT_VERSION, "id",
			  id, "event", event_names[notice->row->kind], "job", json_text(job->name),
			  "thread", draft->thread, "text", json_text(text), "url", json_text(url));

	json_object_update_new(event, details);
	if (!job->webhook.enabled || was_sent(notice, draft, CHANNEL_WEBHOOK, job->name))
		return;

	g_autofree char *body = json_to_text(event);
	int64_t message = add_message(notice, draft,
				      (OutboxMessage){.channel = CHANNEL_WEBHOOK,
						      .message_id = id,
						      .subject = draft->subject,
						      .body = body});
	store_message_add_recipient(notice->store, message, job->name, false);
}
