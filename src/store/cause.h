/* Experiments on confirmed findings, and what they showed. docs/causes.md describes them. */
#pragma once

#include "compare/experiment.h"
#include "search/search.h"
#include "store/db.h"

typedef enum { LAYOUT_NOT_TESTED, LAYOUT_SURVIVES, LAYOUT_LUCK } LayoutOutcome;
typedef enum {
	REVERT_NOT_TESTED,
	REVERT_CURES,
	REVERT_DOES_NOT_CURE,
	REVERT_CONFLICTS,
} RevertOutcome;

extern const char *const layout_outcome_names[], *const revert_outcome_names[];

/* What each experiment of a finding has. */
typedef struct {
	bool is_due;        /* it is planned, and has not ended */
	bool was_had;       /* it came to its end, with an answer or without */
	bool is_moot;       /* it makes no sense for this finding */
	bool needs_flags;   /* the job does not allow it */
	const char *reason; /* why it has no answer, as a clause; or NULL */
} CauseState;

typedef struct {
	CauseState state;
	LayoutOutcome outcome;
	LayoutEffect *layouts;
	size_t count;
	bool awaits_control;   /* they show no slowdown, which is not yet called luck */
	bool is_reordered;     /* the linker shuffled the functions too */
	const char *alignment; /* flags with which the slowdown goes, if it was luck; or NULL */
	bool is_incurable;     /* every alignment was tried, and the slowdown stayed */
} CauseLayout;

typedef struct {
	CauseState state;
	const char *name;      /* of the pass, or NULL */
	const json_t *details; /* or NULL */
} CausePass;

typedef struct {
	CauseState state; /* its reason also says what conflicts */
	RevertOutcome outcome;
	const char *tip;        /* of the culprit's component */
	unsigned pairs;         /* 0 if no run was needed */
	double gain, low, high; /* how much worse the tip is than its revert; NaN if not measured */
} CauseRevert;

typedef struct {
	int64_t finding, experiment;
	CauseLayout layout;
	CausePass pass;
	CauseRevert revert;
	/* Not stored. */
	bool is_running;     /* its experiment is */
	const char *problem; /* that stopped its experiment */
} Cause;

/* One that has had nothing, if the finding has none. */
Cause store_cause(Store *store, Arena *arena, int64_t finding);
void store_cause_save(Store *store, const Cause *cause);

/* The newest finding that says the same of builds by the same recipe, and had experiments; or 0. */
int64_t store_cause_twin(Store *store, int64_t finding);

typedef enum {
	STAGE_PLAIN, /* both sides as the hunt had them */
	STAGE_LAYOUTS,
	STAGE_CONTROL, /* before it is called luck: does it still show without flags? */
	STAGE_ALIGNMENTS,
	STAGE_MAKE_REVERT,
	STAGE_REVERT,
	STAGE_PASS,
	STAGE_DONE,
} ExperimentStage;

typedef struct {
	ExperimentStage stage;
	unsigned number; /* of the layout or the alignment */
	unsigned method; /* a ShuffleMethod */
	const char *architecture, *setback;
	int64_t plain_before, plain_after; /* builds */
	int64_t reverted, tip;             /* points */
	/* The comparison in hand. */
	int64_t before, after; /* builds; 0 until they are known */
	int64_t observed;      /* its pairs come after this observation */
	bool is_checked;       /* its builds are fit to be run */
	unsigned pairs_judged;
	unsigned runs_before; /* the hunt's, when the budget of this experiment began */
} ExperimentProgress;

typedef struct {
	bool is_automatic;
	ExperimentProgress progress;
} ExperimentRow;

void store_experiment_add(Store *store, int64_t hunt, int64_t parent, double tell_by);
ExperimentRow store_experiment(Store *store, Arena *arena, int64_t hunt);
void store_experiment_save(Store *store, int64_t hunt, const ExperimentProgress *progress);

/* The ids of its findings, its parent first. */
GArray *store_experiment_findings(Store *store, int64_t hunt);

/* The ids of the running experiments on a hunt's findings. */
GArray *store_experiments_running(Store *store, int64_t hunt);

/* Until when the report of a hunt waits for those; 0 if for none. */
double store_experiments_tell_by(Store *store, int64_t hunt);

/* The report goes out now, so a message is to follow those that it waited for. */
void store_experiments_are_late(Store *store, int64_t hunt);

/* How often the runs behind a finding went through the benchmark, at the most. */
unsigned store_finding_repeat(Store *store, int64_t finding);

/* The functions that have the most samples in those runs, ending with NULL. */
const char **store_finding_hottest(Store *store, Arena *arena, int64_t finding);
