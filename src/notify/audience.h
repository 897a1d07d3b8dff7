/* Who is told of a culprit. */
#pragma once

#include "notify/notice.h"
#include "report/report.h"

/* All that finished hunts of any job have found of one culprit, the notice's own job first. */
typedef struct {
	Report report; /* without findings if there are none */
	size_t own_count;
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

/* Those of the job's `to` whose address passes a test, as a vector of borrowed strings. */
typedef bool AudienceTest(const char *address, const void *data);
const char **audience_choose(const Notice *notice, AudienceTest *test, const void *data);
