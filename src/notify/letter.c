#include "notify/letter.h"

#include "mail/message.h"
#include "render/html.h"
#include "store/news.h"
#include "store/outbox.h"
#include "sys/text.h"

#include <string.h>

enum { EVENT_VERSION = 1 };

const char *letter_channel(const News *news)
{
	return news->job->mail.dry_run ? CHANNEL_FILE : CHANNEL_MAIL;
}

char *letter_thread(const Report *report)
{
	return g_strdup_printf("%s/%s", report_status_name(report->status), report->commit.id);
}

/* Mail clients thread by the subject too, so a follow-up keeps it. */
static char *subject_line(const News *news, const Letter *letter, const json_t *thread_start)
{
	const char *prefix = news->job->mail.subject_prefix;

	if (thread_start)
		return g_strconcat("Re: ", json_get_text(thread_start, "subject"), NULL);
	return g_strchug(g_strconcat(prefix ? prefix : "", " ", letter->subject, NULL));
}

static char *signature(const News *news, const Letter *letter)
{
	const JobMail *mail = &news->job->mail;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "Sent by bisect for job %s.\n", news->job->name);
	if (letter->remark)
		g_string_append_printf(text, "%s\n", letter->remark);
	if (letter->author)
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

static char *compose(const News *news, const Letter *letter, MailMessage message, GError **error)
{
	const Report *report = letter->author;
	g_autofree char *signed_by = signature(news, letter);
	g_autofree char *text = g_strconcat(letter->text, "\n-- \n", signed_by, NULL);
	g_autofree char *html = sign_html(letter->html, signed_by);

	message.from = news->job->mail.from;
	message.to = letter->to;
	message.author =
		report ? &(Mailbox){(char *)report->author_name, (char *)report->author_email}
		       : NULL;
	message.date = g_get_real_time() / G_USEC_PER_SEC;
	message.text = text;
	message.html = html;
	message.manifest = letter->manifest;
	return mail_compose(&message, error);
}

static void add_recipients(Store *store, int64_t message, const Letter *letter)
{
	for (const char *const *to = letter->to; *to; to++) {
		g_auto(Mailbox) mailbox = {0};

		if (mailbox_parse(&mailbox, *to, NULL))
			store_message_add_recipient(store, message, mailbox.address, false);
	}
	if (letter->author)
		store_message_add_recipient(store, message, letter->author->author_email, true);
}

int64_t letter_post(const News *news, const Letter *letter, GError **error)
{
	const char *channel = letter_channel(news);
	g_auto(Mailbox) sender = {0};

	if (!mailbox_parse(&sender, news->job->mail.from, error))
		return 0;

	g_autoptr(json_t) start = store_thread_start(news->store, letter->thread, channel);
	g_autofree char *subject = subject_line(news, letter, start);
	g_autofree char *id = mail_new_id(sender.address);
	MailMessage headers = {
		.subject = subject, .id = id, .thread = json_get_text(start, "message_id")};
	g_autofree char *body = compose(news, letter, headers, error);
	if (!body)
		return 0;

	int64_t message = store_message_add(
		news->store, &(OutboxMessage){news->job_id, news->config, channel, news->kind,
					      letter->thread, id, subject, body});
	add_recipients(news->store, message, letter);
	return store_check(news->store, error) ? message : 0;
}

/* Chat services show "text", in which <!here> and @here would call everybody. */
static char *chat_text(const News *news, const char *summary)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s: %s", news->job->name, summary);
	g_string_replace(text, "&", "&amp;", 0);
	g_string_replace(text, "<", "&lt;", 0);
	g_string_replace(text, ">", "&gt;", 0);
	g_string_replace(text, "@", "@\u200b", 0);
	g_string_replace(text, "](", "]\u200b(", 0);
	return g_string_free(text, FALSE);
}

int64_t letter_post_event(const News *news, const char *thread, const char *summary,
			  json_t *details)
{
	g_autofree char *id = text_unique_id();
	g_autofree char *text = chat_text(news, summary);
	g_autoptr(json_t) event =
		json_pack("{s:i, s:s, s:s, s:o, s:s?, s:o}", "version", EVENT_VERSION, "id", id,
			  "event", news->kind, "job", json_text(news->job->name), "thread", thread,
			  "text", json_text(text));

	json_object_update_new(event, details);

	g_autofree char *body = json_to_text(event);
	int64_t message = store_message_add(
		news->store, &(OutboxMessage){news->job_id, news->config, CHANNEL_WEBHOOK,
					      news->kind, thread, id, summary, body});
	store_message_add_recipient(news->store, message, news->job->name, false);
	return message;
}
