/* Notes what a process was working on when it crashed, for the one that comes after it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
	int64_t subject, signal;
} CrashNote;

/*
 * Until crash_unwatch(), a crash or an abort appends a note to the file. The process then dies as
 * it would have or, with `restarts`, executes its own command line again. Do not fork meanwhile.
 */
void crash_watch(const char *path, int64_t subject, bool restarts);
void crash_unwatch(void);

/* A GArray of CrashNote, which is empty if there is no such file. */
GArray *crash_read_notes(const char *path);
