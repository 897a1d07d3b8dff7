/* Who is told of a culprit. */
#pragma once

#include "notify/draft.h"

/* All that finished hunts of any job have found of one culprit. */
typedef struct {
	Report report; /* the notice's own job first; without findings if there are none */
	Report own;    /* with only the findings of that job */
	char *thread;  /* the same for all copies of the culprit */
	Reports *loaded;
} Culprit;

void culprit_clear(Culprit *culprit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Culprit, culprit_clear)

bool culprit_load(Culprit *culprit, const Notice *notice, SearchStatus status, const char *sha,
		  GError **error);

/* NULL if the author of a confirmed report may be written to, else a sentence on why not. */
const char *audience_excludes_author(const Notice *notice, const Report *report);

/* The part of that which holds whatever there is to tell: the job's wishes, and the author's. */
const char *audience_shuns_author(const Notice *notice, const Report *report);

typedef bool AudienceTest(const Notice *notice, const Report *report, Channel channel,
			  const char *recipient);

/* Whether any of the report's findings is news to the recipient. */
AudienceTest audience_lacks;

/* Those of the job's `to` whose address passes the test, in the notice's arena. */
const char **audience_choose(const Notice *notice, const Report *report, AudienceTest *test);

/*
 * Queues a draft for those who were told of any finding of its `about`: of the job's `to`, its
 * author if it has one, and the webhook. `details` is taken.
 */
bool audience_follow_up(const Notice *notice, Draft draft, json_t *details, GError **error);
