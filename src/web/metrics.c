#include "web/metrics.h"

#include "state/paths.h"
#include "store/browse.h"
#include "web/overview.h"
#include "web/parts.h"

#include <math.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

typedef enum {
	AS_NUMBER, /* left out while it is null */
	IF_SET,    /* 1 unless it is null */
	IF_UP,
} Reading;

/* A gauge with a sample for each job or board. */
typedef struct {
	const char *name, *key;
	Reading reading;
	const char *help;
} Gauge;

static const Gauge job_gauges[] = {
	{"job_open_culprits", "open_culprits", AS_NUMBER, "Commits with an open, real finding."},
	{"job_commits_behind", "behind", AS_NUMBER, "Commits from the baseline to the tips."},
	{"job_last_fetch_timestamp_seconds", "looked_at", AS_NUMBER, "When it was last fetched."},
	{"job_last_progress_timestamp_seconds", "progressed_at", AS_NUMBER,
	 "When it last moved on, or had nothing to do."},
	{"job_problem", "problem", IF_SET, "1 if something keeps it from moving on."},
	{"job_stalled", "stalled_at", IF_SET, "1 if it has made no progress for too long."},
	{0},
};

static const Gauge board_gauges[] = {
	{"board_up", "state", IF_UP, "0 while it is being retried or is set aside."},
	{"board_faults", "faults", AS_NUMBER, "Faults since its last whole pair of runs."},
	{"board_last_run_timestamp_seconds", "worked_at", AS_NUMBER, "When it last ran a pair."},
	{"board_run_noise_ratio", "noise_common", AS_NUMBER,
	 "Standard deviation of the factor that a run's functions share."},
	{"board_function_noise_ratio", "noise_own", AS_NUMBER,
	 "Standard deviation of one function by itself, beyond counting noise."},
	{0},
};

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

static double read_gauge(const Gauge *gauge, const json_t *row)
{
	if (gauge->reading == IF_SET)
		return !json_is_null(json_object_get(row, gauge->key));
	if (gauge->reading == IF_UP)
		return g_str_equal(json_get_text(row, gauge->key), "up");
	return json_get_number(row, gauge->key);
}

/* The label is not "job", which Prometheus keeps for the name of its own scrape. */
static void add_gauges(GString *out, const Gauge *gauge, const char *label, const json_t *rows)
{
	const json_t *row;

	for (; gauge->name; gauge++) {
		declare(out, gauge->name, gauge->help);
		EACH (row, rows)
			add_sample(out, gauge->name, label, json_get_text(row, "name"),
				   read_gauge(gauge, row));
	}
}

static void add_hunts(GString *out, const json_t *hunts)
{
	static const char *const states[] = {"running", "blocked", "concluded"};
	const json_t *hunt;

	declare(out, "hunts", "Hunts that are not finished.");
	for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
		unsigned count = 0;

		EACH (hunt, hunts)
			count += g_str_equal(json_get_text(hunt, "state"), states[i]);
		add_sample(out, "hunts", "state", states[i], count);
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
	g_autoptr(json_t) overview = overview_load(store, state);
	g_autoptr(json_t) totals = store_totals(store);
	const json_t *outbox = json_object_get(overview, "outbox");

	declare(out, "build_info", "The version of the dashboard.");
	add_sample(out, "build_info", "version", PACKAGE_VERSION, 1);
	add_single(out, "daemon_running", json_get_flag(overview, "daemon"),
		   "1 while a daemon serves the state folder.");
	add_gauges(out, job_gauges, "job_name", json_object_get(overview, "jobs"));
	add_gauges(out, board_gauges, "board", json_object_get(overview, "boards"));
	add_hunts(out, json_object_get(overview, "hunts"));
	add_single(out, "workers", (double)json_array_size(json_object_get(overview, "work")),
		   "Fetches, builds, runs and deliveries under way.");
	add_single(out, "builds_total", json_get_number(totals, "builds"), "Builds stored.");
	add_single(out, "runs_total", json_get_number(totals, "runs"), "Runs stored.");
	add_single(out, "outbox_waiting", json_get_number(outbox, "waiting"),
		   "Deliveries that have yet to succeed.");
	add_single(out, "outbox_failed", json_get_number(outbox, "failed"),
		   "Deliveries given up in the last week.");
	add_disk(out, state);
}
