/* For this folder only: all in which forges differ. */
#pragma once

#include "forge/client.h"
#include "forge/forge.h"

/* What a forge says of a pull request. The strings belong to the JSON that they came from. */
typedef struct {
	int64_t number;
	const char *head, *target;
	const json_t *json;
} Pull;

typedef struct {
	int64_t label_event; /* 0 if none is on record */
	char *commit;        /* that was the head then; NULL if none is on record */
} Approval;

typedef struct {
	char *(*root)(const char *url);
	bool escapes_project; /* into one part of a path */
	const char *projects;

	/* Paths follow the project's URL. This one ends where the label goes. */
	const char *labelled;
	/* Gives the JSON of the pull request that an item of that list is; null if it is none. */
	json_t *(*read_pull)(ForgeClient *client, json_t *item, Pull *pull, GError **error);
	/* From the forge's own records. Whoever makes a commit chooses its dates. */
	bool (*find_approval)(ForgeClient *client, const Pull *pull, Approval *approval,
			      GError **error);

	const char *discussions, *comments; /* a path is DISCUSSIONS/NUMBER/COMMENTS */
	const char *oldest_first;           /* the query that lists them */
	bool edits_in_discussion; /* with PUT there; else with PATCH of DISCUSSIONS/COMMENTS/ID */

	const char *states[CHECK_STATE_COUNT];
	bool (*set_status)(ForgeClient *client, const ForgePost *post, const char *path,
			   json_t *status, GError **error);
} ForgeApi;

extern const ForgeApi github_api, gitlab_api, gitea_api;

/* Gitea follows GitHub in these. */
json_t *github_read_pull(ForgeClient *client, json_t *issue, Pull *pull, GError **error);
bool github_set_status(ForgeClient *client, const ForgePost *post, const char *path, json_t *status,
		       GError **error);
