#include "hunt/run_summary.h"

#include "profile/summary.h"
#include "profile/write.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/text.h"

#include <math.h>

static char *save_recording(const Profile *profile, const char *state, GError **error)
{
	g_autofree char *name = text_unique_id();
	g_autofree char *folder = state_entry(state, STATE_PROFILES, "%.2s", name);
	g_autofree char *path = g_strdup_printf("%s/%s.rec", folder, name + 2);

	if (!file_make_folder(folder, error) || !profile_write_recording(profile, path, error))
		return NULL;
	return g_strdup(path + strlen(state) + 1);
}

static int64_t capped(uint64_t value)
{
	return (int64_t)MIN(value, INT64_MAX);
}

static void add_counts(RunSummary *run, const Profile *profile, const ProfileEvent *event,
		       Arena *arena)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_CANONICAL_NAME);
	g_autoptr(GArray) all_calls = summary_calls(summary, NULL);
	RunCount *counts = arena_array(arena, RunCount, summary->functions->len);
	RunCall *calls = arena_array(arena, RunCall, all_calls->len);

	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *function = summary->functions->pdata[i];

		counts[run->function_count++] = (RunCount){
			arena_text(arena, function->name), arena_text(arena, function->object),
			capped(function->self.samples), capped(function->self.weight)};
	}
	for (unsigned i = 0; i < all_calls->len; i++) {
		const SummaryCall *call = &g_array_index(all_calls, SummaryCall, i);

		/* A call that carried next to nothing cannot explain where cost went. */
		if (call->caller && summary_share(summary, call->inclusive) >= 0.001)
			calls[run->call_count++] =
				(RunCall){call->caller->index, call->callee->index};
	}
	run->counts = counts;
	run->calls = calls;
}

bool run_summarize(const Profile *profile, const char *state, Arena *arena, RunSummary *run,
		   GError **error)
{
	const ProfileEvent *event = profile_main_event(profile);

	*run = (RunSummary){.recording = arena_keep(arena, save_recording(profile, state, error)),
			    .lost = capped(profile->lost),
			    .throttled = capped(profile->throttled),
			    .instructions = capped(profile_counter(profile, "instructions")),
			    .cycles = capped(profile_counter(profile, "cycles")),
			    .seconds = profile->seconds > 0 ? profile->seconds : NAN};
	if (!run->recording || !event)
		return run->recording;
	run->event = arena_text(arena, event->name);
	run->period = capped(event->period);
	run->samples = capped(event->total.samples);
	run->weight = capped(event->total.weight);
	run->unresolved = capped(profile_unresolved(event).samples);
	add_counts(run, profile, event, arena);
	return true;
}
