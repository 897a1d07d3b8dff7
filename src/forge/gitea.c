/* Gitea's API, where it differs from GitHub's. */
#include "forge/api.h"
#include "forge/events.h"

static char *root(const char *url)
{
	return g_strconcat(url, "/api/v1", NULL);
}

/* Its body is JSON, and lists the commits that came, or the old and the new head. */
static char *head_after(const json_t *push)
{
	const char *text = json_get_text(push, "body");
	g_autoptr(json_t) body = text ? json_loads(text, 0, NULL) : NULL;
	const json_t *commits = json_object_get(body, "commit_ids");

	return g_strdup(json_string_value(json_array_get(commits, json_array_size(commits) - 1)));
}

/* The timeline comes whole unless a page is asked for. A force-push removes earlier pushes. */
static bool find_approval(ForgeClient *client, const Pull *pull, Approval *approval, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("/issues/%" G_GINT64_FORMAT "/timeline", pull->number);
	g_autoptr(json_t) events = forge_list(client, path, error);
	const json_t *push = NULL;

	/* An event that removes the label has an empty body. */
	approval->label_event =
		json_get_integer(forge_last_labelling(client, events, "body", "1"), "id");
	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);
		int64_t id = json_get_integer(event, "id");

		if (g_strcmp0(json_get_text(event, "type"), "pull_push") == 0 &&
		    id < approval->label_event && id > json_get_integer(push, "id"))
			push = event;
	}
	approval->commit = head_after(push);
	return events != NULL;
}

const ForgeApi gitea_api = {
	.root = root,
	.projects = "repos",
	.labelled = "/issues?state=open&type=pulls&page=1&limit=50&labels=",
	.read_pull = github_read_pull,
	.find_approval = find_approval,
	.discussions = "issues",
	.comments = "comments",
	.oldest_first = "",
	.states = {"pending", "pending", "success", "failure", "error", "error"},
	.set_status = github_set_status,
};
