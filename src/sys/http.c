#include "sys/http.h"

#include "sys/interrupt.h"

#include <arpa/inet.h>
#include <string.h>

enum { CONNECT_SECONDS = 30, SILENCE_SECONDS = 60, POST_SECONDS = 600, REPLY_LIMIT = 1 << 20 };

static char *url_part(const char *url, CURLUPart which)
{
	g_autoptr(CURLU) parsed = curl_url();
	char *part = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK ||
	    curl_url_get(parsed, which, &part, 0) != CURLUE_OK)
		return NULL;
	char *copy = g_ascii_strdown(part, -1);
	curl_free(part);
	return copy;
}

bool url_is_loopback(const char *url)
{
	g_autofree char *host = url_part(url, CURLUPART_HOST);
	struct in_addr address;

	if (!host)
		return false;
	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
	return g_str_equal(host, "localhost") || g_str_equal(host, "[::1]");
}

static int stop_at_signal(void *data G_GNUC_UNUSED, curl_off_t to_receive G_GNUC_UNUSED,
			  curl_off_t received G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
			  curl_off_t sent G_GNUC_UNUSED)
{
	return interrupt_signal() != 0;
}

CURL *transfer_new(const char *url, const char *protocols, GError **error)
{
	g_autofree char *scheme = url_part(url, CURLUPART_SCHEME);
	g_auto(GStrv) allowed = g_strsplit(protocols, ",", -1);

	if (!scheme || !g_strv_contains((const char *const *)allowed, scheme)) {
		error_set(error, "the URL is malformed, or its scheme is not one of %s", protocols);
		return NULL;
	}
	CURL *curl = curl_easy_init();
	if (!curl) {
		error_set_code(error, ERROR_TRANSIENT, "libcurl cannot start");
		return NULL;
	}
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_at_signal);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
	if (url_is_loopback(url))
		curl_easy_setopt(curl, CURLOPT_PROXY, "");
	return curl;
}

void http_reply_clear(HttpReply *reply)
{
	if (reply->body)
		g_string_free(g_steal_pointer(&reply->body), true);
}

static size_t keep_reply(char *data, size_t size, size_t count, void *body_pointer)
{
	GString *body = body_pointer;

	g_string_append_len(body, data, MIN(size * count, REPLY_LIMIT - body->len));
	return size * count;
}

bool http_post(const HttpPost *post, HttpReply *reply, GError **error)
{
	char detail[CURL_ERROR_SIZE] = "";
	g_autoptr(CurlList) list = curl_slist_append(NULL, "Expect:");
	g_autoptr(CURL) curl = transfer_new(post->url, "http,https", error);

	if (!curl)
		return false;
	for (const char *const *header = post->headers; *header; header++)
		list = curl_slist_append(list, *header);
	if (post->ca_file)
		curl_easy_setopt(curl, CURLOPT_CAINFO, post->ca_file);
	*reply = (HttpReply){.body = g_string_new(NULL)};
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, post->body);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)POST_SECONDS);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply->body);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);

	CURLcode code = curl_easy_perform(curl);
	if (code != CURLE_OK)
		return interrupt_check(error) &&
		       error_set_code(error, ERROR_TRANSIENT, "%s",
				      *detail ? detail : curl_easy_strerror(code));
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
	return true;
}
