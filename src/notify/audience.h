/* Who is told of a culprit. */
#pragma once

#include "notify/news.h"
#include "report/report.h"

/* All that finished hunts of any job have found of one culprit, the news's own job first. */
typedef struct {
	Report report; /* without findings if there are none */
	size_t own_count;
	Reports *loaded;
} Culprit;

void culprit_clear(Culprit *culprit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Culprit, culprit_clear)

bool culprit_load(Culprit *culprit, const News *news, const char *status, const char *sha,
		  GError **error);

/* NULL if the author of a confirmed report may be written to, else a sentence on why not. */
const char *audience_spares_author(const News *news, const Report *report);

/* Those of the job's `to` whose address passes a test, as a vector of borrowed strings. */
typedef bool AudienceTest(const char *address, const void *data);
const char **audience_choose(const News *news, AudienceTest *test, const void *data);
