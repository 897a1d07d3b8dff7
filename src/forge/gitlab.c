/* GitLab's REST API: merge requests, their versions, label events, notes and commit statuses. */
#include "forge/api.h"
#include "forge/events.h"

#define MERGE_REQUEST "/merge_requests/%" G_GINT64_FORMAT

static char *root(const char *url)
{
	return g_strconcat(url, "/api/v4", NULL);
}

static json_t *read_pull(ForgeClient *client G_GNUC_UNUSED, json_t *item, Pull *pull,
			 GError **error G_GNUC_UNUSED)
{
	pull->number = json_get_integer(item, "iid");
	pull->head = json_get_text(item, "sha");
	pull->target = json_get_text(item, "target_branch");
	return json_incref(item);
}

/* Each push makes a version of the diff. */
static bool find_approval(ForgeClient *client, const Pull *pull, Approval *approval, GError **error)
{
	g_autofree char *path = g_strdup_printf(
		MERGE_REQUEST "/resource_label_events?" FORGE_PER_PAGE, pull->number);
	g_autofree char *url = g_strdup_printf("%s" MERGE_REQUEST "/versions?" FORGE_PER_PAGE,
					       client->project, pull->number);
	g_autoptr(json_t) events = forge_list(client, path, error);
	g_autoptr(json_t) versions = events ? forge_page(client, url, error) : NULL;
	const json_t *event = forge_last_labelling(client, events, "action", "add");

	approval->label_event = json_get_integer(event, "id");
	approval->commit = g_strdup(
		json_get_text(forge_push_before(versions, "created_at", event), "head_commit_sha"));
	return versions != NULL;
}

static bool set_status(ForgeClient *client, const ForgePost *post, const char *path, json_t *status,
		       GError **error)
{
	g_autoptr(GError) why = NULL;
	g_autoptr(json_t) reply = forge_request(client, "POST", path, status, &why);

	/* A status needs a reference, and no branch of the project has the commit of a fork. */
	if (client->status == 404) {
		json_object_set_new(status, "ref",
				    json_sprintf("refs/merge-requests/%" G_GINT64_FORMAT "/head",
						 post->number));
		g_clear_error(&why);
		reply = forge_request(client, "POST", path, status, &why);
	}
	/* It refuses to be told again that the check is under way. */
	if (reply || (post->state <= CHECK_STATE_RUNNING &&
		      strstr(why->message, "Cannot transition status")))
		return true;
	g_propagate_error(error, g_steal_pointer(&why));
	return false;
}

const ForgeApi gitlab_api = {
	.root = root,
	.escapes_project = true,
	.projects = "projects",
	.labelled = "/merge_requests?state=opened&sort=asc&" FORGE_PER_PAGE "&labels=",
	.read_pull = read_pull,
	.find_approval = find_approval,
	.discussions = "merge_requests",
	.comments = "notes",
	.oldest_first = "order_by=created_at&sort=asc&" FORGE_PER_PAGE,
	.edits_in_discussion = true,
	.states = {"pending", "running", "success", "failed", "failed", "canceled"},
	.set_status = set_status,
};
