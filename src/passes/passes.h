/*
 * Finds the compiler pass at which a function's two versions part, and makes a test case of it.
 *
 * Both calls block, and run the compilers here. Not being able to tell is a result, with its
 * reason. Errors are interrupts and faults of the machine. The result's text lives in the arena.
 */
#pragma once

#include "passes/result.h"

typedef struct {
	const char *function; /* canonical, perhaps with its " [file.c]" */
	const char *scratch;  /* absolute; the caller removes it */
	bool pass_only;       /* try no switch */
	const char *archive;  /* where the test case goes; NULL: make none */
	bool is_licensed;     /* neither the source nor the compiler's view of it may be shown */
	double reduce_seconds;
} PassRequest;

typedef struct {
	const char *prefix;         /* what the components installed, as we see it */
	const char *visible_prefix; /* as the build saw it */
	const char *failure;        /* why the build failed, or NULL */
} PassBuilt;

/* Really builds one side, with these $BISECT_CFLAGS, which name files in the scratch folder. */
typedef bool PassBuild(PassSide side, const char *cflags, PassBuilt *built, void *data,
		       GError **error);

/* Takes the function's file and its compilers from a build of each side. */
bool passes_explain(const PassRequest *request, PassBuild *build, void *data, PassResult *result,
		    Arena *arena, GError **error);

/* For one file and two commands, such as "gcc -O2". Here a command that fails is an error. */
bool passes_explain_file(const PassRequest *request, const char *file,
			 const char *const commands[PASS_SIDES], PassResult *result, Arena *arena,
			 GError **error);
