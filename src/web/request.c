#include "web/request.h"

#include "web/page.h"

enum { LONGEST_USER = 200 };

bool request_is_host(const char *text)
{
	return text &&
	       g_regex_match_simple("^([\\w.-]+|\\[[0-9a-f:.]+\\])(:[0-9]{1,5})?$", text,
				    G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

/* A name without a port stands for any. */
static bool names(const char *name, const char *host)
{
	size_t length = strlen(name);

	return g_ascii_strncasecmp(name, host, length) == 0 && strchr(":", host[length]);
}

bool request_is_for_site(const Request *request, const Site *site)
{
	if (!site->hosts)
		return true;
	for (const char *const *name = site->hosts; request_is_host(request->host) && *name; name++)
		if (names(*name, request->host))
			return true;
	return false;
}

/* A browser says where every form comes from, and no page can make it say otherwise. */
static bool is_from_own_page(const Request *request)
{
	static const char *const schemes[][2] = {{"http://", ":80"}, {"https://", ":443"}};

	if (!request->origin || !request->host ||
	    (request->fetch_site && !g_str_equal(request->fetch_site, "same-origin")))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
		g_autofree char *own = g_strconcat(schemes[i][0], request->host, NULL);
		g_autofree char *with_port = g_strconcat(request->origin, schemes[i][1], NULL);

		if (g_ascii_strcasecmp(own, request->origin) == 0 ||
		    g_ascii_strcasecmp(own, with_port) == 0)
			return true;
	}
	return false;
}

bool request_may_change(const Request *request, GError **error)
{
	if (!is_from_own_page(request))
		return page_refuse(error, HTTP_FORBIDDEN,
				   "Nothing was changed, as the request's Origin is not this site. "
				   "A proxy must pass the Host header on as it came.");
	if (!request->user || !*request->user || strlen(request->user) > LONGEST_USER)
		return page_refuse(
			error, HTTP_FORBIDDEN,
			"Nothing was changed, as the login proxy did not name one user.");
	return true;
}
