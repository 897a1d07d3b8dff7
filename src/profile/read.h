/*
 * Reads a profile in any format, found from its content: a recording of ours, perf.data, the text
 * of `perf report` or `perf script`, folded stacks, or a file of callgrind or cachegrind;
 * plain or compressed.
 *
 * The result always holds samples. What is cut short gives what it holds, and sets `truncated`
 * and a warning in the profile; all else that cannot be read is an error that names the cause.
 * Readers open no other file: profile/symbolize.h names what the profile itself does not.
 */
#pragma once

#include "profile/profile.h"

/* "-" is standard input. Errors begin with the path. */
Profile *profile_read_file(const char *path, GError **error);

/* The same for self cost alone: it may leave out callers, which halves the time for perf.data. */
Profile *profile_read_self_cost(const char *path, GError **error);

Profile *profile_read_bytes(const void *bytes, size_t size, GError **error);
