/* What the database keeps of a profile. */
#pragma once

#include "profile/profile.h"
#include "store/run.h"

/* Saves the profile as a recording in the state folder, and fills in what a profile can tell. */
bool run_summarize(const Profile *profile, const char *state, Arena *arena, RunSummary *run,
		   GError **error);
