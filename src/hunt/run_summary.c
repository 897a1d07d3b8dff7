#include "hunt/run_summary.h"

#include "profile/summary.h"
#include "profile/write.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/text.h"

static char *save_recording(const Profile *profile, const char *state, GError **error)
{
	g_autofree char *name = text_unique_id();
	g_autofree char *folder = state_entry(state, STATE_PROFILES, "%.2s", name);
	g_autofree char *path = g_strdup_printf("%s/%s.rec", folder, name + 2);

	if (!file_make_folder(folder, error) || !profile_write_recording(profile, path, error))
		return NULL;
	return g_strdup(path + strlen(state) + 1);
}

static void set_count(json_t *run, const char *key, uint64_t value)
{
	json_object_set_new(run, key, json_integer((json_int_t)MIN(value, INT64_MAX)));
}

static void add_counts(json_t *run, const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_CANONICAL_NAME);
	g_autoptr(GArray) calls = summary_calls(summary, NULL);
	json_t *counts = json_array(), *edges = json_array();

	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *function = summary->functions->pdata[i];

		json_array_append_new(counts,
				      json_pack("[ooII]", json_text(function->name),
						json_text(function->object),
						(json_int_t)MIN(function->self.samples, INT64_MAX),
						(json_int_t)MIN(function->self.weight, INT64_MAX)));
	}
	for (unsigned i = 0; i < calls->len; i++) {
		const SummaryCall *call = &g_array_index(calls, SummaryCall, i);

		/* A call that carried next to nothing cannot explain where cost went. */
		if (call->caller && summary_share(summary, call->inclusive) >= 0.001)
			json_array_append_new(edges, json_pack("[ii]", (int)call->caller->index,
							       (int)call->callee->index));
	}
	json_object_set_new(run, "counts", counts);
	json_object_set_new(run, "calls", edges);
}

json_t *run_digest(const Profile *profile, const char *state, GError **error)
{
	const ProfileEvent *event = profile_main_event(profile);
	g_autofree char *recording = save_recording(profile, state, error);

	if (!recording)
		return NULL;
	json_t *run = json_pack("{s:s, s:s}", "outcome", "ok", "recording", recording);
	set_count(run, "lost", profile->lost);
	set_count(run, "throttled", profile->throttled);
	set_count(run, "instructions", profile_counter(profile, "instructions"));
	set_count(run, "cycles", profile_counter(profile, "cycles"));
	if (!event)
		return run;
	json_object_set_new(run, "event", json_text(event->name));
	set_count(run, "period", event->period);
	set_count(run, "samples", event->total.samples);
	set_count(run, "weight", event->total.weight);
	set_count(run, "unresolved", profile_unresolved(event).samples);
	add_counts(run, profile, event);
	return run;
}
