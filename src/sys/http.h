/* Transfers through libcurl that keep to a time limit and stop at a signal. */
#pragma once

#include "sys/error.h"

#include <curl/curl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)
typedef struct curl_slist CurlList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CurlList, curl_slist_free_all)

/*
 * A handle for `url` that gives up after a minute without progress. `protocols` lists the schemes
 * allowed, such as "http,https". A loopback address is never reached through a proxy.
 */
CURL *transfer_new(const char *url, const char *protocols, GError **error);

/* Trusts only the certificates in `ca_file`. NULL leaves those of the system. */
void transfer_trust(CURL *curl, const char *ca_file);

bool url_is_loopback(const char *url);

/* Whether both have the same scheme, host and port. */
bool url_same_origin(const char *one, const char *other);

/* Where a link or a redirection at `base` leads; NULL if it is malformed. */
char *url_resolve(const char *base, const char *reference);

/* A body above 64 MiB is an error. */
typedef struct {
	long status;
	GString *body;
	GHashTable *headers;
} HttpReply;

void http_reply_clear(HttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpReply, http_reply_clear)

typedef struct {
	const char *method, *url;
	const char *const *headers; /* NULL-terminated */
	const char *body;           /* or NULL */
	const char *ca_file;        /* or NULL */
} HttpRequest;

/*
 * Follows no redirection. Any status is a reply; to get none is ERROR_TRANSIENT. No error quotes
 * the URL's path, which may be a secret.
 */
bool http_request(const HttpRequest *request, HttpReply *reply, GError **error);

/* By its name in lower case; or NULL. Those that are repeated are joined by commas. */
const char *http_header(const HttpReply *reply, const char *name);

typedef struct {
	const char *url;
	const char *path;    /* the file to send */
	const char *token;   /* sent as a bearer token, or NULL */
	const char *ca_file; /* or NULL */
} HttpPut;

/* These two fail unless the status is 2xx, with ERROR_TRANSIENT if a later try may work. */
bool http_put(const HttpPut *put, GError **error);

/* Follows redirections, never from https to http. */
bool http_get(const char *url, HttpReply *reply, GError **error);
