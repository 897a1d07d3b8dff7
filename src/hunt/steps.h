/* Turns the steps of a search into attempts, and attempts in flight back into steps. */
#pragma once

#include "build/flags.h"
#include "hunt/hunt.h"

StepResult step_take_build(Engine *engine, Hunt *hunt, const SearchStep *step);
StepResult step_take_measure(Engine *engine, Hunt *hunt, const SearchStep *step);
StepResult step_take_expand(Engine *engine, Hunt *hunt, const SearchStep *step);

/*
 * For a hunt of one benchmark and no search: a build from clean trees, which may have failed. With
 * STEP_ANSWERED, `build` is its id.
 */
StepResult step_need_clean_build(Engine *engine, Hunt *hunt, int64_t point, BuildFlags flags,
				 const char *reason, int64_t *build);

/* For a hunt that awaits one. */
StepResult step_take_audit(Engine *engine, Hunt *hunt);

/* False if the attempt is of no more concern to the search. */
bool step_read_build(const Hunt *hunt, const void *request, SearchStep *step);
bool step_read_measure(const Hunt *hunt, const void *request, SearchStep *step);
bool step_read_expand(const Hunt *hunt, const void *request, SearchStep *step);

/* Gives a hunt the pairs that others made of the payloads that it has of a benchmark. */
void measure_share_pairs(Engine *engine, const HuntRow *hunt, const Job *job,
			 const JobBenchmark *benchmark, int64_t benchmark_id);

/* The format gives the attempt's summary. Gives STEP_STARTED. */
StepResult step_start(Engine *engine, const Hunt *hunt, const WorkKind *kind, const char *resource,
		      const void *request, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* True while the hunt backs off after a fault of this machine. */
bool step_must_wait(Engine *engine, const Hunt *hunt);

/* Forgets the hunt's faults. A build that failed is an answer, but no progress for its job. */
void step_succeed(Engine *engine, const HuntRow *hunt, bool is_progress);

/* The `fail` hook for work on this machine, whose faults never count against a commit. */
void step_fail(Engine *engine, const Attempt *attempt, const GError *why);
