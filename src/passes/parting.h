/* The first pass after which two traces differ and stay different. */
#pragma once

#include "passes/trace.h"

typedef struct {
	const Step *step; /* NULL if they agree in the end */
	PassRan ran;
	bool from_start;              /* they never agreed */
	const char *input;            /* the function just before, when they still agreed */
	const char *text[PASS_SIDES]; /* what the pass left: the function, or one loop of it */
	unsigned time[PASS_SIDES];
	const char *earlier_pass, *one_sided; /* as in PassResult */
} Parting;

/* Both traces have steps. */
Parting parting_find(const Trace traces[PASS_SIDES], Arena *arena);
