/* Keeps what builds and runs leave in the state folder within a limit. */
#pragma once

#include "sys/json.h"

/*
 * Removes the files used longest ago. `request` has:
 *   limit       bytes
 *   needed      paths that stay
 *   busy_since  a Unix time; what was written or spared from then on stays
 *   caches      true: installed prefixes and idle builders' folders go too
 *   dry_run     true: nothing is removed
 *
 * Gives {"limit", "removed_bytes", "kept_bytes", "needed_bytes", "folders"}, where each folder has
 * "name", "removed" (a count) and the three sizes.
 */
json_t *sweep_state(const char *state, const json_t *request, GError **error);

/* Marks a payload or a file as just used, so that no sweep under way takes it. False if it is gone.
 */
bool sweep_spare(const char *state, const char *path);
