/*
 * Builds one point: the components into a prefix, then benchmarks into payloads.
 *
 * Under the state folder it uses builders/SLOT/, keeps installed prefixes in prefixes/ within the
 * job's cache limit, and publishes logs/, artifacts/ and payloads/IDENTITY/{files/,code.json}.
 */
#pragma once

#include "build/flags.h"
#include "job/job.h"
#include "store/build.h"

typedef struct {
	const Job *job;
	const char *state;
	unsigned slot;                 /* from 0; a slot that is in use is waited for */
	const char *const *commits;    /* a full id for each component, in the job's order */
	const char *const *benchmarks; /* names, ending with NULL; NULL: all */
	bool fresh;                    /* use no cached prefix and nothing of earlier builds */
	bool clean;                    /* use nothing that builds of other commits left in a tree */
	double not_before; /* use no cached component whose build began before this Unix time */
	/* Components that are exempt from that, if all that they need is too; may be NULL. */
	const char *const *unvaried;
	bool check_reproducible; /* build each benchmark twice and compare */
	bool kills_count;        /* it was killed so often that the commit must be the cause */
	/* For the benchmarks, and for components that mention them, which are then built anew. */
	BuildFlags flags;
} BuildRequest;

/* Paths are relative to the state folder. */
typedef struct {
	char *benchmark;
	BuildOutcome outcome;
	char *reason;    /* one line, unless BUILD_OK */
	char *log;       /* of the benchmark's build, or of the component's that failed */
	char *identity;  /* of the payload, if BUILD_OK; for a timed build that is the prefix */
	char *artifacts; /* a .tar.gz, or NULL */
	char *warning;   /* about the payload, or NULL */
	bool varies;     /* a second build gave another payload */
	double seconds;
	double own_seconds, own_cpu_seconds; /* of its command alone */
} BuiltBenchmark;

typedef struct {
	char *failed_component;    /* or NULL. If set, every benchmark has its outcome */
	char **component_logs;     /* in the job's order, up to the one that failed */
	unsigned component_builds; /* commands run; 0 if the prefix was cached */
	double component_seconds;
	bool is_clean; /* it rests on nothing that builds of other commits left behind */
	char *prefix;  /* valid until the slot's next build; NULL if confined */
	BuiltBenchmark *benchmarks; /* in the order asked for */
	size_t benchmark_count;
} BuildResult;

void build_result_free(BuildResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildResult, build_result_free)

/*
 * Blocks. A commit that does not build is a result. An error never counts against the commit: it is
 * ERROR_TRANSIENT for a full disk, a lost Slurm node or a build that was killed or out of memory,
 * ERROR_INTERRUPTED after a signal, and ERROR_FAILED if, say, a source changed since the job was
 * loaded. The commits must be in their mirrors (see mirror_resolve).
 */
BuildResult *build_point(const BuildRequest *request, GError **error);
