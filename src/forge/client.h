/*
 * Requests to a forge's JSON API, in a worker. The token goes to the API's own host and port alone.
 * An outage, a conflict or a rate limit is ERROR_TRANSIENT; any other refusal is ERROR_FAILED.
 */
#pragma once

#include "job/job.h"

#define FORGE_PAGE_SIZE 100
#define FORGE_PER_PAGE "per_page=" G_STRINGIFY(FORGE_PAGE_SIZE)

typedef struct {
	const JobReviews *settings;
	char *project;   /* the URL under which the API has the project */
	char *root;      /* of the API */
	long status;     /* of the last reply; 0 if there was none */
	double retry_at; /* Unix time before which a rate limit allows no request */

	char *token, *limit_path;
	json_t *known, *used; /* replies with an ETag, by URL: of earlier requests, and of these */
} ForgeClient;

/*
 * `root` and `project` are taken over. A rate limit is remembered in the state folder, for all that
 * use the token; with a NULL `state` it is not.
 */
bool forge_client_init(ForgeClient *client, const JobReviews *settings, const char *state,
		       char *root, char *project, GError **error);
void forge_client_clear(ForgeClient *client);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ForgeClient, forge_client_clear)

/* `path` follows the project's URL. `body` may be NULL. */
json_t *forge_request(ForgeClient *client, const char *method, const char *path, const json_t *body,
		      GError **error);

/* The items of all pages, which Link headers chain. */
json_t *forge_list(ForgeClient *client, const char *path, GError **error);

/* The items of one page of any URL of the API. */
json_t *forge_page(ForgeClient *client, const char *url, GError **error);
