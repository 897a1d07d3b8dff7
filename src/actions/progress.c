#include "actions/progress.h"

#include "actions/status.h"
#include "store/attempt.h"
#include "sys/log.h"

void progress_init(Progress *progress, Store *store, int64_t hunt)
{
	*progress = (Progress){store, hunt,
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

void progress_show(void *data)
{
	Progress *progress = data;
	g_autoptr(Arena) hunt_arena = arena_new();
	const StatusHunt *hunt = store_status_of_hunt(progress->store, hunt_arena, progress->hunt);

	if (!hunt)
		return;

	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const AttemptRow *attempts = store_attempts(progress->store, arena, &count);
	g_autofree char *spent = status_describe_effort(hunt);
	g_autofree char *doing = NULL;

	for (const AttemptRow *attempt = attempts; attempt < attempts + count; attempt++) {
		if (attempt->hunt != progress->hunt)
			continue;
		g_free(doing);
		doing = describe_attempt(attempt);
		if (!log_shows_progress() && g_hash_table_add(progress->announced, g_strdup(doing)))
			log_info("[%s] %s", spent, doing);
	}

	const char *problem = hunt->problem;
	g_autofree char *line = g_strdup_printf("[%s] %s", spent,
						problem ? problem
						: doing ? doing
							: "waiting");
	log_progress(line);
}
