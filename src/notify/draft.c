#include "notify/draft.h"

#include "mail/message.h"
#include "render/html.h"
#include "store/outbox.h"
#include "sys/text.h"

#include <string.h>

enum { EVENT_VERSION = 1 };

Channel draft_channel(const Notice *notice)
{
	return notice->job->mail.dry_run ? CHANNEL_FILE : CHANNEL_MAIL;
}

char *draft_thread(const Report *report)
{
	return g_strdup_printf("%s/%s", report_status_name(report->status), report->commit.id);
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
	const Report *report = draft->author;
	g_autofree char *signed_by = signature(notice, draft);
	g_autofree char *text = g_strconcat(draft->text, "\n-- \n", signed_by, NULL);
	g_autofree char *html = sign_html(draft->html, signed_by);

	message.from = notice->job->mail.from;
	message.to = draft->to;
	message.author =
		report ? &(Mailbox){(char *)report->author_name, (char *)report->author_email}
		       : NULL;
	message.date = g_get_real_time() / G_USEC_PER_SEC;
	message.text = text;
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

int64_t draft_queue(const Notice *notice, const Draft *draft, GError **error)
{
	Channel channel = draft_channel(notice);
	g_auto(Mailbox) sender = {0};

	if (!mailbox_parse(&sender, notice->job->mail.from, error))
		return 0;

	const ThreadStart *start =
		store_thread_start(notice->store, notice->arena, draft->thread, channel);
	g_autofree char *subject = subject_line(notice, draft, start);
	g_autofree char *id = mail_new_id(sender.address);
	MailMessage headers = {
		.subject = subject, .id = id, .thread = start ? start->message_id : NULL};
	g_autofree char *body = compose(notice, draft, headers, error);
	if (!body)
		return 0;

	int64_t message = store_message_add(notice->store,
					    &(OutboxMessage){notice->row->job, notice->row->config,
							     channel, notice->row->kind,
							     draft->thread, id, subject, body});
	add_recipients(notice->store, message, draft);
	return store_check(notice->store, error) ? message : 0;
}

/* Chat services show "text", in which <!here> and @here would call everybody. */
static char *chat_text(const Notice *notice, const char *summary)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s: %s", notice->job->name, summary);
	g_string_replace(text, "&", "&amp;", 0);
	g_string_replace(text, "<", "&lt;", 0);
	g_string_replace(text, ">", "&gt;", 0);
	g_string_replace(text, "@", "@\u200b", 0);
	g_string_replace(text, "](", "]\u200b(", 0);
	return g_string_free(text, FALSE);
}

int64_t draft_queue_event(const Notice *notice, const char *thread, const char *summary,
			  json_t *details)
{
	g_autofree char *id = text_unique_id();
	g_autofree char *text = chat_text(notice, summary);
	g_autoptr(json_t) event =
		json_pack("{s:i, s:s, s:s, s:o, s:s?, s:o}", "version", EVENT_VERSION, "id", id,
			  "event", event_names[notice->row->kind], "job",
			  json_text(notice->job->name), "thread", thread, "text", json_text(text));

	json_object_update_new(event, details);

	g_autofree char *body = json_to_text(event);
	int64_t message = store_message_add(notice->store,
					    &(OutboxMessage){notice->row->job, notice->row->config,
							     CHANNEL_WEBHOOK, notice->row->kind,
							     thread, id, summary, body});
	store_message_add_recipient(notice->store, message, notice->job->name, false);
	return message;
}
