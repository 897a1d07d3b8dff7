/*
 * A job, with every default filled in and every path absolute. docs/job-file.md describes the keys.
 * Shares are fractions, times are seconds and sizes are bytes. A string that was not given is NULL.
 * Lists of strings end with NULL and are never NULL themselves; an env list holds NAME=VALUE.
 */
#pragma once

#include "board/spec.h"
#include "compare/metric.h"
#include "sys/json.h"
#include "sys/sandbox.h"

#include <stdint.h>

enum { JOB_MAX_ITEMS = 10000 }; /* of any list, such as the benchmarks */

/* Where a secret is kept. At most one of the two is set; see job_secret_read(). */
typedef struct {
	char *file;
	char *env;
} JobSecret;

/* A file that a build reads. */
typedef struct {
	char *path;     /* relative to the job's folder, unless the job gave it as absolute */
	char *checksum; /* SHA-256 */
} JobSource;

/* How a component or a benchmark is built. */
typedef struct {
	char *command;
	char **env;
	char **sources;   /* files, folders and patterns that the job lists, as written */
	JobSource *files; /* all that `sources` and the command name, sorted by path */
	size_t file_count;
	/*
	 * 64 hexadecimal digits that cover this step and the components it needs. Two builds of
	 * the same commits with the same recipe are interchangeable.
	 */
	char *recipe;
} JobBuild;

typedef struct {
	char *name;
	char *repo;       /* a URL without a password, or an absolute path */
	char *branch;     /* "HEAD" unless given */
	char *commit_url; /* see job_commit_url() */
	char **needs;     /* names of earlier components; see job/needs.h */
	bool has_needs;   /* if not, it needs all before it */
	bool incremental;
	bool submodules;
	JobBuild build;
} JobComponent;

typedef struct {
	char *name;
	JobBuild build;
	RunSpec spec;     /* its time limit is the job's unless given */
	char **artifacts; /* patterns for files of the build to keep, outside the payload */
} JobBenchmark;

typedef struct {
	double hot, function, benchmark;
	double elapsed, memory, build_time, score; /* 0: not given; see job_threshold() */
} JobThresholds;

/* What one hunt may spend. 0: the search's own default. */
typedef struct {
	unsigned runs, builds;
} JobBudget;

/* What the experiments on a culprit may spend in one benchmark. 0: their own default. */
typedef struct {
	bool on_demand;
	unsigned layouts, runs;
	double wait; /* for which a report is held back */
} JobExperiments;

typedef struct {
	double fetch, build, run; /* for one command */
} JobTimeLimits;

typedef struct {
	unsigned count; /* builds at once */
	bool use_slurm;
	SlurmSpec slurm;
} JobBuilders;

typedef struct {
	double poll;       /* between fetches */
	unsigned every;    /* measure every Nth new commit; 0: only the tips */
	unsigned backfill; /* commits of old history to go through */
	unsigned anchor;   /* commits between comparisons with the anchor; 0: no anchor */
	double stall;      /* without progress, before maintainers are told; 0: never */
} JobWatch;

typedef struct {
	bool enabled;   /* the job has "mail" */
	char *smtp;     /* smtp:// or smtps://; unless dry_run, this or sendmail is set */
	char *sendmail; /* the program */
	char *from;
	char **to;
	bool authors;
	char *user;
	JobSecret password;
	char *ca_file;
	bool allow_plain_text;
	char **author_domains; /* empty: any */
	char **opt_out;        /* addresses of authors who are never written to */
	char *opt_out_file;    /* more of them, one a line; read when mail is composed */
	unsigned daily_cap;    /* messages to authors in 24 hours */
	char *subject_prefix;
	bool dry_run;
	char **maintainers;  /* told of stalls; `to` unless given */
	char *format;        /* "html", or "text" for plain text alone */
	uint64_t size_limit; /* of a whole message; 0: none */
	char *ehlo_name;
	bool digest;
} JobMail;

typedef enum {
	WEBHOOK_JSON,
	WEBHOOK_SLACK,
	WEBHOOK_MATTERMOST,
	WEBHOOK_DISCORD,
	WEBHOOK_TEAMS,
	WEBHOOK_GOOGLE_CHAT
} WebhookFormat;
extern const char *const webhook_format_names[];

typedef struct {
	bool enabled;         /* the job has "webhook" */
	char *url;            /* or, for a URL that is itself a secret: */
	JobSecret secret_url; /* "url_file" or "url_env" */
	JobSecret secret;     /* the key that signs each request */
	char *ca_file;
	char *format; /* one of webhook_format_names */
} JobWebhook;

