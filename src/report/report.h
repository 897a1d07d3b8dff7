/*
 * The one model behind every report: terminal, JSON, mail and web.
 *
 * A report is about one culprit, and lists every function and configuration that it affects. All
 * that a Reports points to is read-only and lives as long as it does. Strings are valid UTF-8
 * without control characters and still untrusted; only `commit_text` has several lines. A string
 * that is not known is NULL, and a number NaN. Paths are relative to the state folder.
 */
#pragma once

#include "store/cause.h"
#include "store/names.h"
#include "store/report.h"

enum { REPORT_SHORT_ID = 12 };

typedef struct {
	const char *id;
	const char *subject;
	const char *url; /* from the component's "commit_url" */
} ReportCommit;

typedef struct {
	const char *name, *repo, *build;
} ReportComponent;

/* A hunt, which is also the configuration in which a finding was made. */
typedef struct {
	int64_t id, config;
	const char *job;
	const char *kind; /* as the store spells it */
	HuntState state;
	bool mails, is_triaged, is_trial, compares_ends, names_gains; /* of its kind */
	bool is_unaudited; /* a build from clean trees ran out of time */
	bool has_claims;   /* it searches for nothing, but tests again what was found before */
	const char *target, *flags;
	const char *dashboard_url;
	const Metric *metric;
	Thresholds thresholds;
	const ReportComponent *components;
	const char **good, **bad; /* the range: a commit for each component */
	size_t component_count;
	const ReportBenchmark *benchmarks;
	size_t benchmark_count;
	const char **boards; /* on which it ran, such as "tx1-01 (aarch64, cycles)"; ends in NULL */
	const char **warnings; /* sentences; ends in NULL */
	unsigned builds, runs;
	int64_t started, ended; /* Unix time; `ended` is 0 until then */
} ReportHunt;

/* One pair of runs behind an estimate: the finding's value, or its samples a pass. */
typedef struct {
	double before, after;
	const char *board;
	bool is_for_size; /* made after the verdict */
} ReportPair;

/* A commit that the search looked at for a finding's benchmark. */
typedef struct {
	const char *component;
	ReportCommit commit;
	unsigned order;      /* from 1, in which they were looked at */
	double position;     /* from 0 at the good end of the range to 1 at the bad end */
	const char *reason;  /* why the search chose it */
	const char *failure; /* NULL if it built and ran; else what happened */
	const char *log;
	const char *same_as; /* a commit looked at earlier whose payload is equal */
	unsigned runs;       /* of its payload */
	double cost;         /* of what the finding is about, in its metric's unit */
	double change;       /* against the good end, from runs made in pairs */
	bool is_last_good, is_first_bad;
} ReportStep;

/* One culprit's effect on one function or benchmark, in one hunt. */
typedef struct {
	int64_t id;
	const ReportHunt *hunt;
	SearchStatus status;
	SearchKind kind;
	const Metric *metric;
	Quantity quantity;                /* if it is about one of the runs' values */
	const char *triage, *triage_note; /* as the store spells them */
	const char *triaged_by;           /* NULL for the daemon */
	int64_t triaged_at;               /* Unix time, or 0 */
	const char *same_as; /* the commit of which first bad is a rebased or picked copy */
	bool is_dropped;     /* first bad is not, or no longer, in the job's branch */
	const char *reason;
	const char *component;
	const ReportBenchmark *benchmark;
	const char *function;       /* NULL: the benchmark as a whole */
	const char *short_function; /* told apart from the others of its report */
	const char **group; /* counted with it, because cost moved between them; ends in NULL */
	ReportCommit last_good, first_bad;
	const char **good_point, **bad_point; /* the same as a commit for each component */
	const ReportCommit *candidates;       /* oldest first */
	size_t candidate_count;
	SearchChange change, benchmark_change;
	bool hidden; /* the runs do not show the benchmark passing its threshold */
	SearchCode code;
	double before, after; /* in the metric's unit, or as `quantity` says */
	unsigned pair_count;
	unsigned size_pair_count; /* of those, made after the verdict; if any, `change` is theirs */
	ReportCommit fixed_by;    /* without an id unless a later commit is known to undo it */
	bool is_reverted;         /* that commit is a revert of this one */

	const Cause *cause; /* NULL unless it is confirmed */

	/* The rest is loaded at REPORT_FULL. */
	const char *detail; /* how the benchmark fails, if it does */
	double share,
		loss; /* a function's cost before, and what it added, over the benchmark's before */
	const FindingUsage *usage;    /* of elapsed time, if the runs say; else NULL */
	const RecoveryStep *recovery; /* or NULL */
	const ReportPair *pairs;      /* `pair_count` of them */
	const ReportStep *steps;      /* by position */
	size_t step_count;
	const json_t *why; /* see report/why.h; NULL if there is none */
	const ReportFile *files;
	size_t file_count;
	const char *manifest, *manifest_url;
} ReportFinding;

