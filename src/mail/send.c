#include "mail/send.h"

#include "mail/address.h"
#include "sys/http.h"
#include "sys/process.h"
#include "sys/text.h"

#include <string.h>
#include <sysexits.h>

enum { DETAIL_LIMIT = 300, SEND_SECONDS = 600, REPLY_SECONDS = 300, CHECK_SECONDS = 30 };

/* One conversation with a server. Without a message, it ends after the login. */
typedef struct {
	const MailRoute *route;
	const char *recipient;
	const char *message;
	size_t size, sent;
	bool recipient_named; /* from here on, a refusal is about this message */
	CURLcode code;
	long status;
	char failure[CURL_ERROR_SIZE];
	char refusal[DETAIL_LIMIT];
} Session;

static size_t feed_message(char *buffer, size_t size, size_t count, void *data)
{
	Session *session = data;
	size_t length = MIN(size * count, session->size - session->sent);

	memcpy(buffer, session->message + session->sent, length);
	session->sent += length;
	return length;
}

static size_t discard(char *data G_GNUC_UNUSED, size_t size, size_t count, void *user G_GNUC_UNUSED)
{
	return size * count;
}

/* libcurl reports neither the server's words nor the command that they answer. */
static int follow_dialogue(CURL *curl G_GNUC_UNUSED, curl_infotype type, char *line, size_t size,
			   void *data)
{
	Session *session = data;

	if (type == CURLINFO_HEADER_OUT && size > 4 && memcmp(line, "RCPT", 4) == 0)
		session->recipient_named = true;
	if (type == CURLINFO_HEADER_IN && size > 3 && (*line == '4' || *line == '5') &&
	    !session->status) {
		g_snprintf(session->refusal, sizeof session->refusal, "%.*s", (int)size, line);
		if (session->recipient_named)
			session->status = (long)g_ascii_strtoll(session->refusal, NULL, 10);
	}
	return 0;
}

static void set_login(CURL *curl, const MailRoute *route)
{
	transfer_trust(curl, route->ca_file);
	if (route->user) {
		curl_easy_setopt(curl, CURLOPT_USERNAME, route->user);
		curl_easy_setopt(curl, CURLOPT_PASSWORD, route->password ? route->password : "");
	}
}

/* libcurl says EHLO with the URL's path, or else with a bare host name, which servers may refuse.
 */
static char *greeting_url(const MailRoute *route)
{
	const char *path = strchr(strstr(route->smtp, "://") + strlen("://"), '/');
	const char *name = route->ehlo_name, *host = g_get_host_name();

	if (!name && path && path[1])
		return g_strdup(route->smtp);
	if (!name)
		name = strchr(host, '.') ? host : mail_address_domain(route->sender);

	g_autofree char *server =
		g_strndup(route->smtp, path ? (size_t)(path - route->smtp) : strlen(route->smtp));
	return g_strconcat(server, "/", name, NULL);
}

static void converse(Session *session, curl_usessl tls)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *sender = g_strdup_printf("<%s>", session->route->sender);
	g_autoptr(CurlList) recipients = NULL;
	g_autofree char *url = greeting_url(session->route);
	g_autoptr(CURL) curl = transfer_new(url, "smtp,smtps", &error);

	if (!curl) {
		session->code = CURLE_URL_MALFORMAT;
		g_strlcpy(session->failure, error->message, sizeof session->failure);
		return;
	}
	set_login(curl, session->route);
	curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)tls);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, session->failure);
	curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, follow_dialogue);
	curl_easy_setopt(curl, CURLOPT_DEBUGDATA, session);
	curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
	if (session->message) {
		recipients = curl_slist_append(NULL, session->recipient);
		curl_easy_setopt(curl, CURLOPT_MAIL_FROM, sender);
		curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
		curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
		curl_easy_setopt(curl, CURLOPT_READFUNCTION, feed_message);
		curl_easy_setopt(curl, CURLOPT_READDATA, session);
		curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)SEND_SECONDS);
		/* To give up on a server that is still scanning the message would send it twice. */
		curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)REPLY_SECONDS);
		curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, (long)REPLY_SECONDS);
	} else {
		curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "NOOP");
		curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)CHECK_SECONDS);
	}
	session->code = curl_easy_perform(curl);
}

