/* Untrusted text, and text as people save it. */
#pragma once

#include "sys/error.h"

#include <stdint.h>

/* Valid UTF-8 (other bytes are read as Latin-1) whose only controls are newline and tab. */
char *text_clean(const char *text);

/* The same on one line, cut with "..." to `limit` characters (0: no limit). */
char *text_clean_line(const char *text, size_t limit);

/*
 * For secrets, patches and mail: the bytes as they are. Only what an editor or a shell did to the
 * whole file is undone: a byte order mark goes, and UTF-16 becomes UTF-8. A zero byte is an error.
 */
char *text_unmark(const char *bytes, size_t size, GError **error);

/* For text: the same, and always UTF-8. A file that is not is read as Latin-1. */
char *text_decode(const char *bytes, size_t size, GError **error);

/* The candidate that `word` is most likely a misspelling of, or NULL. */
const char *text_nearest(const char *word, const char *const *candidates);

/* Hides the credentials of every URL in the text. */
char *text_redact(const char *text);

/* A random UUID. GLib's would repeat in each worker, which inherits the engine's generator. */
char *text_unique_id(void);

/* "45 s", "12 min", "3.5 h", "2.0 days". */
char *text_duration(double seconds);

/* "2026-01-31 12:00:00 UTC". */
char *text_time(int64_t unix_seconds);

/* As one word of a shell command, in quotes only if it needs them. */
char *text_shell_word(const char *text);
