/* Runs the build command of one component or benchmark, here or on a Slurm node. */
#pragma once

#include "build/flags.h"
#include "build/log.h"
#include "build/point.h"
#include "build/slot.h"
#include "sys/process.h"

typedef struct {
	const Job *job;
	const BuildSlot *slot;
	const JobBuild *build;
	const char *component, *benchmark; /* the name of one of them */
	const char *commit;
	const char *folder; /* to run in, relative to the slot */
	const BuildLog *log;
	bool kills_count; /* as in BuildRequest */
	BuildFlags flags;
} BuildStep;

typedef struct {
	BuildOutcome outcome;
	char *reason;                /* unless BUILD_OK */
	double seconds, cpu_seconds; /* of the command */
} BuildEnd;

/* Replaces `end`. Errors are those of build_point(). */
bool build_step_run(const BuildStep *step, BuildEnd *end, GError **error);

/* Changes to our environment, as Command has them. `folder` is where the command starts. */
char **build_step_environment(const BuildStep *step, const char *folder);

/* Fills `result` as command_run() would on the node. Time in the queue does not count. */
bool build_step_run_on_slurm(const BuildStep *step, const Command *command, CommandResult *result,
			     GError **error);
