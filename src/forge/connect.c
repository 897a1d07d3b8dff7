#include "forge/connect.h"

const ForgeApi *forge_api(const JobReviews *settings)
{
	static const ForgeApi *const apis[] = {[FORGE_GITHUB] = &github_api,
					       [FORGE_GITLAB] = &gitlab_api,
					       [FORGE_GITEA] = &gitea_api};

	return apis[word_index(forge_names, settings->forge)];
}

static char *home_url(const JobReviews *settings)
{
	char *url = g_strdup(settings->url);

	while (g_str_has_suffix(url, "/"))
		url[strlen(url) - 1] = '\0';
	return url;
}

char *forge_project_url(const JobReviews *settings)
{
	g_autofree char *home = home_url(settings);

	return g_strconcat(home, "/", settings->project, NULL);
}

char *forge_api_root(const JobReviews *settings)
{
	g_autofree char *home = home_url(settings);

	return forge_api(settings)->root(home);
}

bool forge_connect(ForgeClient *client, const JobReviews *settings, const char *state,
		   GError **error)
{
	const ForgeApi *api = forge_api(settings);
	g_autofree char *name =
		g_uri_escape_string(settings->project, api->escapes_project ? NULL : "/", FALSE);
	char *root = forge_api_root(settings);

	return forge_client_init(client, settings, state, root,
				 g_strjoin("/", root, api->projects, name, NULL), error);
}
