/* The local process that leads to a board: the agent itself, ssh, srun or a prefix. */
#pragma once

#include "sys/file.h"

typedef struct {
	char *program;
	GPid pid;
	bool is_attached;
	int status;               /* once it has ended: its exit status, or minus its signal */
	Fd input, output, errors; /* our ends; none blocks */
	Fd input_reader;          /* kept open, so that a write never raises SIGPIPE */
	GString *said;            /* the last of its standard error */
} Child;

bool child_start(Child *child, const char *const *argv, bool attached, GError **error);

/* Call when `errors` is readable. */
void child_read_errors(Child *child);

/* How it ended, if it `is_ending`, and what it said: text to append to a message, or "". */
char *child_explain(Child *child, bool is_ending);

/* Closes its input, waits (longer if it `is_healthy`), and if need be ends its process group. */
void child_end(Child *child, bool is_healthy);
