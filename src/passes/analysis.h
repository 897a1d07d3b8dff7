/* From two compilers and a function to the pass at which its versions part. */
#pragma once

#include "passes/parting.h"

typedef struct {
	Arena *arena;
	Compiler compilers[PASS_SIDES];
	const char *function; /* canonical; afterwards the one that was examined */
	PassResult *result;
	/* What a test case needs. */
	Parting parting;
	const char *difference; /* in full */
} Analysis;

/*
 * Fills the result, but for its switch and test case. What keeps it from telling is ERROR_FAILED.
 * If the sources differ in nothing that matters, both compilers are left with the same one.
 */
bool analysis_run(Analysis *analysis, GError **error);
