/* The process between us and a command. It outlives us just long enough to end all it started. */
#pragma once

#include "sys/process.h"

typedef struct {
	int streams[3]; /* the command's standard input, output and error */
	int leash;      /* its end of file tells the keeper to stop the command */
	int report;     /* receives KeeperReports */
} KeeperChannels;

/* A failed start sends one with `start_errno`; the last one always holds the wait status. */
typedef struct {
	int start_errno;
	int wait_status;
} KeeperReport;

/* Call in a child that was just forked. */
G_NORETURN void keeper_run(const Command *command, char **environment,
			   const KeeperChannels *channels);
