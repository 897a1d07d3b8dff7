#include "doctor/checks.h"

#include "board/board.h"
#include "build/point.h"
#include "notify/channel.h"
#include "repo/commit.h"
#include "sys/interrupt.h"
#include "sys/log.h"
#include "sys/process.h"

enum { SYNTAX_SECONDS = 60 };

static bool check_syntax(const Doctor *doctor, Subject subject, const char *key, const char *script)
{
	const Command command = {.argv = (const char *const[]){"sh", "-n", "-c", script, NULL},
				 .time_limit = SYNTAX_SECONDS};
	g_auto(CommandResult) result = {0};
	g_autoptr(GError) error = NULL;

	if (!script)
		return true;
	if (!command_run(&command, &result, &error))
		return doctor_fail(doctor, subject, error);
	if (!command_succeeded(&result))
		doctor_say(doctor, CHECK_PROBLEM, subject, "\"%s\" is not a valid command: %s", key,
			   g_strchomp(result.errors->str));
	return command_succeeded(&result);
}

static bool check_commands(const Doctor *doctor, const Job *job)
{
	bool ok = true;

	for (size_t i = 0; i < job->component_count; i++)
		ok &= check_syntax(doctor, (Subject){"component", job->components[i].name}, "build",
				   job->components[i].build.command);
	for (size_t i = 0; i < job->benchmark_count; i++) {
		const JobBenchmark *benchmark = &job->benchmarks[i];
		const Subject subject = {"benchmark", benchmark->name};

		ok &= check_syntax(doctor, subject, "build", benchmark->build.command);
		ok &= check_syntax(doctor, subject, "verify", benchmark->spec.verify);
		for (char **run = benchmark->spec.run; *run; run++)
			ok &= check_syntax(doctor, subject, "run", *run);
		for (char **warmup = benchmark->spec.warmup; *warmup; warmup++)
			ok &= check_syntax(doctor, subject, "warmup", *warmup);
	}
	return ok;
}

static CommitDetails *fetch_tip(const Doctor *doctor, const Job *job, const JobComponent *component,
				GError **error)
{
	g_autoptr(Mirror) mirror = mirror_open(doctor->state, component->repo, error);

	if (!mirror)
		return NULL;
	log_progress("fetching");
	mirror_set_time_limit(mirror, job->time_limits.fetch);

	g_autofree char *tip = mirror_fetch(mirror, error)
				       ? mirror_resolve(mirror, component->branch, error)
				       : NULL;
	return tip ? commit_describe(mirror, tip, error) : NULL;
}

/* The tip of each component's branch, or NULL if one cannot be had. */
static char **check_components(const Doctor *doctor, const Job *job)
{
	g_auto(GStrv) tips = g_new0(char *, job->component_count + 1);
	size_t found = 0;

	for (size_t i = 0; i < job->component_count; i++) {
		const JobComponent *component = &job->components[i];
		const Subject subject = {"component", component->name};
		g_autoptr(GError) error = NULL;
		g_autoptr(CommitDetails) tip = fetch_tip(doctor, job, component, &error);

		if (!tip) {
			doctor_fail(doctor, subject, error);
			continue;
		}
		doctor_say(doctor, CHECK_OK, subject, "%s is at %.12s (%s)", component->branch,
			   tip->id, tip->subject);
		tips[found++] = g_strdup(tip->id);
	}
	return found == job->component_count ? g_steal_pointer(&tips) : NULL;
}

static bool check_builders(const Doctor *doctor, const Job *job)
{
	g_autofree char *srun = g_find_program_in_path("srun");
	const Subject subject = {"builders"};
	unsigned count = build_slot_count(job);

	if (job->builders.use_slurm && !srun) {
		doctor_say(doctor, CHECK_PROBLEM, subject, "srun is not installed");
		return false;
	}
	if (count < job->builders.count)
		doctor_say(doctor, CHECK_WARNING, subject,
			   "1 at a time instead of %u, for lack of mount namespaces",
			   job->builders.count);
	else if (count > 1 || job->builders.use_slurm)
		doctor_say(doctor, CHECK_OK, subject, "%u at a time%s", count,
			   job->builders.use_slurm ? ", through Slurm" : "");
	return true;
}

/* Returns the first that works, or NULL. `job` may be NULL. */
static const BoardSpec *check_boards(const Doctor *doctor, const BoardSpec *boards, size_t count,
				     const Job *job)
{
	const BoardSpec *working = NULL;
	bool found = false;

	for (size_t i = 0; i < count && !interrupt_signal(); i++) {
		if (doctor->board && !g_str_equal(doctor->board, boards[i].name))
			continue;
		found = true;
		log_progress("measuring a board's noise");
		if (doctor_check_board(doctor, &boards[i], job) && !working)
			working = &boards[i];
	}
	if (!found && doctor->board)
		doctor_say(doctor, CHECK_PROBLEM, (Subject){"board", doctor->board},
			   "the %s has no board of that name", job ? "job" : "site");
	return working;
}

