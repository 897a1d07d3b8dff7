/*
 * What the stages of a hunt's experiments share. Such a hunt has one attempt in flight at a time,
 * and keeps all that it knows in the database.
 */
#pragma once

#include "compare/two_builds.h"
#include "hunt/functions.h"
#include "hunt/steps.h"
#include "store/cause.h"
#include "store/report.h"

/* A finding that is experimented on. */
typedef struct {
	const FindingRow *row;
	Cause cause;
	NamedCost cost;
	Slowdown slowdown;
} Explained;

/* It lives in the tick's arena. */
typedef struct {
	Engine *engine;
	Store *store;
	Arena *arena;
	Hunt *hunt; /* NULL while a result is ingested */
	int64_t id;
	bool is_automatic;
	ExperimentProgress progress;
	Explained *findings; /* the largest first */
	size_t count;
} Experiment;

#define EACH_FINDING(each, experiment)                                                             \
	Explained *each = (experiment)->findings;                                                  \
	(each) < (experiment)->findings + (experiment)->count;                                     \
	(each)++

/* Whether any of its findings is so. */
bool experiment_has(const Experiment *experiment, bool (*is_so)(const Explained *finding));

Experiment *experiment_load(Engine *engine, int64_t hunt);
void experiment_save(const Experiment *experiment);

/* Each forgets the comparison in hand, and gives STEP_ANSWERED. */
StepResult experiment_enter(Experiment *experiment, ExperimentStage stage);
StepResult experiment_compare_anew(Experiment *experiment);

/* It has come to its end; without an answer, if there is a reason. */
void cause_state_end(CauseState *state, const char *reason);
/* It could not be made, and `explain` would try again. */
void cause_state_abandon(CauseState *state, const char *reason);

/* Kept in the arena. */
const char *experiment_format(const Experiment *experiment, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/*
 * Gets the build of one side of the comparison in hand: 0 for before, 1 for after. Unless that
 * gives STEP_ANSWERED, it is under way or must wait.
 */
StepResult experiment_need_build(Experiment *experiment, int side, int64_t point, BuildFlags flags,
				 const char *reason, BuildRow *build);

Functions *experiment_functions(const Experiment *experiment, int64_t build);

/* False if the builds tell all, as of code size. */
bool experiment_needs_runs(const Experiment *experiment);

/* Of the comparison in hand. */
unsigned experiment_count_pairs(const Experiment *experiment);
TwoBuilds *experiment_compare(const Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TwoBuilds, two_builds_free)

/* How many runs the budget has left. Each experiment begins its own. */
unsigned experiment_runs_left(const Experiment *experiment);
void experiment_begin_budget(Experiment *experiment);

/* Why no pair can be run, for want of a board; or NULL. */
const char *experiment_lacks_board(const Experiment *experiment);
StepResult experiment_take_pair(Experiment *experiment, const char *reason);

/* The stages. Each gives STEP_ANSWERED if it has moved on. */
StepResult stage_plain(Experiment *experiment);
StepResult stage_layouts(Experiment *experiment);
StepResult stage_control(Experiment *experiment);
StepResult stage_alignments(Experiment *experiment);
StepResult stage_make_revert(Experiment *experiment);
StepResult stage_revert(Experiment *experiment);
StepResult stage_pass(Experiment *experiment);
