#include "job/keys.h"

#include "job/rules.h"
#include "job/value.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): designators take none. */
#define KEY(key, kind, owner, member) .name = key, .type = kind, .offset = offsetof(owner, member)
#define PATH_KEY(key, owner, member) KEY(key, KEY_TEXT, owner, member), .resolve = value_path

/* clang-format off */
#define SECRET_KEYS(stem, owner, member) \
	{PATH_KEY(stem "_file", owner, member.file)}, \
	{KEY(stem "_env", KEY_TEXT, owner, member.env), .check = value_check_variable}

#define BUILD_KEYS(owner) \
	{KEY("build", KEY_TEXT, owner, build.command), .required = true}, \
	{KEY("env", KEY_ENV, owner, build.env)}, \
	{KEY("sources", KEY_TEXTS, owner, build.sources)}, \
	{KEY("recipe", KEY_TEXT, owner, build.recipe), .check = value_check_checksum, \
	 .required = true, .snapshot_only = true}, \
	{KEY("files", KEY_LIST, owner, build.files), .section = &source_section, \
	 .companion = offsetof(owner, build.file_count), .snapshot_only = true}
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

static const Key source_keys[] = {
	{KEY("path", KEY_TEXT, JobSource, path), .required = true},
	{KEY("checksum", KEY_TEXT, JobSource, checksum), .check = value_check_checksum,
	 .required = true},
	{0},
};
static const Section source_section = {source_keys, sizeof(JobSource)};

static bool has_needs(const void *component)
{
	return ((const JobComponent *)component)->has_needs;
}

static const Key component_keys[] = {
	{KEY("name", KEY_TEXT, JobComponent, name), .check = value_check_name, .required = true},
	{KEY("repo", KEY_TEXT, JobComponent, repo), .check = value_check_repo,
	 .resolve = value_repo, .required = true},
	{KEY("branch", KEY_TEXT, JobComponent, branch), .check = value_check_word,
	 .fallback = "\"HEAD\""},
	{KEY("commit_url", KEY_TEXT, JobComponent, commit_url), .check = value_check_commit_url},
	{KEY("needs", KEY_TEXTS, JobComponent, needs), .is_given = has_needs},
	{KEY("incremental", KEY_FLAG, JobComponent, incremental), .fallback = "true"},
	{KEY("submodules", KEY_FLAG, JobComponent, submodules), .fallback = "true"},
	BUILD_KEYS(JobComponent),
	{0},
};
static const Section component_section = {component_keys, sizeof(JobComponent)};

static const Key score_keys[] = {
	{KEY("name", KEY_TEXT, ScoreSpec, name), .check = value_check_line, .required = true},
	{KEY("pattern", KEY_TEXT, ScoreSpec, pattern), .check = value_check_pattern,
	 .required = true},
	{KEY("better", KEY_TEXT, ScoreSpec, better), .check = value_check_direction,
	 .required = true},
	{KEY("threshold", KEY_SHARE, ScoreSpec, threshold)},
	{0},
};
static const Section score_section = {score_keys, sizeof(ScoreSpec)};

static const Key benchmark_keys[] = {
	{KEY("name", KEY_TEXT, JobBenchmark, name), .check = value_check_name, .required = true},
	BUILD_KEYS(JobBenchmark),
	{KEY("run", KEY_TEXTS, JobBenchmark, spec.run)},
	{KEY("warmup", KEY_TEXTS, JobBenchmark, spec.warmup), .allows_flag = true},
	{KEY("verify", KEY_TEXT, JobBenchmark, spec.verify)},
	{KEY("run_env", KEY_ENV, JobBenchmark, spec.env)},
	{KEY("objects", KEY_TEXTS, JobBenchmark, spec.objects)},
	{KEY("inputs", KEY_TEXTS, JobBenchmark, spec.inputs), .resolve = value_path},
	{KEY("profile", KEY_TEXT, JobBenchmark, spec.profile), .check = value_check_inner_path},
	{KEY("work", KEY_TEXT, JobBenchmark, spec.work), .check = value_check_pattern},
	{KEY("scores", KEY_LIST, JobBenchmark, spec.scores), .section = &score_section,
	 .companion = offsetof(JobBenchmark, spec.score_count)},
	{KEY("results", KEY_TEXT, JobBenchmark, spec.results), .check = value_check_inner_path},
	{KEY("event", KEY_TEXT, JobBenchmark, spec.sampling.event), .check = value_check_event},
	{KEY("period", KEY_PERIOD, JobBenchmark, spec.sampling.period)},
	{KEY("call_chains", KEY_FLAG, JobBenchmark, spec.sampling.call_chains)},
	{KEY("time_limit", KEY_DURATION, JobBenchmark, spec.time_limit)},
	{KEY("artifacts", KEY_TEXTS, JobBenchmark, artifacts), .check = value_check_inner_path},
	{0},
};
static const Section benchmark_section = {benchmark_keys, sizeof(JobBenchmark), rules_benchmark};

