/* What a client may put in an address. Every refusal is a WEB_ERROR. */
#pragma once

#include "web/page.h"

/* Undoes percent-encoding. Refuses what is not then UTF-8 without control characters. */
char *parameter_decode(const char *encoded, GError **error);

bool parameter_check(const Parameter *parameter, const char *value, GError **error);

GHashTable *parameters_new(void);

/*
 * Adds names and values from a query string, which may be NULL. `known` has MOST_PARAMETERS
 * members. An empty value, as a form sends for a field left blank, counts as not given. After a
 * refusal `values` still has all that could be read.
 */
bool parameters_parse(GHashTable *values, const char *query, const Parameter *known,
		      GError **error);
