/* A try: a hunt whose line is a base, and then each commit of work that has not landed. */
#pragma once

#include "hunt/hunt.h"

/* A branch, or else a patch. */
typedef struct {
	const char *component;
	const char *revision;
	GBytes *patch;
	const char *name; /* of the patch's file */
} TryChange;

/*
 * Puts the changes, in their order, on a revision for each component: see repos_resolve(). It may
 * fetch, and so block. A conflict is ERROR_FAILED.
 */
bool try_prepare(Repos *repos, const char *const *onto, const TryChange *changes, size_t count,
		 Line *line, GError **error);

/* Starts a hunt of all benchmarks on such a line. `row` has its job, config and kind. */
int64_t try_create(Store *store, HuntRow row, const Job *job, Line line);
