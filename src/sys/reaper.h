/* The process between us and a command. It outlives us just long enough to end all it started. */
#pragma once

#include "sys/process.h"

typedef struct {
	int streams[3]; /* the command's standard input, output and error */
	int stop;       /* its end of file tells the reaper to stop the command */
	int report;     /* receives ReaperReports */
} ReaperChannels;

/* A failed start sends one with `start_errno`; the last one always holds the wait status. */
typedef struct {
	int start_errno;
	int wait_status;
} ReaperReport;

/* Call in a child that was just forked. */
G_NORETURN void reaper_run(const Command *command, char **environment,
			   const ReaperChannels *channels);