typedef enum { MATRIX_AFFECTED, MATRIX_UNAFFECTED, MATRIX_UNJUDGED } MatrixStanding;

/* What one job of a matrix has shown of a culprit. */
typedef struct {
	const char *job;
	MatrixStanding standing;
	const char *reason; /* why it is unjudged */
} ReportMatrixJob;

typedef struct {
	/* Findings share a report if these three are equal. */
	SearchStatus status;
	const char *component;
	ReportCommit commit; /* first bad */

	const char *author_name, *author_email; /* NULL unless report_names_commit() */
	const ReportFinding **findings; /* open ones, then the largest loss, first; ends in NULL */
	size_t finding_count;
	const ReportHunt **hunts; /* of those findings, each once */
	size_t hunt_count;

	/* At REPORT_FULL. */
	const char *commit_text;       /* cut at 1,000 lines; only if confirmed */
	const ReportMatrixJob *matrix; /* only if confirmed, in a job of a matrix */
	size_t matrix_count;
	const char *folder; /* holds report.txt, report.html and report.json */
} Report;

typedef struct {
	const char *state;     /* the state folder */
	const Report *reports; /* real ones first, then the newest first */
	size_t count, finding_count;
	const ReportHunt **hunts; /* of all findings, and the one asked for even if it has none */
	size_t hunt_count;
	const ReportHunt **gain_hunts; /* kept apart, as they have no verdict; ends in NULL */
	/* The first of `hunts`, if these are all their findings. Only then is there a verdict. */
	const ReportHunt *whole;
	Arena *arena; /* private */
} Reports;

/* Loading */

/*
 * Unless `hunt` or `finding` is given, findings that are not triaged are left out, and of findings
 * that a job has made more than once only the newest is kept. To match nothing is no error.
 */
Reports *reports_load(Store *store, const char *state, const ReportQuery *query, GError **error);

void reports_free(Reports *reports);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reports, reports_free)

/* Confirmed, narrowed or gradual. */
bool report_is_real(const Report *report);
bool reports_any_real(const Reports *reports);

/* It is about one commit, whose own runs prove it: a culprit, or one that made things faster. */
bool report_names_commit(const Report *report);

/* Most of its samples are in no named function, so its functions could not be judged. */
bool report_lacks_symbols(const ReportBenchmark *benchmark);

/* Nobody has closed it: it is open or acknowledged. */
bool report_finding_is_live(const ReportFinding *finding);

/* A crash, a wrong answer or a time-out, which has no size. */
bool report_finding_is_failure(const ReportFinding *finding);

/* About elapsed time, memory or a score, and not about samples or code size. */
bool report_finding_is_value(const ReportFinding *finding);

/* A function's, where the benchmark's whole interval lies under its threshold. */
bool report_finding_is_hidden(const ReportFinding *finding);

typedef enum { SINK_UNKNOWN, SINK_USER, SINK_KERNEL, SINK_WAITING } TimeSink;

/* Which of them grew the most, if by more than half of the added elapsed time. */
TimeSink report_time_sink(const ReportFinding *finding);

/* The commit that undid every one of its findings, or NULL. */
const ReportCommit *report_fixed_by(const Report *report);

/* True if all that the commit did to the functions concerned was to move them. */
bool report_is_layout_effect(const Report *report);

/* True if experiments have shown luck, and all else that the commit did was to move functions. */
bool report_is_luck(const Report *report);
