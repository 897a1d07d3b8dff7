/* Pull requests on GitHub, GitLab and Gitea. All here blocks. Errors are as in forge/client.h. */
#pragma once

#include "job/job.h"
#include "mail/send.h"
#include "sys/record.h"

/* One that is open, has the job's label, and asks to be merged into the job's branch. */
typedef struct {
	int64_t number;
	const char *head;
	int64_t label_event; /* the forge's id for the last setting of the label; 0 if not known */
	const char *doubt;   /* NULL if `head` was there by then; else why it is not approved */
} PullRequest;
RECORD_DECLARE(PullRequest);

typedef struct {
	const PullRequest *pulls;
	size_t count;
} PullRequests;
RECORD_DECLARE(PullRequests);

/* With a NULL `state`, nothing is remembered for the next call. */
PullRequests *forge_list_labelled(const Job *job, const char *state, Arena *arena, GError **error);

/* Tells one project from another: "https://git.example.org/tools/cc". */
char *forge_project_url(const JobReviews *settings);

/* Where the API is. */
char *forge_api_root(const JobReviews *settings);

typedef enum {
	CHECK_STATE_WAITING,
	CHECK_STATE_RUNNING,
	CHECK_STATE_PASSED,
	CHECK_STATE_FAILED,
	CHECK_STATE_UNDECIDED,
	CHECK_STATE_CANCELLED,
	CHECK_STATE_COUNT,
} CheckState;

/* A comment if it has a marker, else a commit's status. The outbox keeps it as JSON. */
typedef struct {
	const char *project; /* from forge_project_url() */
	int64_t number;
	const char *text;
	/* Hidden in the comment, and not to be guessed. One that has it already is edited. */
	const char *marker;
	const char *commit, *link;
	CheckState state;
} ForgePost;
RECORD_DECLARE(ForgePost);

typedef struct {
	SendOutcome outcome;
	char *detail;    /* unless it is done */
	double retry_at; /* Unix time before which it must not be tried again, or 0 */
} ForgeReceipt;

/* To send a post again does no harm, once the forge has had this long to finish with the last. */
enum { FORGE_SETTLE_SECONDS = 60 };

ForgeReceipt forge_post(const Job *job, const char *state, const ForgePost *post);