/* A local relay often offers TLS with a certificate of its own making. */
static void run_session(Session *session)
{
	const MailRoute *route = session->route;
	bool tls_optional =
		route->allow_plain_text || (!route->user && url_is_loopback(route->smtp));
	Session fresh = *session;

	converse(session, tls_optional ? CURLUSESSL_TRY : CURLUSESSL_ALL);
	if (tls_optional && !route->ca_file && session->code == CURLE_PEER_FAILED_VERIFICATION) {
		*session = fresh;
		converse(session, CURLUSESSL_NONE);
	}
}

static const char *remedy_for(CURLcode code)
{
	switch (code) {
	case CURLE_USE_SSL_FAILED:
		return "; mail needs TLS: use smtps://, or set \"allow_plain_text\"";
	case CURLE_PEER_FAILED_VERIFICATION:
		return "; name the server's authority in \"ca_file\"";
	case CURLE_LOGIN_DENIED:
		return "; check \"user\" and the password";
	default:
		return "";
	}
}

static char *describe_failure(Session *session)
{
	const char *failure =
		*session->failure ? session->failure : curl_easy_strerror(session->code);
	g_autofree char *server = text_redact(session->route->smtp);
	g_autofree char *text = g_strdup_printf(
		"%s: %s%s", server, *session->refusal ? g_strchomp(session->refusal) : failure,
		remedy_for(session->code));

	return text_clean_line(text, 2 * DETAIL_LIMIT);
}

static bool is_denial(const Session *session)
{
	return *session->refusal ? *session->refusal == '5' : *remedy_for(session->code) != '\0';
}

static SendOutcome send_by_smtp(const MailRoute *route, const char *recipient, const char *message,
				char **detail)
{
	enum { LOGIN_REQUIRED = 530, CLOSING = 421 };
	Session session = {route, recipient, message, strlen(message)};

	run_session(&session);
	if (session.code == CURLE_OK)
		return SEND_DONE;
	*detail = describe_failure(&session);
	if (session.status == LOGIN_REQUIRED || (!session.status && is_denial(&session)))
		return SEND_DENIED;
	if (!session.status || session.status == CLOSING)
		return SEND_BLOCKED;
	return session.status >= 500 ? SEND_REFUSED : SEND_LATER;
}

static SendOutcome send_by_program(const MailRoute *route, const char *recipient,
				   const char *message, char **detail)
{
	g_auto(GStrv) lines = g_strsplit(message, "\r\n", -1);
	char *local_form = g_strjoinv("\n", lines);
	g_autoptr(GBytes) input = g_bytes_new_take(local_form, strlen(local_form));
	const char *argv[] = {route->sendmail, "-i", "-f", route->sender, "--", recipient, NULL};
	Command command = {.argv = argv, .input = input, .time_limit = SEND_SECONDS};
	g_auto(CommandResult) result = {0};
	g_autoptr(GError) error = NULL;

	if (!command_run(&command, &result, &error)) {
		*detail = g_strdup(error->message);
		return error_is(error, ERROR_TRANSIENT) || error_is(error, ERROR_INTERRUPTED)
			       ? SEND_BLOCKED
			       : SEND_DENIED;
	}
	if (command_succeeded(&result))
		return SEND_DONE;

	g_autofree char *end = command_describe_end(&result);
	g_autofree char *words = text_clean_line(g_strstrip(result.errors->str), DETAIL_LIMIT);
	*detail = g_strdup_printf("%s %s%s%s", route->sendmail, end, *words ? ": " : "", words);
	switch (result.exit_status) {
	case EX_DATAERR:
	case EX_NOUSER:
	case EX_NOHOST:
		return SEND_REFUSED;
	case EX_TEMPFAIL:
		return SEND_LATER;
	default:
		return result.exit_status > 0 ? SEND_DENIED : SEND_LATER;
	}
}

SendOutcome mail_send(const MailRoute *route, const char *recipient, const char *message,
		      char **detail)
{
	if (!mail_address_is_valid(recipient)) {
		*detail = g_strdup("the recipient is not one plain mail address");
		return SEND_REFUSED;
	}
	return route->smtp ? send_by_smtp(route, recipient, message, detail)
			   : send_by_program(route, recipient, message, detail);
}

bool mail_check_route(const MailRoute *route, GError **error)
{
	if (!route->smtp) {
		g_autofree char *program = g_find_program_in_path(route->sendmail);

		return program || error_set(error, "%s is not a program; correct \"sendmail\"",
					    route->sendmail);
	}
	Session session = {route};
	run_session(&session);
	if (session.code == CURLE_OK)
		return true;

	g_autofree char *detail = describe_failure(&session);
	return error_set(error, "%s", detail);
}
