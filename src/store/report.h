/* What reports are made from. Rows live in the caller's arena; their text is as it was stored. */
#pragma once

#include "store/hunt.h"
#include "store/overview.h"

/* The condition of the partial indexes on findings. */
#define IS_OPEN " triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual')"

typedef enum { REPORT_BRIEF, REPORT_FULL } ReportDepth;

/* Members that are 0 or NULL do not narrow the choice. */
typedef struct {
	int64_t hunt;
	const int64_t *more_hunts; /* beside that one, for reports_load(); ends with 0 */
	const int64_t *gain_hunts; /* the same, of those that name the commits of their gains */
	int64_t finding;
	int64_t before;              /* only findings with a smaller id */
	const char *commit;          /* the start of the id of first bad, or of a candidate */
	const char *const *culprits; /* full ids of first bad; ends in NULL */
	const char *job;
	const char *status, *triage;
	bool only_real;    /* confirmed, narrowed or gradual */
	bool of_any_kind;  /* also of hunts whose findings are not triaged, such as reproductions */
	unsigned limit;    /* the newest so many findings */
	ReportDepth depth; /* for reports_load() */
} ReportQuery;

/* sql/ explains the members of these rows. */
typedef struct {
	int64_t id, hunt, good_point, bad_point;
	SearchStatus status;
	SearchKind kind;
	SearchCode code;
	int triage; /* in triage_names */
	const char *metric, *score, *benchmark, *function, *reason, *triage_note;
	const char **function_group;
	const char *component, *last_good, *good_subject, *first_bad, *subject;
	const char *author_name, *author_email;
	const char *fixed_by, *fix_subject;
	bool is_reverted, is_dropped;
	const char *triaged_by, *same_as;
	int64_t triaged_at;
	const json_t *good_commits, *bad_commits;
	SearchChange change, benchmark_change;
	bool hidden;
	double cost_before, cost_after;
	unsigned pair_count, size_pair_count;
} FindingRow;

/* Newest first. */
FindingRow *store_report_findings(Store *store, Arena *arena, const ReportQuery *filter,
				  size_t *count);

typedef struct {
	const char *commit;
	int64_t newest; /* of its findings that match */
} ListedCulprit;

/* The commits of those findings, newest first. `limit` counts them, and `before` is of `newest`. */
ListedCulprit *store_report_culprits(Store *store, Arena *arena, const ReportQuery *filter,
				     size_t *count);

/* The last gain that the daemon has set against a finding. */
typedef struct {
	const char *sha, *subject; /* its commit, if that was singled out */
	const char *from, *to;     /* the range in which it was seen */
	double won_back;           /* of the finding's cost, with earlier gains */
} RecoveryStep;

/* NULL if there was none. */
RecoveryStep *store_report_recovery(Store *store, Arena *arena, int64_t finding);

/* A commit in a hunt. Only store_report_place() says where: on which line, and how far along. */
typedef struct {
	const char *component, *sha, *subject;
	int64_t merge;
	double position, length;
} PlaceRow;

/* Oldest first. */
PlaceRow *store_report_candidates(Store *store, Arena *arena, int64_t finding, size_t *count);
PlaceRow *store_report_place(Store *store, Arena *arena, int64_t hunt, int64_t point);

typedef struct {
	int64_t config, good, started_at, ended_at;
	const char *kind;
	HuntState state;
	bool mails, is_triaged, has_claims, is_unaudited;
	bool is_trial, compares_ends, names_gains;
	unsigned builds, runs;
	const json_t *good_commits, *bad_commits;
	const char **warnings;
	const char **boards; /* that gave it a pair, each with its architecture and event */
} HuntReportRow;

HuntReportRow *store_report_hunt(Store *store, Arena *arena, int64_t hunt);

/* How far the last pair of runs between a hunt's ends measured the same thing on both sides. */
typedef struct {
	const char *lost_score; /* one that only the older end has; or NULL */
	bool has_new_score, has_shared_score;
	double samples_before, weight_before, weight_after;
} EndRuns;

/* NULL if there is no such pair. */
EndRuns *store_report_end_runs(Store *store, Arena *arena, int64_t hunt, const char *benchmark);

/* A benchmark, and what the ends of a hunt's range showed of it. Its commands are the job's. */
typedef struct {
	const char *name, *build;
	const char *run;      /* its invocations, joined by "; " */
	bool compared;        /* false if the hunt never got that far */
	const char *left_out; /* why the hunt went on without it; or NULL */
	SearchSummary ends;
	double unresolved;                      /* the share of its samples in no named function */
	bool is_unsampled;                      /* it ran, and gave not one sample */
	const char *noisy_metric, *noisy_score; /* the value that is too noisy, if one is */
	int64_t last_run;                       /* of those that went well; or 0 */
	bool run_is_fixed_in_time;              /* that run's harness said so itself */
	const char *identity;                   /* of its payload, if the ends have the same */
	const EndRuns *end_runs;                /* or NULL */

	/* From the job. */
	bool is_verified;
	double noisy_threshold;
	const char *judged_values; /* "elapsed time at 10%, 3 scores"; or NULL */

	const Overview *overview; /* if its hunt compares the ends, and got that far */
} ReportBenchmark;

ReportBenchmark *store_report_benchmarks(Store *store, Arena *arena, int64_t hunt, size_t *count);

typedef struct {
	int64_t point, payload; /* no payload: it does not build */
	const char *identity, *failure, *log;
	const char *reason; /* for which the search asked for it */
	double code_size;
} EvidenceBuild;

/* The hunt's builds of a finding's benchmark, in the order in which it learned of them. */
EvidenceBuild *store_report_builds(Store *store, Arena *arena, int64_t finding, size_t *count);

typedef struct {
	int64_t payload;
	SearchOutcome outcome;
	double cost, total; /* the finding's value, or its samples a pass; and all samples */
	double work;        /* NaN if none was given */
} EvidenceRun;

typedef struct {
	EvidenceRun a, b;
	const char *board, *detail; /* of b's failure */
	bool is_evidence;           /* the finding rests on it */
	bool is_for_size;           /* it was made after a verdict */
} EvidencePair;

/* The hunt's pairs of a finding's benchmark. */
EvidencePair *store_report_pairs(Store *store, Arena *arena, int64_t finding, bool is_value,
				 size_t *count);

typedef struct {
	const char *side; /* "baseline", "last good" or "first bad" */
	const char *kind; /* "artifacts", or a log such as "regex build log" */
	const char *path;
	const char *url; /* if it was uploaded */
} ReportFile;
RECORD_DECLARE(ReportFile);

/* What was published about a finding and its commit. Any member may be missing. */
typedef struct {
	const char *folder, *commit_text, *manifest, *manifest_url;
	const json_t *why;
	ReportFile *files;
	size_t file_count;
} PublishedRow;

PublishedRow *store_report_published(Store *store, Arena *arena, int64_t finding);
