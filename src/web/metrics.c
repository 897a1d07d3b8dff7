#include "web/metrics.h"

#include "actions/status.h"
#include "state/paths.h"
#include "store/browse.h"
#include "store/names.h"

#include <math.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* One sample of a gauge that has one for each job or board. NaN is not known yet. */
typedef struct {
	const char *name;
	double value;
	const char *help;
} Gauge;

static void declare(GString *out, const char *name, const char *help)
{
	g_string_append_printf(out, "# HELP bisect_%s %s\n# TYPE bisect_%s %s\n", name, help, name,
			       g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void add_sample(GString *out, const char *name, const char *label, const char *text,
		       double value)
{
	g_autoptr(GString) escaped = g_string_new(text);
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	if (!isfinite(value))
		return;
	g_string_replace(escaped, "\\", "\\\\", 0);
	g_string_replace(escaped, "\"", "\\\"", 0);
	g_string_replace(escaped, "\n", "\\n", 0);
	g_string_append_printf(out, "bisect_%s", name);
	if (label)
		g_string_append_printf(out, "{%s=\"%s\"}", label, escaped->str);
	g_string_append_printf(out, " %s\n",
			       g_ascii_formatd(number, sizeof number, "%.15g", value));
}

static void add_single(GString *out, const char *name, double value, const char *help)
{
	declare(out, name, help);
	add_sample(out, name, NULL, NULL, value);
}

static double value_of(OptionalInt number)
{
	return number.is_set ? (double)number.value : NAN;
}

/* Gives one without a name after the last. */
static Gauge job_gauge(const StatusJob *job, JobSummary summary, size_t index)
{
	const Gauge gauges[] = {
		{"job_open_culprits", value_of(summary.open_culprits),
		 "Commits with an open, real finding."},
		{"job_commits_behind", value_of(job->behind),
		 "Commits from the baseline to the tips."},
		{"job_unjudged_stretches", job->stuck,
		 "Stretches of commits that a benchmark has tried and failed to judge."},
		{"job_last_fetch_timestamp_seconds", value_of(job->looked_at),
		 "When it was last fetched."},
		{"job_last_progress_timestamp_seconds", value_of(job->progressed_at),
		 "When it last moved on, or had nothing to do."},
		{"job_problem", job->problem != NULL, "1 if something keeps it from moving on."},
		{"job_stalled", job->stalled_at.is_set,
		 "1 if it has made no progress for too long."},
		{0},
	};

	return gauges[index];
}

static Gauge board_gauge(const StatusBoard *board, size_t index)
{
	const Gauge gauges[] = {
		{"board_up", board->state == BOARD_UP,
		 "0 while it is being retried or is set aside."},
		{"board_used", board->is_used, "1 if a job names it."},
		{"board_faults", board->faults, "Faults since its last whole pair of runs."},
		{"board_last_run_timestamp_seconds", value_of(board->worked_at),
		 "When it last ran a pair."},
		{"board_run_noise_ratio", board->noise_common,
		 "Standard deviation of the factor that a run's functions share."},
		{"board_function_noise_ratio", board->noise_own,
		 "Standard deviation of one function by itself, beyond counting noise."},
		{0},
	};

	return gauges[index];
}

/* The label is not "job", which Prometheus keeps for the name of its own scrape. */
static void add_jobs(GString *out, Store *store, Arena *arena, const Status *status)
{
	JobSummary *summaries = arena_array(arena, JobSummary, status->job_count);
	Gauge gauge;

	for (size_t i = 0; i < status->job_count; i++)
		summaries[i] = store_job_summary(store, arena, status->jobs[i].name);
	for (size_t g = 0; (gauge = job_gauge(&(StatusJob){0}, (JobSummary){0}, g)).name; g++) {
		declare(out, gauge.name, gauge.help);
		for (size_t i = 0; i < status->job_count; i++)
			add_sample(out, gauge.name, "job_name", status->jobs[i].name,
				   job_gauge(&status->jobs[i], summaries[i], g).value);
	}
}

static void add_boards(GString *out, const Status *status)
{
	Gauge gauge;

	for (size_t g = 0; (gauge = board_gauge(&(StatusBoard){0}, g)).name; g++) {
		declare(out, gauge.name, gauge.help);
		for (size_t i = 0; i < status->board_count; i++)
			add_sample(out, gauge.name, "board", status->boards[i].name,
				   board_gauge(&status->boards[i], g).value);
	}
}

static void add_hunts(GString *out, const Status *status)
{
	declare(out, "hunts", "Hunts that are not finished.");
	for (HuntState state = HUNT_RUNNING; state <= HUNT_CONCLUDED; state++) {
		unsigned count = 0;

		for (size_t i = 0; i < status->hunt_count; i++)
			count += status->hunts[i].state == state;
		add_sample(out, "hunts", "state", hunt_state_names[state], count);
	}
}

static void add_disk(GString *out, const char *state)
{
	g_autofree char *database = state_database(state);
	struct statvfs disk;
	struct stat file;

	add_single(out, "database_bytes", stat(database, &file) == 0 ? (double)file.st_size : 0,
		   "The size of bisect.db.");
	add_single(out, "disk_free_bytes",
		   statvfs(state, &disk) == 0 ? (double)disk.f_bavail * (double)disk.f_frsize : NAN,
		   "The room left for the state folder.");
}

void metrics_write(GString *out, Store *store, const char *state)
{
	g_autoptr(Arena) arena = arena_new();
	const Status *status = status_gather(store, arena, state);

	declare(out, "build_info", "The version of the dashboard.");
	add_sample(out, "build_info", "version", PACKAGE_VERSION, 1);
	add_single(out, "daemon_running", status->daemon,
		   "1 while a daemon serves the state folder.");
	add_jobs(out, store, arena, status);
	add_boards(out, status);
	add_hunts(out, status);
	add_single(out, "workers", (double)status->work_count,
		   "Fetches, builds, runs and deliveries under way.");
	add_single(out, "builds_total", (double)store_total_builds(store), "Builds stored.");
	add_single(out, "runs_total", (double)store_total_runs(store), "Runs stored.");
	add_single(out, "outbox_waiting", status->outbox.waiting,
		   "Deliveries that have yet to succeed.");
	add_single(out, "outbox_failed", status->outbox.failed,
		   "Deliveries given up in the last week.");
	add_disk(out, state);
}
