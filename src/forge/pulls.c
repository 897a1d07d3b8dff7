/* Which pull requests have the label, and which commits it approves. */
#include "forge/connect.h"
#include "forge/events.h"
#include "state/paths.h"
#include "sys/file.h"

RECORD_DEFINE(PullRequest, FIELDS(PullRequest, number, head, label_event, doubt));
RECORD_DEFINE(PullRequests, FIELD_LIST(PullRequests, pulls, count, PullRequest));

static char *find_target(ForgeClient *client, const Job *job, GError **error)
{
	const char *branch = job_find_component(job, job->reviews.component)->branch;
	static const char *const prefixes[] = {"refs/heads/", "origin/"};

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(branch, prefixes[i]))
			branch += strlen(prefixes[i]);
	if (!g_str_equal(branch, "HEAD"))
		return g_strdup(branch);

	g_autoptr(json_t) project = forge_request(client, "GET", "", NULL, error);
	if (project && !json_get_text(project, "default_branch"))
		error_set(error,
			  "the forge names no default branch; set the component's \"branch\"");
	return g_strdup(json_get_text(project, "default_branch"));
}

/* What the forge will not tell of one pull request must not hold up the others. */
static bool judge(ForgeClient *client, const Pull *pull, Arena *arena, PullRequest *judged,
		  GError **error)
{
	g_autoptr(GError) why = NULL;
	Approval approval = {0};
	bool is_known = forge_api(client->settings)->find_approval(client, pull, &approval, &why);
	g_autofree char *approved = approval.commit;

	if (!is_known && !error_is(why, ERROR_FAILED)) {
		g_propagate_error(error, g_steal_pointer(&why));
		return false;
	}
	*judged = (PullRequest){pull->number, arena_text(arena, pull->head), approval.label_event};
	if (!is_known)
		judged->doubt = arena_keep(
			arena,
			g_strconcat("Cannot tell which commit was labelled: ", why->message, NULL));
	else if (!approved)
		judged->doubt = "No push of this commit is on record before the label; "
				"remove the label and set it again";
	else if (!g_str_equal(approved, pull->head))
		judged->doubt = "Pushed after the label was set; remove the label and set it again";
	return true;
}

static bool add_item(ForgeClient *client, json_t *item, const char *target, Arena *arena,
		     GArray *pulls, GError **error)
{
	Pull pull = {0};
	PullRequest judged;

	/* Gitea lists them all if the project has no such label. */
	if (!forge_has_label(client, json_object_get(item, "labels")))
		return true;

	g_autoptr(json_t) json = forge_api(client->settings)->read_pull(client, item, &pull, error);
	if (!json)
		return false;
	pull.json = json;
	/* One that has only just been opened may have no commit yet. */
	if (g_strcmp0(pull.target, target) != 0 || !pull.head ||
	    !g_regex_match_simple("^[0-9a-f]{40}\\z", pull.head, 0, 0))
		return true;
	if (!judge(client, &pull, arena, &judged, error))
		return false;
	g_array_append_val(pulls, judged);
	return true;
}

static bool list(ForgeClient *client, const Job *job, Arena *arena, GArray *pulls, GError **error)
{
	g_autofree char *label = g_uri_escape_string(job->reviews.label, NULL, FALSE);
	g_autofree char *path = g_strconcat(forge_api(&job->reviews)->labelled, label, NULL);
	g_autofree char *target = find_target(client, job, error);
	g_autoptr(json_t) items = target ? forge_list(client, path, error) : NULL;

	for (size_t i = 0; i < json_array_size(items); i++)
		if (!add_item(client, json_array_get(items, i), target, arena, pulls, error))
			return false;
	if (!items && client->status == 404)
		error_prefix(error, "the token shows no project %s", job->reviews.project);
	return items != NULL;
}

/* To lose them only costs requests. After a failure the older ones may still be of use. */
static void remember_replies(const ForgeClient *client, const char *path, bool is_complete)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (!is_complete)
		json_object_update_missing(client->used, client->known);
	if (!json_equal(client->used, client->known) && file_make_folder(folder, NULL))
		json_write_file(path, client->used, NULL);
}

PullRequests *forge_list_labelled(const Job *job, const char *state, Arena *arena, GError **error)
{
	g_autofree char *path =
		state ? state_entry(state, STATE_FORGES, "%s.json", job->name) : NULL;
	PullRequests *result = arena_array(arena, PullRequests, 1);
	g_auto(ForgeClient) client = {0};

	if (!forge_connect(&client, &job->reviews, state, error))
		return NULL;
	client.known = path ? json_read_file(path, NULL) : NULL;

	GArray *pulls = g_array_new(FALSE, FALSE, sizeof(PullRequest));
	bool is_complete = list(&client, job, arena, pulls, error);
	result->pulls = arena_keep_array(arena, pulls, &result->count);
	if (path)
		remember_replies(&client, path, is_complete);
	return is_complete ? result : NULL;
}
