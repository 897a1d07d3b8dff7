/* What the database keeps of a profile. */
#pragma once

#include "profile/profile.h"
#include "sys/json.h"

/*
 * Saves the profile as a recording under STATE/profiles, and gives an object for store_run_add():
 * the columns of a run that a profile can fill, "counts" ([name, object, samples, weight]) and
 * "calls" ([caller, callee], as indices into those). The caller may add "detail", "seconds",
 * "instructions", "cycles" and "environment".
 */
json_t *run_digest(const Profile *profile, const char *state, GError **error);
