/*
 * When the stretches of store/ledger.h are tried again. docs/ledger.md has the rules.
 *
 * A stretch is "ahead" while it begins at the baseline, which a tip that does not build holds. The
 * next hunt of new commits takes it over.
 */
#pragma once

#include "hunt/hunt.h"
#include "store/ledger.h"

/* The hunt that held it has not judged it. */
void stretch_fail(Engine *engine, Stretch *stretch, const HuntRow *hunt, StretchFault fault,
		  const char *reason);

/* Adds a stretch that is due at once, unless it is empty or waits already. */
void stretch_add(Store *store, const char *kind, int64_t job, int64_t benchmark, int64_t good,
		 int64_t bad);

/* Make it due at once, or later. */
void stretch_wake(Store *store, Stretch *stretch);
void stretch_postpone(Store *store, Stretch *stretch, double until);

/* Cuts it at a point, and makes the side that is away from its fault due at once. */
void stretch_split(Store *store, Stretch *stretch, int64_t point);

bool stretch_is_ahead(const Stretch *stretch, const Watch *watch);

/* Whether its next hunt is to find the commit at which its build changes. */
bool stretch_needs_locating(const Stretch *stretch);

/* As store_ledger_waiting(), in the tick's arena. */
Stretches ledger_waiting(Engine *engine, int64_t job);

/* HuntKind's hooks. */
bool ledger_survives(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
		     const char *problem);
void ledger_finish(Engine *engine, const Hunt *hunt, const SearchResults *results);

/* Takes back the stretches of hunts that have failed, and drops those of cancelled ones. */
void ledger_settle(Engine *engine);

/* Joins stretches that meet at a commit that fails. Then gives one that is due, or NULL. */
Stretch *ledger_next(Engine *engine, const Watch *watch);

/* Makes due all that a new look is worth trying for, as the job is now `config`. */
void ledger_reconsider(Engine *engine, const Watch *watch, int64_t config);

/* For a person's request: makes due all that may have been mended. */
void ledger_wake(Store *store, int64_t job);

/* Makes due what a benchmark could not judge while it failed to run, a few times at most. */
void ledger_wake_failed_runs(Store *store, int64_t job, int64_t benchmark);

/* Why, if no benchmark of the job has judged its newest commits; else NULL. */
const char *ledger_blocker(Engine *engine, const Watch *watch, const Job *job);