static const Key slurm_keys[] = {
	{KEY("partition", KEY_TEXT, SlurmSpec, partition), .check = value_check_word},
	{KEY("constraint", KEY_TEXT, SlurmSpec, constraint), .check = value_check_word},
	{KEY("options", KEY_TEXTS, SlurmSpec, options)},
	{0},
};
static const Section slurm_section = {slurm_keys, sizeof(SlurmSpec)};

static bool is_slurm(const void *board)
{
	return ((const BoardSpec *)board)->kind == BOARD_SLURM;
}

static const Key board_keys[] = {
	{KEY("name", KEY_TEXT, BoardSpec, name), .check = value_check_name, .required = true},
	{KEY("ssh", KEY_TEXT, BoardSpec, ssh), .check = value_check_word},
	{KEY("ssh_options", KEY_TEXTS, BoardSpec, ssh_options)},
	{KEY("exec", KEY_TEXTS, BoardSpec, exec)},
	{KEY("slurm", KEY_OBJECT, BoardSpec, slurm), .section = &slurm_section,
	 .is_given = is_slurm},
	{KEY("work_dir", KEY_TEXT, BoardSpec, work_dir), .check = value_check_board_path},
	{KEY("lock", KEY_TEXT, BoardSpec, lock), .check = value_check_board_path},
	{KEY("cpus", KEY_TEXT, BoardSpec, cpus), .check = value_check_cpus},
	{KEY("governor", KEY_TEXT, BoardSpec, governor), .check = value_check_word},
	{KEY("cache_limit", KEY_SIZE, BoardSpec, cache_limit)},
	{KEY("connect_timeout", KEY_DURATION, BoardSpec, connect_timeout)},
	{KEY("queue_timeout", KEY_DURATION, BoardSpec, queue_timeout)},
	{0},
};
const Section board_section = {board_keys, sizeof(BoardSpec), rules_board};

static const Key threshold_keys[] = {
	{KEY("hot", KEY_SHARE, JobThresholds, hot), .fallback = "0.02"},
	{KEY("function", KEY_SHARE, JobThresholds, function), .fallback = "0.1"},
	{KEY("benchmark", KEY_SHARE, JobThresholds, benchmark), .fallback = "0.02"},
	{KEY("elapsed", KEY_SHARE, JobThresholds, elapsed)},
	{KEY("memory", KEY_SHARE, JobThresholds, memory)},
	{KEY("build_time", KEY_SHARE, JobThresholds, build_time)},
	{KEY("score", KEY_SHARE, JobThresholds, score)},
	{0},
};
static const Section threshold_section = {threshold_keys, sizeof(JobThresholds)};

static const Key budget_keys[] = {
	{KEY("runs", KEY_COUNT, JobBudget, runs), .maximum = 1000000},
	{KEY("builds", KEY_COUNT, JobBudget, builds), .maximum = 1000000},
	{0},
};
static const Section budget_section = {budget_keys, sizeof(JobBudget)};

static const Key experiment_keys[] = {
	{KEY("on_demand", KEY_FLAG, JobExperiments, on_demand)},
	{KEY("layouts", KEY_COUNT, JobExperiments, layouts), .maximum = 1000},
	{KEY("runs", KEY_COUNT, JobExperiments, runs), .maximum = 1000000},
	{KEY("wait", KEY_DURATION, JobExperiments, wait)},
	{0},
};
static const Section experiment_section = {experiment_keys, sizeof(JobExperiments)};

static const Key time_limit_keys[] = {
	{KEY("fetch", KEY_DURATION, JobTimeLimits, fetch), .fallback = "\"1h\""},
	{KEY("build", KEY_DURATION, JobTimeLimits, build), .fallback = "\"6h\""},
	{KEY("run", KEY_DURATION, JobTimeLimits, run), .fallback = "\"1h\""},
	{0},
};
static const Section time_limit_section = {time_limit_keys, sizeof(JobTimeLimits)};

static const Key builder_keys[] = {
	{KEY("count", KEY_COUNT, JobBuilders, count), .maximum = 256, .fallback = "1"},
	{KEY("slurm", KEY_OPTIONAL, JobBuilders, slurm), .section = &slurm_section,
	 .companion = offsetof(JobBuilders, use_slurm)},
	{0},
};
static const Section builder_section = {builder_keys, sizeof(JobBuilders)};

