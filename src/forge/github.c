/* GitHub's REST API: issues, issue events, pulls, repository activity and commit statuses. */
#include "forge/api.h"
#include "forge/events.h"

static char *root(const char *url)
{
	/* A server of one's own has it under a path instead. */
	if (g_regex_match_simple("^https://(github\\.com|[^/.]+\\.ghe\\.com)$", url,
				 G_REGEX_CASELESS, 0))
		return g_strconcat("https://api.", url + strlen("https://"), NULL);
	return g_strconcat(url, "/api/v3", NULL);
}

/* Only issues can be listed by label, and they do not show a pull request's commit. */
json_t *github_read_pull(ForgeClient *client, json_t *issue, Pull *pull, GError **error)
{
	if (!json_is_object(json_object_get(issue, "pull_request")))
		return json_null();
	pull->number = json_get_integer(issue, "number");

	g_autofree char *path = g_strdup_printf("/pulls/%" G_GINT64_FORMAT, pull->number);
	json_t *json = forge_request(client, "GET", path, NULL, error);
	pull->head = json_get_text(json_object_get(json, "head"), "sha");
	pull->target = json_get_text(json_object_get(json, "base"), "ref");
	return json;
}

/* A pull request's own timeline has no ordinary push. The repository that it comes from does. */
static json_t *list_pushes(ForgeClient *client, const Pull *pull, GError **error)
{
	const json_t *head = json_object_get(pull->json, "head");
	const char *repository = json_get_text(json_object_get(head, "repo"), "full_name");
	const char *branch = json_get_text(head, "ref");

	if (!repository || !branch)
		return json_array();

	g_autofree char *name = g_uri_escape_string(repository, "/", FALSE);
	g_autofree char *reference = g_uri_escape_string(branch, NULL, FALSE);
	g_autofree char *url =
		g_strconcat(client->root, "/repos/", name, "/activity?ref=refs%2Fheads%2F",
			    reference, "&direction=desc&" FORGE_PER_PAGE, NULL);
	return forge_page(client, url, error);
}

static bool find_approval(ForgeClient *client, const Pull *pull, Approval *approval, GError **error)
{
	g_autofree char *path = g_strdup_printf(
		"/issues/%" G_GINT64_FORMAT "/events?" FORGE_PER_PAGE, pull->number);
	g_autoptr(json_t) events = forge_list(client, path, error);
	g_autoptr(json_t) pushes = events ? list_pushes(client, pull, error) : NULL;
	const json_t *event = forge_last_labelling(client, events, "event", "labeled");

	approval->label_event = json_get_integer(event, "id");
	approval->commit =
		g_strdup(json_get_text(forge_push_before(pushes, "timestamp", event), "after"));
	return pushes != NULL;
}

bool github_set_status(ForgeClient *client, const ForgePost *post G_GNUC_UNUSED, const char *path,
		       json_t *status, GError **error)
{
	g_autoptr(json_t) reply = forge_request(client, "POST", path, status, error);

	return reply != NULL;
}

const ForgeApi github_api = {
	.root = root,
	.projects = "repos",
	.labelled = "/issues?state=open&direction=asc&" FORGE_PER_PAGE "&labels=",
	.read_pull = github_read_pull,
	.find_approval = find_approval,
	.discussions = "issues",
	.comments = "comments",
	.oldest_first = FORGE_PER_PAGE,
	.states = {"pending", "pending", "success", "failure", "error", "error"},
	.set_status = github_set_status,
};
