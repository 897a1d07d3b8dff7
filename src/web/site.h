/* What is at each address. docs/dashboard.md lists them. */
#pragma once

#include "store/db.h"
#include "web/reply.h"

typedef struct {
	const char *state;
	const char *prefix; /* "" or, for a proxy that passes its prefix on, such as "/bisect" */
} Site;

/* `target` is a request's path and query, as they were sent. Any thread may call this. */
Reply site_answer(const Site *site, const char *target);
