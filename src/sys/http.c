#include "sys/http.h"

#include "sys/file.h"
#include "sys/interrupt.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 30, SILENCE_SECONDS = 60, REQUEST_SECONDS = 600 };
enum { MOST_REDIRECTIONS = 5, BODY_LIMIT = 64 << 20 };

static char *url_part(const char *url, CURLUPart which)
{
	g_autoptr(CURLU) parsed = curl_url();
	char *part = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK ||
	    curl_url_get(parsed, which, &part, CURLU_DEFAULT_PORT) != CURLUE_OK)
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

bool url_same_origin(const char *one, const char *other)
{
	static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_autofree char *first = url_part(one, parts[i]);
		g_autofree char *second = url_part(other, parts[i]);

		if (!first || g_strcmp0(first, second) != 0)
			return false;
	}
	return true;
}

char *url_resolve(const char *base, const char *reference)
{
	g_autoptr(CURLU) parsed = curl_url();
	char *url = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, base, 0) != CURLUE_OK ||
	    curl_url_set(parsed, CURLUPART_URL, reference, 0) != CURLUE_OK ||
	    curl_url_get(parsed, CURLUPART_URL, &url, 0) != CURLUE_OK)
		return NULL;
	char *copy = g_strdup(url);
	curl_free(url);
	return copy;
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

void transfer_trust(CURL *curl, const char *ca_file)
{
	if (!ca_file)
		return;
	curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
	/* libcurl would also search the system's folder of authorities. */
	curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

void http_reply_clear(HttpReply *reply)
{
	if (reply->body)
		g_string_free(g_steal_pointer(&reply->body), true);
	g_clear_pointer(&reply->headers, g_hash_table_unref);
}

static size_t keep_body(char *data, size_t size, size_t count, void *body_pointer)
{
	GString *body = body_pointer;

	g_string_append_len(body, data, (gssize)(size * count));
	return body->len > BODY_LIMIT ? 0 : size * count;
}

static GHashTable *read_headers(CURL *curl)
{
	GHashTable *headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	for (struct curl_header *header = NULL;
	     (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header));) {
		char *name = g_ascii_strdown(header->name, -1);
		const char *earlier = g_hash_table_lookup(headers, name);

		g_hash_table_insert(headers, name,
				    earlier ? g_strconcat(earlier, ", ", header->value, NULL)
					    : g_strdup(header->value));
	}
	return headers;
}

static bool perform(CURL *curl, const char *ca_file, HttpReply *reply, GError **error)
{
	char detail[CURL_ERROR_SIZE] = "";

	transfer_trust(curl, ca_file);
	*reply = (HttpReply){.body = g_string_new(NULL)};
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply->body);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);

	CURLcode code = curl_easy_perform(curl);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
	if (reply->body->len > BODY_LIMIT)
		return error_set(error, "the reply is larger than %d MiB", BODY_LIMIT >> 20);
	if (code != CURLE_OK)
		return interrupt_check(error) &&
		       error_set_code(error, ERROR_TRANSIENT, "%s",
				      *detail ? detail : curl_easy_strerror(code));
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
	reply->headers = read_headers(curl);
	return true;
}

static bool check_status(long status, GError **error)
{
	bool may_pass = status >= 500 || status == 408 || status == 429;

	return status / 100 == 2 || error_set_code(error, may_pass ? ERROR_TRANSIENT : ERROR_FAILED,
						   "the server answered with status %ld", status);
}

static size_t read_upload(char *buffer, size_t size, size_t count, void *fd)
{
	ssize_t got = read(*(Fd *)fd, buffer, size * count);

	return got < 0 ? CURL_READFUNC_ABORT : (size_t)got;
}

bool http_put(const HttpPut *put, GError **error)
{
	g_auto(Fd) fd = open(put->path, O_RDONLY | O_CLOEXEC);
	g_auto(HttpReply) reply = {0};
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return error_set_errno(error, "cannot read %s", put->path);

	g_autoptr(CURL) curl = transfer_new(put->url, "http,https", error);
	if (!curl)
		return false;
	if (put->token) {
		curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
		curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, put->token);
	}
	curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
	curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)status.st_size);
	curl_easy_setopt(curl, CURLOPT_READFUNCTION, read_upload);
	curl_easy_setopt(curl, CURLOPT_READDATA, &fd);
	return perform(curl, put->ca_file, &reply, error) && check_status(reply.status, error);
}

bool http_get(const char *url, HttpReply *reply, GError **error)
{
	g_autofree char *scheme = url_part(url, CURLUPART_SCHEME);
	g_autoptr(CURL) curl = transfer_new(url, "http,https", error);

	if (!curl)
		return false;
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
			 g_str_equal(scheme, "https") ? "https" : "http,https");
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTIONS);
	return perform(curl, NULL, reply, error) && check_status(reply->status, error);
}

bool http_request(const HttpRequest *request, HttpReply *reply, GError **error)
{
	g_autoptr(CurlList) list = curl_slist_append(NULL, "Expect:");
	g_autoptr(CURL) curl = transfer_new(request->url, "http,https", error);

	if (!curl)
		return false;
	for (const char *const *header = request->headers; *header; header++)
		list = curl_slist_append(list, *header);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	if (request->body)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);
	return perform(curl, request->ca_file, reply, error);
}

const char *http_header(const HttpReply *reply, const char *name)
{
	return g_hash_table_lookup(reply->headers, name);
}
