/* Child processes that keep to a time limit and leave nothing behind. */
#pragma once

#include "sys/error.h"

/* A list of words that ends with NULL. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
	const char *const *argv; /* searched in PATH; no shell */
	const char *folder;      /* NULL: the current one */
	const char *const *env;  /* NAME=VALUE adds to our environment, NAME removes */
	GBytes *input;           /* NULL: /dev/null */
	const char *log_path;    /* output and errors are appended here; NULL: they are captured */
	double time_limit;       /* seconds; 0: none */
	size_t output_limit;     /* captured bytes past which the command is stopped; 0: 256 MiB */
	/* Runs in the child just before exec. Returning false, with errno set, fails the start. */
	bool (*prepare)(void *data);
	void *prepare_data;
} Command;

typedef struct {
	int exit_status; /* -1 if it did not exit by itself */
	int signal;      /* that ended it, or 0 */
	bool timed_out;
	bool truncated; /* stopped at the output limit */
	double seconds;
	GString *output, *errors; /* empty when logged */
} CommandResult;

/* A shell exits with this plus the number of the signal that ended its command. */
enum { SIGNAL_STATUS_BASE = 128 };

void command_result_clear(CommandResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandResult, command_result_clear)

/*
 * Runs a command to its end. All its descendants are killed then, or when this process dies, and
 * until they are gone the locks of this process stay held. Fails only if the command could not be
 * started or was interrupted; how it ended is in `result`.
 */
bool command_run(const Command *command, CommandResult *result, GError **error);

bool command_succeeded(const CommandResult *result);

/* "exited with status 2", "was killed by signal 11 (...)" or "ran out of time after 60 s". */
char *command_describe_end(const CommandResult *result);

/* Standard output of a command that must succeed; the error quotes its standard error. */
char *command_capture(const Command *command, GError **error);