static void hang_up(const Job *job)
{
	for (size_t i = 0; i < job->board_count; i++)
		board_hang_up(&job->boards[i]);
}

static void check_outlets(const Doctor *doctor, const Job *job)
{
	g_autoptr(GError) mail_error = NULL, webhook_error = NULL, upload_error = NULL;
	g_autofree char *summary = NULL;

	if (job->mail.enabled && deliver_check_mail(job, &summary, &mail_error))
		doctor_say(doctor, CHECK_OK, (Subject){"mail"}, "%s", summary);
	else if (job->mail.enabled)
		doctor_fail(doctor, (Subject){"mail"}, mail_error);

	if (job->webhook.enabled && deliver_check_webhook(job, &webhook_error))
		doctor_say(doctor, CHECK_OK, (Subject){"webhook"},
			   "its settings can be read; nothing was posted");
	else if (job->webhook.enabled)
		doctor_fail(doctor, (Subject){"webhook"}, webhook_error);

	g_autofree char *token = job_secret_read(&job->upload.token, &upload_error);
	if (upload_error)
		doctor_fail(doctor, (Subject){"upload"}, upload_error);
	else if (token)
		doctor_say(doctor, CHECK_OK, (Subject){"upload"},
			   "its token can be read; nothing was uploaded");
}

/* What has been checked for one job of a matrix, and holds for the next. */
typedef struct {
	const Job *job; /* NULL at first */
	char **tips;
	const Job *measurer; /* whose boards were checked last */
	const BoardSpec *board;
} Checked;

/* Whether two jobs have the same under each of the keys. */
static bool agree(const Job *one, const Job *other, const char *const *keys)
{
	g_autoptr(json_t) a = one ? job_to_json(one) : NULL, b = job_to_json(other);

	for (; a && *keys; keys++) {
		const json_t *first = json_object_get(a, *keys),
			     *second = json_object_get(b, *keys);

		if (first != second && !json_equal(first, second))
			return false;
	}
	return a != NULL;
}

static void examine_job(const Doctor *doctor, const Job *job, bool host_works, Checked *checked)
{
	doctor_say(doctor, CHECK_OK, (Subject){"job", job->name},
		   "%zu component%s, %zu benchmark%s", job->component_count,
		   job->component_count == 1 ? "" : "s", job->benchmark_count,
		   job->benchmark_count == 1 ? "" : "s");

	bool can_build = check_commands(doctor, job);
	bool needs_board = metric_needs_runs(job->metric);

	if (host_works && !checked->job)
		checked->tips = check_components(doctor, job);
	can_build &= check_builders(doctor, job);
	if (needs_board && !agree(checked->measurer, job,
				  (const char *[]){"boards", "thresholds", "budget", NULL})) {
		checked->board = check_boards(doctor, job->boards, job->board_count, job);
		checked->measurer = job;
	}
	if (!interrupt_signal() &&
	    !agree(checked->job, job, (const char *[]){"mail", "webhook", "upload", NULL}))
		check_outlets(doctor, job);
	if (!interrupt_signal() &&
	    !agree(checked->job, job, (const char *[]){"reviews", "boards", "builders", NULL}))
		doctor_check_reviews(doctor, job);
	if (doctor->build && can_build && checked->tips)
		doctor_dry_run(doctor, job, (const char *const *)checked->tips,
			       needs_board ? checked->board : NULL);
	hang_up(job);
	checked->job = job;
}

static void examine_jobs(const Doctor *doctor, bool host_works)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) jobs = job_load_all(doctor->job_path, doctor->state, &error);
	Checked checked = {0};

	if (!jobs)
		doctor_fail(doctor, (Subject){"job"}, error);
	for (unsigned i = 0; jobs && i < jobs->len && !interrupt_signal(); i++)
		examine_job(doctor, jobs->pdata[i], host_works, &checked);
	g_strfreev(checked.tips);
}

static void examine_site(const Doctor *doctor)
{
	g_autofree char *path = job_find_site();
	g_autoptr(GError) error = NULL;
	g_autoptr(Job) site = path ? job_load_site(path, &error) : NULL;

	if (site) {
		check_boards(doctor, site->boards, site->board_count, NULL);
		hang_up(site);
	} else if (error) {
		doctor_fail(doctor, (Subject){"site"}, error);
	} else {
		check_boards(doctor, &(BoardSpec){.name = (char *)"here"}, 1, NULL);
	}
}

void doctor_examine(const Doctor *doctor)
{
	bool host_works = doctor_check_host(doctor);

	if (doctor->job_path)
		examine_jobs(doctor, host_works);
	else
		examine_site(doctor);
}
