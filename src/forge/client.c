#include "forge/client.h"

#include "state/paths.h"
#include "sys/file.h"
#include "sys/http.h"
#include "sys/text.h"

#include <math.h>

enum { MOST_PAGES = 100, MOST_REDIRECTIONS = 3, MESSAGE_SHOWN = 200 };
/* GitHub asks for a minute where it names no time. No limit of theirs lasts beyond an hour. */
enum { DEFAULT_WAIT = 60, LONGEST_WAIT = 3600 };

static double now(void)
{
	return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static bool read_token(ForgeClient *client, GError **error)
{
	client->token = job_secret_read(&client->settings->token, error);
	if (!client->token)
		return false;
	for (const char *c = g_strstrip(client->token); *c; c++)
		if (!g_ascii_isgraph(*c))
			return error_set(error,
					 "the token has a space or a character beyond ASCII");
	return true;
}

bool forge_client_init(ForgeClient *client, const JobReviews *settings, const char *state,
		       char *root, char *project, GError **error)
{
	g_autofree char *user = g_strconcat(
		root, " ", settings->token.file ? settings->token.file : settings->token.env, NULL);
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, user, -1);

	*client = (ForgeClient){settings, project, root, .used = json_object()};
	if (state) {
		client->limit_path = state_entry(state, STATE_FORGES, "%.16s.limit", name);

		g_autoptr(json_t) limit = json_read_file(client->limit_path, NULL);
		double until = json_get_number(limit, "until");

		/* Further ahead, the clock has been set back since. */
		client->retry_at = until <= now() + LONGEST_WAIT ? until : 0;
	}
	return read_token(client, error);
}

void forge_client_clear(ForgeClient *client)
{
	g_free(client->project);
	g_free(client->root);
	g_free(client->token);
	g_free(client->limit_path);
	json_decref(client->known);
	json_decref(client->used);
}

/* GitHub's names begin with "x-", and GitLab's do not. */
static const char *limit_header(const HttpReply *reply, const char *name)
{
	const char *value = http_header(reply, name);

	return value ? value : http_header(reply, name + strlen("x-"));
}

/* Seconds for which the reply forbids requests. */
static double demanded_wait(const HttpReply *reply)
{
	const char *after = http_header(reply, "retry-after"), *date = http_header(reply, "date");
	const char *reset = limit_header(reply, "x-ratelimit-reset");
	/* A time is by the forge's clock, which ours may be ahead of. */
	double sent =
		date && curl_getdate(date, NULL) > 0 ? (double)curl_getdate(date, NULL) : now();

	if (after && reply->status >= 400)
		return fmax(1, g_ascii_isdigit(*after) ? g_ascii_strtod(after, NULL)
						       : (double)curl_getdate(after, NULL) - sent);
	if (reset && g_strcmp0(limit_header(reply, "x-ratelimit-remaining"), "0") == 0)
		return fmax(1, g_ascii_strtod(reset, NULL) - sent);
	if (reply->status == 429 ||
	    (reply->status == 403 && strstr(reply->body->str, "rate limit")))
		return DEFAULT_WAIT;
	return 0;
}

static void note_limit(ForgeClient *client, double wait)
{
	client->retry_at = now() + fmin(wait, LONGEST_WAIT);
	if (!client->limit_path)
		return;

	g_autofree char *folder = g_path_get_dirname(client->limit_path);
	g_autoptr(json_t) limit = json_pack("{s:f}", "until", client->retry_at);
	/* Without the note, the next worker is told by the forge itself. */
	if (file_make_folder(folder, NULL))
		json_write_file(client->limit_path, limit, NULL);
}

static bool explain_limit(const ForgeClient *client, GError **error)
{
	g_autofree char *time = text_time((int64_t)ceil(client->retry_at));

	return error_set_code(error, ERROR_TRANSIENT, "the forge allows no request before %s",
			      time);
}

/* GitHub lists causes under "errors". GitLab gives objects too, and OAuth's members for a token. */
static GString *read_causes(const HttpReply *reply)
{
	static const char *const keys[] = {"message", "errors", "error", "error_description"};
	g_autoptr(json_t) body = json_loads(reply->body->str, 0, NULL);
	GString *causes = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		const json_t *value = json_object_get(body, keys[i]);
		g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value))
							      : json_to_text(value);

		if (text && !json_is_null(value))
			g_string_append_printf(causes, ": %s", text);
	}
	return causes;
}

static bool explain_refusal(const ForgeClient *client, const HttpReply *reply, GError **error)
{
	g_autoptr(GString) message = read_causes(reply);
	long status = reply->status;
	bool may_pass = status >= 500 || status == 408 || status == 409;

	/* Gitea repeats a token that it does not know. */
	g_string_replace(message, client->token, "***", 0);

	g_autofree char *words = text_clean_line(message->str, MESSAGE_SHOWN);
	return error_set_code(error, may_pass ? ERROR_TRANSIENT : ERROR_FAILED,
			      "the forge answered with status %ld%s%s", status, words,
			      status == 401 || status == 403 ? "; check the token and its rights"
							     : "");
}