static const Key watch_keys[] = {
	{KEY("poll", KEY_DURATION, JobWatch, poll), .fallback = "\"5m\""},
	{KEY("every", KEY_COUNT, JobWatch, every), .maximum = 1000000, .allows_zero = true},
	{KEY("backfill", KEY_COUNT, JobWatch, backfill), .maximum = 10000000, .allows_zero = true},
	{KEY("anchor", KEY_COUNT, JobWatch, anchor), .maximum = 10000000, .allows_zero = true,
	 .fallback = "500"},
	{KEY("stall", KEY_DURATION, JobWatch, stall), .allows_zero = true, .fallback = "\"2d\""},
	{0},
};
static const Section watch_section = {watch_keys, sizeof(JobWatch)};

static const Key mail_keys[] = {
	{KEY("smtp", KEY_TEXT, JobMail, smtp), .check = value_check_smtp_url},
	{KEY("sendmail", KEY_TEXT, JobMail, sendmail), .resolve = value_program},
	{KEY("from", KEY_TEXT, JobMail, from), .check = value_check_address, .required = true},
	{KEY("to", KEY_TEXTS, JobMail, to), .check = value_check_address},
	{KEY("maintainers", KEY_TEXTS, JobMail, maintainers), .check = value_check_address},
	{KEY("authors", KEY_FLAG, JobMail, authors)},
	{KEY("author_domains", KEY_TEXTS, JobMail, author_domains), .check = value_check_domain},
	{KEY("opt_out", KEY_TEXTS, JobMail, opt_out), .check = value_check_address},
	{PATH_KEY("opt_out_file", JobMail, opt_out_file)},
	{KEY("daily_cap", KEY_COUNT, JobMail, daily_cap), .maximum = 1000000, .allows_zero = true,
	 .fallback = "10"},
	{KEY("subject_prefix", KEY_TEXT, JobMail, subject_prefix), .check = value_check_line,
	 .fallback = "\"[bisect]\""},
	{KEY("user", KEY_TEXT, JobMail, user), .check = value_check_line},
	SECRET_KEYS("password", JobMail, password),
	{PATH_KEY("ca_file", JobMail, ca_file)},
	{KEY("allow_plain_text", KEY_FLAG, JobMail, allow_plain_text)},
	{KEY("dry_run", KEY_FLAG, JobMail, dry_run)},
	{KEY("format", KEY_TEXT, JobMail, format), .check = value_check_mail_format,
	 .fallback = "\"html\""},
	{KEY("size_limit", KEY_SIZE, JobMail, size_limit)},
	{KEY("ehlo_name", KEY_TEXT, JobMail, ehlo_name), .check = value_check_host},
	{KEY("digest", KEY_FLAG, JobMail, digest)},
	{0},
};
static const Section mail_section = {mail_keys, sizeof(JobMail), rules_mail};

static const Key webhook_keys[] = {
	{KEY("url", KEY_TEXT, JobWebhook, url), .check = value_check_web_url},
	SECRET_KEYS("url", JobWebhook, secret_url),
	SECRET_KEYS("secret", JobWebhook, secret),
	{PATH_KEY("ca_file", JobWebhook, ca_file)},
	{KEY("format", KEY_TEXT, JobWebhook, format), .check = value_check_webhook_format,
	 .fallback = "\"json\""},
	{0},
};
static const Section webhook_section = {webhook_keys, sizeof(JobWebhook), rules_webhook};

static const Key upload_keys[] = {
	{KEY("url", KEY_TEXT, JobUpload, url), .check = value_check_web_url, .required = true},
	{KEY("public_url", KEY_TEXT, JobUpload, public_url), .check = value_check_web_url},
	SECRET_KEYS("token", JobUpload, token),
	{PATH_KEY("ca_file", JobUpload, ca_file)},
	{0},
};
static const Section upload_section = {upload_keys, sizeof(JobUpload), rules_upload};

static const Key review_keys[] = {
	{KEY("forge", KEY_TEXT, JobReviews, forge), .check = value_check_forge, .required = true},
	{KEY("url", KEY_TEXT, JobReviews, url), .check = value_check_web_url, .required = true},
	{KEY("project", KEY_TEXT, JobReviews, project), .check = value_check_project,
	 .required = true},
	SECRET_KEYS("token", JobReviews, token),
	{PATH_KEY("ca_file", JobReviews, ca_file)},
	{KEY("label", KEY_TEXT, JobReviews, label), .check = value_check_label,
	 .fallback = "\"perf\""},
	{KEY("component", KEY_TEXT, JobReviews, component), .check = value_check_name},
	{KEY("poll", KEY_DURATION, JobReviews, poll), .fallback = "\"1m\""},
	{KEY("trusted", KEY_FLAG, JobReviews, trusted)},
	{KEY("readable", KEY_TEXTS, JobReviews, readable), .resolve = value_path},
	{0},
};
static const Section review_section = {review_keys, sizeof(JobReviews), rules_reviews};

