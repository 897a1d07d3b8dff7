/* Progress and diagnostics on standard error. Control characters are never passed through. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { LOG_LEVEL_ERROR, LOG_LEVEL_WARNING, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG } LogLevel;

/* Messages less urgent than `level` are dropped. The default is LOG_LEVEL_INFO. */
void log_set_level(LogLevel level);

/* Under journald, each line carries its priority. */
void log_at(LogLevel level, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define log_error(...) log_at(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_at(LOG_LEVEL_DEBUG, __VA_ARGS__)

/* True if standard error is a terminal that shows progress. */
bool log_shows_progress(void);

/* Replaces the terminal's last line; NULL clears it. Does nothing elsewhere. */
void log_progress(const char *line);

/* For a forked child: the line on the terminal is its parent's. */
void log_progress_forget(void);
