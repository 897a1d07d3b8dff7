/* The log of one step of a build. It is written in place, so that it can be followed. */
#pragma once

#include "state/paths.h"
#include "sys/file.h"

typedef struct {
	char *path;
	Fd lock;
} BuildLog;

/* "FOLDER/NAME/COMMIT-KEY.SUFFIX", with both ids cut short: a name under the state folder. */
char *build_file_name(StateFolder folder, const char *name, const char *commit, const char *key,
		      const char *suffix);

/* Waits for any other builder who is at the same step. The log keeps its text. */
bool build_log_open(BuildLog *log, const char *state, const char *name, GError **error);

/* Drops the middle of a log of more than 16 MiB. */
void build_log_close(BuildLog *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildLog, build_log_close)

bool build_log_empty(const BuildLog *log, GError **error);

/* Appends a line of our own. */
bool build_log_note(const BuildLog *log, GError **error, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* The line that best explains a failure, or NULL. */
char *build_log_find_cause(const BuildLog *log);

bool build_log_tells_of_full_disk(const BuildLog *log);
/* Whether a shell, make or a compiler says that a program was killed or ran out of memory. */
bool build_log_tells_of_kill(const BuildLog *log);
