/* Statuses and comments. */
#include "forge/connect.h"
#include "sys/text.h"

#include <math.h>

/* GitHub's limit. GitLab's is 255. */
enum { DESCRIPTION_LIMIT = 140 };

static const char *const state_names[] = {"waiting",   "running",   "passed", "failed",
					  "undecided", "cancelled", NULL};

RECORD_DEFINE(ForgePost, FIELDS(ForgePost, project, number, text, marker, commit, link),
	      FIELD_WORD(ForgePost, state, state_names));

static bool set_status(ForgeClient *client, const Job *job, const ForgePost *post, GError **error)
{
	const ForgeApi *api = forge_api(&job->reviews);
	g_autofree char *path = g_strconcat("/statuses/", post->commit, NULL);
	g_autofree char *description = text_clean_line(post->text, DESCRIPTION_LIMIT);
	g_autoptr(json_t) status = json_pack(
		"{s:s, s:s+, s:s, s:s*}", "state", api->states[post->state], "context", "bisect/",
		job->name, "description", description, "target_url", post->link);

	return api->set_status(client, post, path, status, error);
}

/* The first is ours, as nobody knew the marker before. A quotation does not end with it. */
static int64_t find_comment(const json_t *comments, const char *ending)
{
	for (size_t i = 0; i < json_array_size(comments); i++) {
		const json_t *comment = json_array_get(comments, i);
		g_autofree char *body = g_strdup(json_get_text(comment, "body"));

		if (body && g_str_has_suffix(g_strchomp(body), ending))
			return json_get_integer(comment, "id");
	}
	return 0;
}

static bool write_comment(ForgeClient *client, const ForgePost *post, GError **error)
{
	const ForgeApi *api = forge_api(client->settings);
	g_autofree char *all = g_strdup_printf("/%s/%" G_GINT64_FORMAT "/%s", api->discussions,
					       post->number, api->comments);
	g_autofree char *query = g_strconcat(all, "?", api->oldest_first, NULL);
	g_autofree char *ending = g_strdup_printf("\n<!-- bisect %s -->", post->marker);
	g_autoptr(json_t) body = json_pack("{s:s+}", "body", post->text, ending);
	g_autoptr(json_t) comments = forge_list(client, query, error);
	int64_t id = find_comment(comments, ending);

	if (!comments)
		return false;

	g_autofree char *own = api->edits_in_discussion
				       ? g_strdup_printf("%s/%" G_GINT64_FORMAT, all, id)
				       : g_strdup_printf("/%s/%s/%" G_GINT64_FORMAT,
							 api->discussions, api->comments, id);
	const char *edit = api->edits_in_discussion ? "PUT" : "PATCH";
	g_autoptr(json_t) reply =
		forge_request(client, id ? edit : "POST", id ? own : all, body, error);
	return reply != NULL;
}

static SendOutcome outcome_of(const ForgeClient *client, const GError *error)
{
	if (!error_is(error, ERROR_FAILED))
		return client->status == 409 ? SEND_LATER : SEND_BLOCKED;
	/* A wrong token or project can be put right, so only a refusal of the post is final. */
	return client->status == 400 || client->status == 410 || client->status == 422
		       ? SEND_REFUSED
		       : SEND_DENIED;
}

ForgeReceipt forge_post(const Job *job, const char *state, const ForgePost *post)
{
	g_autofree char *project = job->reviews.enabled ? forge_project_url(&job->reviews) : NULL;
	g_auto(ForgeClient) client = {0};
	g_autoptr(GError) error = NULL;

	if (!project)
		return (ForgeReceipt){SEND_DENIED, g_strdup("the job no longer has \"reviews\"")};
	if (!g_str_equal(project, post->project))
		return (ForgeReceipt){SEND_REFUSED, g_strconcat("the job no longer reviews ",
								post->project, NULL)};
	if (forge_connect(&client, &job->reviews, state, &error) &&
	    (post->marker ? write_comment(&client, post, &error)
			  : set_status(&client, job, post, &error)))
		return (ForgeReceipt){SEND_DONE};

	ForgeReceipt receipt = {outcome_of(&client, error), g_strdup(error->message),
				client.retry_at};
	/* Without a clear answer, a comment may yet appear. */
	if (post->marker && !error_is(error, ERROR_FAILED) &&
	    (client.status == 0 || client.status >= 500))
		receipt.retry_at =
			fmax(receipt.retry_at,
			     (double)g_get_real_time() / G_USEC_PER_SEC + FORGE_SETTLE_SECONDS);
	return receipt;
}
