/* What a command and all its descendants used, and what else their processors did meanwhile. */
#pragma once

#include "agent/threads.h"
#include "wire/message.h"

#include <sys/resource.h>

/* What the child notes just before its exec: all up to there is the agent's doing. */
typedef struct {
	uint64_t time, queued, peak_memory;
} Launch;

typedef struct {
	uint64_t idle, steal; /* in nanoseconds, over the processors on which commands run */
} ProcessorTimes;

typedef struct {
	Launch *launch; /* shared with the child */
	Threads threads;
	struct rusage before;
	ProcessorTimes processors;
	uint64_t start, peak_memory;
	WireUsage told;
} Usage;

/* In this order: before the fork, in the child before its exec, and when the command is over. */
void usage_start(Usage *usage);
void usage_launch(const Usage *usage);
void usage_stop(Usage *usage);

/* Reaps a child that has ended, as waitpid() with WNOHANG does. `command` is the first child. */
int usage_reap(Usage *usage, int command, int *status);

/* When no descendant is left. */
WireUsage usage_finish(Usage *usage);
