#include "mail/webhook.h"

#include "sys/http.h"
#include "sys/text.h"

#include <string.h>

enum { REPLY_SHOWN = 200 };

static char *signature_header(const char *secret, const char *event)
{
	g_autofree char *digest = g_compute_hmac_for_string(
		G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret), event, -1);

	return g_strconcat("X-Bisect-Signature: sha256=", digest, NULL);
}

/* A wrong URL or key can be put right, so only a refusal of the event itself is final. */
static bool refuses_event(long status)
{
	return status == 400 || status == 410 || status == 413 || status == 415 || status == 422;
}

/* Error pages tend to repeat the path that was asked for, which may be the secret. */
static const char *shown_reply(const HttpReply *reply)
{
	return strpbrk(reply->body->str, "/<") ? "" : reply->body->str;
}

SendOutcome webhook_send(const WebhookRoute *route, const char *id, const char *event,
			 char **detail)
{
	g_autofree char *delivery = g_strconcat("X-Bisect-Delivery: ", id, NULL);
	g_autofree char *signature = route->secret ? signature_header(route->secret, event) : NULL;
	const char *headers[] = {"Content-Type: application/json", delivery, signature, NULL};
	HttpRequest post = {"POST", route->url, headers, event, route->ca_file};
	g_auto(HttpReply) reply = {0};
	g_autoptr(GError) error = NULL;

	if (!http_request(&post, &reply, &error)) {
		*detail = g_strconcat("webhook: ", error->message, NULL);
		return SEND_BLOCKED;
	}
	if (reply.status / 100 == 2)
		return SEND_DONE;

	g_autofree char *words = text_clean_line(shown_reply(&reply), REPLY_SHOWN);
	*detail = g_strchomp(g_strdup_printf("webhook: HTTP status %ld %s", reply.status, words));
	if (refuses_event(reply.status))
		return SEND_REFUSED;
	return reply.status >= 500 || reply.status == 408 || reply.status == 429 ? SEND_LATER
										 : SEND_DENIED;
}
