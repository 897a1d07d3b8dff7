/* Lines of commits. Nothing here fetches or writes. */
#pragma once

#include "repo/mirror.h"

#include <stdint.h>

enum { COMMIT_ID_LENGTH = 40 };

static inline bool commit_id_starts_with(const char *id, const char *start)
{
	return g_ascii_strncasecmp(id, start, strlen(start)) == 0;
}

typedef struct {
	char id[COMMIT_ID_LENGTH + 1];
	bool is_merge;
	int64_t date; /* of the commit, in Unix seconds */
} HistoryEntry;

/*
 * A GArray of HistoryEntry from `good` to `bad`, both included, each a parent of the next. It
 * follows first parents, except where only another parent leads to `good`. Equal ends give one
 * entry. A reversed, diverged or unrelated range is an error that says what to do.
 */
GArray *history_list(Mirror *mirror, const char *good, const char *bad, GError **error);

/*
 * What `merge` brought to its parent `last_good`: for each other parent, the line (as above) from
 * where it forked to that parent. A parent that shares no history, or adds none, gives no line.
 */
GPtrArray *history_list_merged(Mirror *mirror, const char *merge, const char *last_good,
			       GError **error);

/* The newest common ancestor. NULL without an error if there is none. */
char *history_fork_point(Mirror *mirror, const char *one, const char *other, GError **error);

/* The commit `count` first parents back, or the root if that is nearer. */
char *history_step_back(Mirror *mirror, const char *commit, unsigned count, GError **error);

/* The newest of `commit` and its first parents that was made before `date`; else the root. */
char *history_before(Mirror *mirror, const char *commit, int64_t date, GError **error);
