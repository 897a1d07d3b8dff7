#include "actions/progress.h"

#include "actions/status.h"
#include "store/attempt.h"
#include "sys/array.h"
#include "sys/log.h"

void progress_init(Progress *progress, Store *store, const int64_t *hunts)
{
	*progress = (Progress){store, hunts,
			       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void progress_clear(Progress *progress)
{
	g_hash_table_unref(progress->announced);
	log_progress(NULL);
}

static char *describe_attempt(const AttemptRow *attempt)
{
	const char *reason = json_get_text(attempt->request, "reason");

	return reason ? g_strdup_printf("%s (%s)", attempt->summary, reason)
		      : g_strdup(attempt->summary);
}

/* Gives the hunt's line for a terminal, and sets `is_busy` if it has work in hand. */
static char *show_hunt(Progress *progress, const StatusHunt *hunt, bool *is_busy)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const AttemptRow *attempts = store_attempts(progress->store, arena, &count);
	g_autofree char *effort = status_describe_effort(hunt);
	g_autofree char *spent =
		progress->hunts[1] ? g_strconcat(hunt->job, ": ", effort, NULL) : g_strdup(effort);
	g_autofree char *doing = NULL;

	for (const AttemptRow *attempt = attempts; attempt < ARRAY_END(attempts, count);
	     attempt++) {
		if (attempt->hunt != hunt->id)
			continue;
		g_free(doing);
		doing = describe_attempt(attempt);
		if (!log_shows_progress() &&
		    g_hash_table_add(progress->announced, g_strconcat(hunt->job, doing, NULL)))
			log_info("[%s] %s", spent, doing);
	}
	*is_busy = doing != NULL;
	return g_strdup_printf("[%s] %s", spent,
			       hunt->problem ? hunt->problem
			       : doing       ? doing
					     : "waiting");
}

void progress_show(void *data)
{
	Progress *progress = data;
	g_autoptr(Arena) arena = arena_new();
	const char *shown = NULL;
	int best = -1;

	for (const int64_t *id = progress->hunts; *id; id++) {
		const StatusHunt *hunt = store_status_of_hunt(progress->store, arena, *id);
		bool is_busy;

		if (!hunt)
			return;
		const char *line = arena_keep(arena, show_hunt(progress, hunt, &is_busy));
		int rank = 2 * is_busy + (hunt->state == HUNT_RUNNING);
		if (rank > best) {
			best = rank;
			shown = line;
		}
	}
	log_progress(shown);
}
