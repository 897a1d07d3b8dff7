/* Writes a profile in each format that we export. */
#pragma once

#include "profile/profile.h"

/* Our own format: compressed, versioned, and all that a Profile holds. */
GBytes *profile_to_recording(const Profile *profile);

/* The same, written atomically. */
bool profile_write_recording(const Profile *profile, const char *path, GError **error);

/*
 * One event as sorted folded stacks with demangled names. The numbers are samples where the
 * period is fixed, else weights, so that the shares are right either way.
 */
GBytes *profile_to_folded(const Profile *profile, const ProfileEvent *event);

/* All events as a gzipped profile.proto message, for pprof. */
GBytes *profile_to_pprof(const Profile *profile);

/* The same content always gives the same bytes. */
GBytes *pack_gzip(const void *bytes, size_t size);
