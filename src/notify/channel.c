#include "notify/channel.h"

#include "mail/address.h"
#include "mail/chat.h"
#include "mail/webhook.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/http.h"
#include "sys/record.h"

#include <string.h>

/* A route, and the strings that it borrows. */
typedef struct {
	MailRoute route;
	Mailbox sender;
	char *password;
} Relay;

typedef struct {
	WebhookRoute route;
	char *url, *secret;
} Hook;

static void relay_clear(Relay *relay)
{
	mailbox_clear(&relay->sender);
	g_free(relay->password);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Relay, relay_clear)

static void hook_clear(Hook *hook)
{
	g_free(hook->url);
	g_free(hook->secret);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hook, hook_clear)

static bool read_secret(const JobSecret *secret, char **value, GError **error)
{
	if (!secret->file && !secret->env)
		return true;
	*value = job_secret_read(secret, error);
	return *value != NULL;
}

static bool relay_init(Relay *relay, const JobMail *mail, GError **error)
{
	if (!mail->enabled)
		return error_set(error, "the job no longer has \"mail\"");
	if (!mailbox_parse(&relay->sender, mail->from, error) ||
	    (!mail->dry_run && !read_secret(&mail->password, &relay->password, error)))
		return false;
	relay->route = (MailRoute){.smtp = mail->smtp,
				   .sendmail = mail->sendmail,
				   .sender = relay->sender.address,
				   .ehlo_name = mail->ehlo_name,
				   .user = mail->user,
				   .password = relay->password,
				   .ca_file = mail->ca_file,
				   .allow_plain_text = mail->allow_plain_text};
	return true;
}

static bool hook_init(Hook *hook, const JobWebhook *webhook, GError **error)
{
	if (!webhook->enabled) {
		error_set(error, "the job no longer has \"webhook\"");
		return false;
	}
	if (!read_secret(&webhook->secret_url, &hook->url, error) ||
	    !read_secret(&webhook->secret, &hook->secret, error))
		return false;
	hook->route = (WebhookRoute){hook->url ? g_strstrip(hook->url) : webhook->url, hook->secret,
				     webhook->ca_file};
	return true;
}

char *deliver_file_path(const char *state, const char *id)
{
	return state_entry(state, STATE_OUTBOX, "%.*s.eml", (int)strcspn(id, "@"), id);
}

SendOutcome deliver_file(const char *state, const char *id, const char *message, char **detail)
{
	g_autofree char *path = deliver_file_path(state, id);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;

	if (file_make_folder(folder, &error) &&
	    file_write_atomic(path, message, strlen(message), &error))
		return SEND_DONE;
	*detail = g_strdup(error->message);
	return SEND_BLOCKED;
}

SendOutcome deliver_mail(const Job *job, const char *recipient, const char *message, char **detail)
{
	g_auto(Relay) relay = {0};
	g_autoptr(GError) error = NULL;

	if (job->mail.dry_run)
		error_set(&error, "the job's mail is now a dry run");
	else if (relay_init(&relay, &job->mail, &error))
		return mail_send(&relay.route, recipient, message, detail);
	*detail = g_strdup(error->message);
	return job->mail.dry_run ? SEND_BLOCKED : SEND_DENIED;
}

SendOutcome deliver_webhook(const Job *job, const char *id, const char *summary, const char *event,
			    char **detail)
{
	g_auto(Hook) hook = {0};
	g_autoptr(GError) error = NULL;

	if (!hook_init(&hook, &job->webhook, &error)) {
		*detail = g_strdup(error->message);
		return SEND_DENIED;
	}

	WebhookFormat format = word_index(webhook_format_names, job->webhook.format);
	if (format == WEBHOOK_JSON)
		return webhook_send(&hook.route, id, event, detail);

	g_autoptr(json_t) members = json_loads(event, 0, NULL);
	g_autofree char *body =
		chat_body(format, job->name, summary, json_get_text(members, "url"));
	/* Otherwise Discord answers before it knows whether it can keep the message. */
	g_autofree char *waiting = g_strconcat(
		hook.route.url, strchr(hook.route.url, '?') ? "&" : "?", "wait=true", NULL);

	if (format == WEBHOOK_DISCORD && !strstr(hook.route.url, "wait="))
		hook.route.url = waiting;
	return webhook_send(&hook.route, id, body, detail);
}

static bool check_addresses(char **addresses, GError **error)
{
	for (; *addresses; addresses++) {
		g_auto(Mailbox) mailbox = {0};

		if (!mailbox_parse(&mailbox, *addresses, error))
			return false;
	}
	return true;
}

bool deliver_check_mail(const Job *job, char **summary, GError **error)
{
	const JobMail *mail = &job->mail;
	g_auto(Relay) relay = {0};

	if (!relay_init(&relay, mail, error) || !check_addresses(mail->to, error) ||
	    !check_addresses(mail->maintainers, error))
		return false;
	if (mail->opt_out_file) {
		g_auto(GStrv) patterns = mail_address_read_patterns(mail->opt_out_file, error);

		if (!patterns)
			return false;
	}
	if (!mail->dry_run && !mail_check_route(&relay.route, error))
		return false;

	if (mail->dry_run)
		*summary =
			g_strdup("a dry run: messages are written to the state folder's outbox/");
	else if (!mail->smtp)
		*summary = g_strdup_printf("messages are handed to %s", mail->sendmail);
	else
		*summary = g_strdup_printf("%s answers%s", mail->smtp,
					   mail->user ? " and does not refuse the login" : "");
	return true;
}

bool deliver_check_webhook(const Job *job, GError **error)
{
	g_auto(Hook) hook = {0};

	if (!hook_init(&hook, &job->webhook, error))
		return false;
	g_autoptr(CURL) transfer = transfer_new(hook.route.url, "http,https", error);
	return transfer != NULL;
}
