#include "repo/place.h"

#include "repo/git.h"
#include "repo/history.h"

enum { PARENTS_READ = 1000, BITS_OF_FRACTION = 28 };
#define LATEST_TIME ((int64_t)1 << 33)

int64_t place_of_commit(Mirror *mirror, const char *commit)
{
	g_autoptr(git_commit) current = mirror_find_commit(mirror, commit, NULL);
	int64_t place = 0;

	for (int64_t steps = 0; current && steps < PARENTS_READ; steps++) {
		g_autoptr(git_commit) child = g_steal_pointer(&current);
		int64_t time = CLAMP(git_commit_time(child), 0, LATEST_TIME);

		place = MAX(place, (time << BITS_OF_FRACTION) + steps * PLACE_STEP);
		if (git_commit_parent(&current, child, 0) < 0)
			break;
	}
	return place;
}

static bool is_first_parent(Mirror *mirror, const HistoryEntry *parent, const HistoryEntry *child)
{
	g_autoptr(git_commit) merge =
		child->is_merge ? mirror_find_commit(mirror, child->id, NULL) : NULL;

	return !merge || git_oid_streq(git_commit_parent_id(merge, 0), parent->id) == 0;
}

int64_t place_under_tip(Mirror *mirror, const char *commit, const char *tip)
{
	g_autoptr(GArray) way = history_list(mirror, commit, tip, NULL);

	for (guint i = way ? way->len - 1 : 0; i > 0; i--) {
		const HistoryEntry *entry = &g_array_index(way, HistoryEntry, i);

		if (!is_first_parent(mirror, entry - 1, entry))
			return place_of_commit(mirror, entry->id) - MIN(i, PLACE_STEP - 1);
	}
	return place_of_commit(mirror, commit);
}
