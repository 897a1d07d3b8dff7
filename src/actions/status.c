#include "actions/status.h"

#include "render/number.h"
#include "scheduler/spawn.h"
#include "state/locks.h"
#include "sys/array.h"
#include "sys/text.h"

#include <math.h>

enum { SHORTEST_TOLD = 60 }; /* seconds; "at least 3 s" would only raise hopes */

Status *status_gather(Store *store, Arena *arena, const char *state)
{
	Status *status = store_status(store, arena);

	status->daemon = state_has_daemon(state);
	for (StatusHunt *hunt = status->hunts; hunt < ARRAY_END(status->hunts, status->hunt_count);
	     hunt++)
		hunt->served =
			state_has_waiter(state, hunt->id) || (status->daemon && !hunt->attached);
	for (size_t i = 0; i < status->work_count; i++) {
		pid_t pid = spawn_find(state, status->work[i].id);

		status->work[i].pid = (OptionalInt){pid, pid != 0};
	}
	return status;
}

char *status_describe_effort(const StatusHunt *hunt)
{
	g_autofree char *builds = format_count(hunt->builds, "build");
	g_autofree char *runs = format_count(hunt->runs, "run");
	g_autofree char *left =
		hunt->seconds_left >= SHORTEST_TOLD ? text_duration(hunt->seconds_left) : NULL;

	return left ? g_strdup_printf("%s, %s, at least %s left", builds, runs, left)
		    : g_strdup_printf("%s, %s", builds, runs);
}

char *status_describe_time(const StatusWork *work, double now)
{
	double seconds = MAX(now - work->started_at, 0);
	g_autofree char *taken = text_duration(seconds);

	if (isnan(work->usual_seconds))
		return g_steal_pointer(&taken);

	g_autofree char *usual = text_duration(work->usual_seconds);
	g_autofree char *longest = text_duration(work->longest_seconds);
	if (seconds <= work->usual_seconds || g_str_equal(usual, longest))
		return g_strdup_printf("%s (usually %s)", taken, usual);
	return g_strdup_printf("%s (usually %s, at most %s)", taken, usual, longest);
}

const char *status_describe_job(const StatusJob *job)
{
	if (job->hunt.is_set)
		return "hunting";
	if (job->stuck)
		return "commits unjudged";
	if (job->unjudged_count || job->behind.value > 0)
		return "catching up";
	if (job->baseline)
		return "up to date";
	return job->progressed_at.value ? "waits for its first look" : "not followed";
}

const char *status_describe_pause(const StatusHunt *hunt)
{
	if (hunt->served)
		return NULL;
	if (hunt->attached || hunt->state == HUNT_BLOCKED)
		return "waits for its command to be run again";
	return "waits for a daemon";
}