static const Key confinement_keys[] = {
	{KEY("id", KEY_TEXT, JobConfinement, id), .required = true},
	{KEY("component", KEY_TEXT, JobConfinement, component), .required = true},
	{KEY("readable", KEY_TEXTS, JobConfinement, paths.readable)},
	{KEY("hidden", KEY_TEXTS, JobConfinement, paths.hidden)},
	{0},
};
static const Section confinement_section = {confinement_keys, sizeof(JobConfinement)};

static const Key job_keys[] = {
	{KEY("path", KEY_TEXT, Job, path), .required = true, .snapshot_only = true},
	{KEY("folder", KEY_TEXT, Job, folder), .required = true, .snapshot_only = true},
	{KEY("name", KEY_TEXT, Job, name), .check = value_check_name, .required = true},
	{"extends", KEY_COMPOSED},
	{"benchmark_defaults", KEY_COMPOSED},
	{"matrix", KEY_COMPOSED},
	{KEY("matrix_member", KEY_TEXT, Job, matrix_member), .snapshot_only = true},
	{KEY("matrix_jobs", KEY_TEXTS, Job, matrix_jobs), .snapshot_only = true},
	{KEY("target", KEY_TEXT, Job, target), .check = value_check_line},
	{KEY("flags", KEY_TEXT, Job, flags), .check = value_check_line},
	{KEY("metric", KEY_METRIC, Job, metric), .fallback = "\"time\""},
	{KEY("thresholds", KEY_OBJECT, Job, thresholds), .section = &threshold_section},
	{KEY("budget", KEY_OBJECT, Job, budget), .section = &budget_section},
	{KEY("experiments", KEY_OBJECT, Job, experiments), .section = &experiment_section},
	{KEY("time_limits", KEY_OBJECT, Job, time_limits), .section = &time_limit_section},
	{KEY("env", KEY_ENV, Job, env)},
	{KEY("ignore", KEY_TEXTS, Job, ignore)},
	{KEY("private", KEY_TEXTS, Job, private_files)},
	{KEY("components", KEY_LIST, Job, components), .section = &component_section,
	 .companion = offsetof(Job, component_count), .required = true},
	{KEY("benchmarks", KEY_LIST, Job, benchmarks), .section = &benchmark_section,
	 .companion = offsetof(Job, benchmark_count), .required = true},
	/* Before "boards", which may name the site's. */
	{PATH_KEY("site", Job, site)},
	{KEY("boards", KEY_LIST, Job, boards), .section = &board_section,
	 .companion = offsetof(Job, board_count), .fallback = "[{\"name\": \"here\"}]"},
	{KEY("builders", KEY_OBJECT, Job, builders), .section = &builder_section},
	{KEY("cache_limit", KEY_SIZE, Job, cache_limit), .allows_zero = true,
	 .fallback = "\"20G\""},
	{KEY("keep_limit", KEY_SIZE, Job, keep_limit)},
	{KEY("watch", KEY_OBJECT, Job, watch), .section = &watch_section},
	{KEY("mail", KEY_OPTIONAL, Job, mail), .section = &mail_section,
	 .companion = offsetof(Job, mail.enabled)},
	{KEY("webhook", KEY_OPTIONAL, Job, webhook), .section = &webhook_section,
	 .companion = offsetof(Job, webhook.enabled)},
	{KEY("upload", KEY_OPTIONAL, Job, upload), .section = &upload_section,
	 .companion = offsetof(Job, upload.enabled)},
	{KEY("reviews", KEY_OPTIONAL, Job, reviews), .section = &review_section,
	 .companion = offsetof(Job, reviews.enabled)},
	{KEY("confinement", KEY_OPTIONAL, Job, confinement), .section = &confinement_section,
	 .companion = offsetof(Job, confinement.enabled), .snapshot_only = true},
	{KEY("dashboard", KEY_TEXT, Job, dashboard_url), .check = value_check_web_url},
	{0},
};
const Section job_section = {job_keys, sizeof(Job), rules_job};

static const Key site_keys[] = {
	{KEY("boards", KEY_LIST, Job, boards), .section = &board_section,
	 .companion = offsetof(Job, board_count), .required = true},
	{0},
};
const Section site_section = {site_keys, sizeof(Job), rules_site};

void job_free(Job *job)
{
	if (job)
		section_clear(&job_section, job);
	g_free(job);
}