typedef struct {
	bool enabled;     /* the job has "upload" */
	char *url;        /* artifacts are PUT under it; NULL: no upload */
	char *public_url; /* where readers find them; `url` unless given */
	JobSecret token;  /* sent as a bearer token */
	char *ca_file;
} JobUpload;

typedef enum { FORGE_GITHUB, FORGE_GITLAB, FORGE_GITEA } ForgeKind;
extern const char *const forge_names[];

typedef struct {
	bool enabled;  /* the job has "reviews" */
	char *forge;   /* one of forge_names */
	char *url;     /* of the forge's home page */
	char *project; /* "owner/name" */
	JobSecret token;
	char *ca_file;
	char *label;
	char *component; /* whose repository the project is */
	double poll;
	bool trusted;    /* pull requests are not confined */
	char **readable; /* for those that are */
} JobReviews;

/* Only in the snapshot that a review's hunts use: see job/confine.h. */
typedef struct {
	bool enabled;
	char *id;        /* keeps its builds and payloads apart from all others */
	char *component; /* in which the stranger's code is */
	SandboxPaths paths;
} JobConfinement;

typedef struct {
	char *path;   /* of the job file */
	char *folder; /* $BISECT_JOB_DIR */
	char *name;
	char *matrix_member;  /* that made it, and ends its name */
	char **matrix_jobs;   /* the names of all jobs of its matrix, its own too */
	char *target, *flags; /* free text for reports */
	const Metric *metric;
	JobThresholds thresholds;
	JobBudget budget;
	JobExperiments experiments;
	JobTimeLimits time_limits;
	char **env;           /* for every build */
	char **ignore;        /* patterns for files that commands name but that are not sources */
	char **private_files; /* patterns for files that a manifest pins but never carries */
	JobComponent *components;
	size_t component_count;
	JobBenchmark *benchmarks;
	size_t benchmark_count;
	char *site;        /* the site file, if the job names one */
	BoardSpec *boards; /* at least one */
	size_t board_count;
	JobBuilders builders;
	uint64_t cache_limit; /* for installed prefixes */
	uint64_t keep_limit;  /* for all else that builds and runs leave; 0: not set */
	JobWatch watch;
	JobMail mail;
	JobWebhook webhook;
	JobUpload upload;
	JobReviews reviews;
	JobConfinement confinement;
	char *dashboard_url;
} Job;

void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/*
 * Reads a job file, its site file and its sources. It gives one Job, or one for each member of a
 * matrix; a path FILE:MEMBER chooses one. The error lists every mistake, one a line. `state` is the
 * state folder, which need not exist and is only read.
 */
GPtrArray *job_load_all(const char *path, const char *state, GError **error);

/* For what can concern only one job. With more, the error says how to choose. */
Job *job_load(const char *path, const char *state, GError **error);

/*
 * A versioned snapshot that holds no secret and needs neither the job file nor the site file. Equal
 * jobs give equal text. It is a job file's keys plus "version", "path", "folder" and, in each
 * component and benchmark, "recipe" and "files" ([{"path", "checksum"}]).
 */
json_t *job_to_json(const Job *job);

/* Checks a snapshot as strictly as a job file, and reads no file. */
Job *job_from_json(const json_t *snapshot, GError **error);

/*
 * Finds `files` and `recipe` anew. A build fails if its sources are not those of its recipe, so
 * call this to build a snapshot with today's files, or after changing its folder or a repo.
 */
bool job_refresh_recipes(Job *job, const char *state, GError **error);

/* For "ignore", "private" and "artifacts": a pattern names the path, a folder above it or its base.
 */
bool job_patterns_match(char *const *patterns, const char *path);

/* NULL if there is none of that name. */
const JobComponent *job_find_component(const Job *job, const char *name);
const JobBenchmark *job_find_benchmark(const Job *job, const char *name);

/*
 * From which change one of a benchmark's values regresses; 0 if it is not judged. `metric` is
 * "elapsed", "memory", "build_time" or, with the score's name, "score".
 */
double job_threshold(const Job *job, const JobBenchmark *benchmark, const char *metric,
		     const char *score);

/* The component's "commit_url" with {commit} filled in, or NULL. */
char *job_commit_url(const JobComponent *component, const char *commit);

/* The secret, without its line end. NULL without an error if the job names none. */
char *job_secret_read(const JobSecret *secret, GError **error);

/* Adds the names of the variables that hold the job's secrets, as copies. */
void job_list_secret_variables(const Job *job, GPtrArray *names);

/* The same for the paths of the files that do. */
void job_list_secret_files(const Job *job, GPtrArray *paths);

/* The path of the default site file, or NULL if there is none. */
char *job_find_site(void);

/* The boards of the site file at `path`, or if that is NULL of the default one, as a bare job. */
Job *job_load_site(const char *path, GError **error);
