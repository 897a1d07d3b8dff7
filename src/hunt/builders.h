/* What a hunt's own builds and its audits have in common. */
#pragma once

#include "build/point.h"
#include "hunt/hunt.h"
#include "store/audit.h"

/* The resource of the first free builder from `slot` on, which is set to its number; or NULL. */
char *builders_find_free(Engine *engine, const Hunt *hunt, unsigned *slot);
unsigned builders_count_free(Engine *engine, const Hunt *hunt);

/* As in BuildRequest. */
bool builders_kills_count(const Hunt *hunt);

BuildTrust builders_trust(Store *store, const HuntRow *hunt, const Job *job);

typedef struct {
	BuildRow *rows; /* for each benchmark of the request */
	bool component_failed, ran_components;
	bool varies; /* a benchmark was built twice, with different results */
} BuiltPoint;

/* In a worker. The request's job, state and commits are filled in. */
bool builders_run(const Work *work, const json_t *commits, BuildRequest request, BuiltPoint *built,
		  GError **error);

/* Whether an attempt is of a job of the hunt's matrix, the hunt's own included. */
bool builders_is_of_matrix(Engine *engine, const Hunt *hunt, const Attempt *attempt);

/*
 * Whether a build of `commits` would only wait for a component that a build of `other` is making.
 * The builder is then better left to other work.
 */
bool builders_would_wait(Engine *engine, const Hunt *hunt, const json_t *commits,
			 const json_t *other);