/* The URL that a reply to `base` points to, if the token may go there. */
static char *follow(const ForgeClient *client, const char *base, const char *reference,
		    GError **error)
{
	g_autofree char *url = url_resolve(base, reference);

	if (url && url_same_origin(url, client->root))
		return g_steal_pointer(&url);
	error_set(error,
		  "the forge points to another address than %s, where the token is not "
		  "sent; if it has moved, change \"url\" in \"reviews\"",
		  client->root);
	return NULL;
}

static bool exchange(ForgeClient *client, HttpRequest request, const char *etag, HttpReply *reply,
		     GError **error)
{
	g_autofree char *authorization = g_strconcat("Authorization: Bearer ", client->token, NULL);
	g_autofree char *condition = etag ? g_strconcat("If-None-Match: ", etag, NULL) : NULL;

	client->status = 0;
	if (client->retry_at > now())
		return explain_limit(client, error);
	request.headers = (const char *[]){authorization, "Accept: application/json",
					   "Content-Type: application/json", condition, NULL};
	request.ca_file = client->settings->ca_file;
	if (!http_request(&request, reply, error))
		return error_prefix(error, "the forge");
	client->status = reply->status;

	double wait = demanded_wait(reply);
	if (wait > 0)
		note_limit(client, wait);
	if (reply->status < 400)
		return true;
	return wait > 0 ? explain_limit(client, error) : explain_refusal(client, reply, error);
}

static char *find_next(const char *links)
{
	g_autoptr(GRegex) pattern =
		g_regex_new("<([^>]*)>[^<]*\\brel=\"?next\\b", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return links && g_regex_match(pattern, links, 0, &match) ? g_match_info_fetch(match, 1)
								 : NULL;
}

/* As it is remembered: {"body", "next", "etag"}. */
static json_t *read_reply(const HttpReply *reply, GError **error)
{
	json_t *body = json_loads(reply->body->str, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	g_autofree char *next = find_next(http_header(reply, "link"));

	if (!body || reply->status / 100 != 2) {
		json_decref(body);
		error_set(error,
			  "the reply, with status %ld, is not that of a forge's API; check "
			  "\"url\" and \"forge\" in \"reviews\"",
			  reply->status);
		return NULL;
	}
	return json_pack("{s:o, s:o, s:o}", "body", body, "next", json_text(next), "etag",
			 json_text(http_header(reply, "etag")));
}

static json_t *ask(ForgeClient *client, HttpRequest request, unsigned redirections, GError **error)
{
	bool is_get = g_str_equal(request.method, "GET");
	json_t *known = is_get ? json_object_get(client->known, request.url) : NULL;
	g_auto(HttpReply) reply = {0};

	if (!exchange(client, request, json_get_text(known, "etag"), &reply, error))
		return NULL;

	const char *location = http_header(&reply, "location");
	if (reply.status / 100 == 3 && location && redirections < MOST_REDIRECTIONS) {
		g_autofree char *url = follow(client, request.url, location, error);

		request.url = url;
		return url ? ask(client, request, redirections + 1, error) : NULL;
	}

	json_t *answer =
		known && reply.status == 304 ? json_incref(known) : read_reply(&reply, error);
	/* A last page that is full could stay the same, and yet gain one after it. */
	if (is_get && json_get_text(answer, "etag") &&
	    (json_get_text(answer, "next") ||
	     json_array_size(json_object_get(answer, "body")) < FORGE_PAGE_SIZE))
		json_object_set(client->used, request.url, answer);
	return answer;
}

json_t *forge_request(ForgeClient *client, const char *method, const char *path, const json_t *body,
		      GError **error)
{
	g_autofree char *url = g_strconcat(client->project, path, NULL);
	g_autofree char *text = body ? json_to_text(body) : NULL;
	g_autoptr(json_t) answer = ask(client, (HttpRequest){method, url, .body = text}, 0, error);

	return json_incref(json_object_get(answer, "body"));
}

/* `next` is set to the reference of the page after it, or to NULL. */
static bool add_page(ForgeClient *client, const char *url, json_t *items, char **next,
		     GError **error)
{
	g_autoptr(json_t) answer = ask(client, (HttpRequest){"GET", url}, 0, error);
	json_t *page = json_object_get(answer, "body");

	if (!answer)
		return false;
	/* Gitea gives null for an empty list. */
	if (!json_is_array(page) && !json_is_null(page))
		return error_set(error, "the forge gave no list where its API has one");
	json_array_extend(items, page);
	*next = g_strdup(json_get_text(answer, "next"));
	return true;
}

json_t *forge_page(ForgeClient *client, const char *url, GError **error)
{
	g_autoptr(json_t) items = json_array();
	g_autofree char *next = NULL;

	return add_page(client, url, items, &next, error) ? g_steal_pointer(&items) : NULL;
}

json_t *forge_list(ForgeClient *client, const char *path, GError **error)
{
	g_autoptr(json_t) items = json_array();
	g_autofree char *url = g_strconcat(client->project, path, NULL);

	for (unsigned page = 0; page < MOST_PAGES; page++) {
		g_autofree char *here = g_steal_pointer(&url), *next = NULL;

		if (!add_page(client, here, items, &next, error))
			return NULL;
		if (!next)
			return g_steal_pointer(&items);
		url = follow(client, here, next, error);
		if (!url)
			return NULL;
	}
	error_set(error, "a list of the forge has more than %d pages", MOST_PAGES);
	return NULL;
}
