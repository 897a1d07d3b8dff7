/* From two compilers and a function to the pass at which its versions part. */
#pragma once

#include "passes/parting.h"
#include "passes/passes.h"

typedef struct {
	const PassRequest *request;
	Arena *arena;
	Compiler compilers[PASS_SIDES];
	const char *function; /* canonical; afterwards the one that was examined */
	const char *file;     /* that the function's name gives, or NULL */
	bool is_licensed;
	PassResult *result;
	/* What a test case needs. */
	Parting parting;
	const char *difference; /* in full */
} Analysis;

/* In the request's scratch folder. `within` may be NULL. */
const char *analysis_path(const Analysis *analysis, const char *name, const char *within);

/* Gives a side's compiler the arena, and a folder to work in. */
bool analysis_place_compiler(Analysis *analysis, PassSide side, GError **error);

/*
 * Both compilers have their assembly. Fills the result, but for its switch and test case. What
 * keeps it from telling is ERROR_FAILED. If the sources differ in nothing that matters, both
 * compilers are left with the same one.
 */
bool analysis_run(Analysis *analysis, GError **error);
