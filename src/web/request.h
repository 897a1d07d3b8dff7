/* What a client has sent, and whether the site may listen to it. */
#pragma once

#include "sys/error.h"

typedef struct {
	const char *state;
	const char *prefix; /* "" or, for a proxy that passes its prefix on, such as "/bisect" */
	const char *const *hosts; /* the only names that are answered; NULL for any */
	const char *user_header;  /* in which a login proxy names the user; NULL: no triage */
} Site;

/* A header that is missing, or given twice, is NULL. */
typedef struct {
	const char *target; /* its path and query, as they were sent */
	const char *form;   /* the body of a POST; else NULL */
	const char *host, *origin, *fetch_site, *user;
	bool is_forwarded; /* a proxy says that it has passed it on */
} Request;

/* A name or address, perhaps with a port, as in a Host header. */
bool request_is_host(const char *text);

bool request_is_for_site(const Request *request, const Site *site);

/* Refuses, with a WEB_ERROR, a change that is not by a known user on one of the site's pages. */
bool request_may_change(const Request *request, GError **error);
