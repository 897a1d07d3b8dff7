/*
 * What a job says about its boards and about running a benchmark. Zero or NULL means the default
 * everywhere. Whoever fills these in owns the strings; vectors end with NULL.
 */
#pragma once

#include "sys/sandbox.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { BOARD_LOCAL, BOARD_SSH, BOARD_EXEC, BOARD_SLURM } BoardKind;

typedef struct {
	char *partition;
	char *constraint;
	char **options; /* more arguments for srun */
} SlurmSpec;

typedef struct {
	char *name;
	BoardKind kind;
	char *ssh;          /* BOARD_SSH: the destination; never starts with "-" */
	char **ssh_options; /* more arguments for ssh, such as "-F", "FILE" or "-p", "2222" */
	char **exec;        /* BOARD_EXEC: the prefix */
	SlurmSpec slurm;    /* BOARD_SLURM */

	/* Absolute paths on the board, in which %n stands for the node's name. */
	char *work_dir; /* agent, cache and runs; default /var/tmp/bisect-UID */
	char *lock;     /* held during runs; default /tmp/bisect-board.lock, for all users */

	char *cpus;             /* pins runs to a list such as "3" or "2-3,6" */
	char *governor;         /* set on those processors during a session, then put back */
	uint64_t cache_limit;   /* bytes of payloads and inputs kept there; default 2 GiB */
	double connect_timeout; /* seconds of silence after which the board is down; default 60 */
	double queue_timeout;   /* seconds to wait for the lock or for Slurm; default: no limit */

	const SandboxPaths *confinement; /* BOARD_LOCAL: it runs a stranger's code; or NULL */
} BoardSpec;

typedef struct {
	/*
	 * "cycles", "instructions", "cpu-clock", "task-clock", "cache-misses", "branch-misses",
	 * "page-faults" or a raw "r11". Default: cycles where there are counters, else cpu-clock.
	 */
	char *event;
	uint64_t period; /* events per sample; the default gives about 4,000 samples a second */
	bool call_chains;
} SamplingSpec;

/* A number that `run` prints. */
typedef struct {
	char *name;
	char *pattern; /* its first group is the number */
	char *better;  /* "higher" or "lower" */
	double threshold;
} ScoreSpec;

/* Every command is run by `sh -c` in the fresh copy of the payload. */
typedef struct {
	char **run;    /* the invocations, in order; their samples and times are summed */
	char **warmup; /* run first and not measured */
	char *verify;  /* run last and not measured; its failure means wrong output */
	/* Patterns (fnmatch) for the names of the objects that count. Default: all of them. */
	char **objects;
	/*
	 * Absolute paths on the host of files or folders. They travel once, are cached by content
	 * and appear beside the payload under their base names.
	 */
	char **inputs;
	char **env;        /* NAME=VALUE, added to the board's environment */
	double time_limit; /* seconds for one pass over `run`, and for each other step; default 3600
			    */
	SamplingSpec sampling;
	char *profile; /* not sampled: `run` leaves this file, relative to the payload */
	char *work;    /* a pattern, as a score's, for the units of work that `run` did */
	ScoreSpec *scores;
	size_t score_count;
	char *results; /* a file of scores that `run` leaves, relative to the payload */
} RunSpec;

/* For readers of job files, so that a mistake is reported with its position. */
bool spec_event_is_valid(const char *event);
bool spec_cpus_are_valid(const char *cpus);
