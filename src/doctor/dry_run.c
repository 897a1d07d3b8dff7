/* Builds a job's tips and runs each benchmark once. */
#include "board/board.h"
#include "build/point.h"
#include "doctor/checks.h"
#include "profile/summary.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/log.h"
#include "sys/text.h"

enum { QUOTED_LINES = 10, FEW_SAMPLES = 400 };

static const double MUCH_UNRESOLVED = 0.2;

static void report_failure(const Doctor *doctor, Subject subject, const BuiltBenchmark *built)
{
	g_autofree char *log = g_build_filename(doctor->state, built->log, NULL);
	g_autofree char *tail = file_read_tail(log, QUOTED_LINES);

	doctor_say(doctor, CHECK_PROBLEM, subject, "%s\n%s ends:\n%s", built->reason, log, tail);
}

static void report_profile(const Doctor *doctor, const Job *job, Subject subject,
			   const RunResult *run)
{
	const ProfileEvent *event = profile_main_event(run->profile);

	if (!event) {
		doctor_say(doctor, CHECK_WARNING, subject,
			   "its run gave no samples; give it more work, or check \"objects\"");
		return;
	}

	g_autoptr(Summary) summary = summary_new(run->profile, event, SUMMARY_BY_CANONICAL_NAME);
	const SummaryFunction *hottest =
		summary->functions->len ? summary->functions->pdata[0] : NULL;
	double unresolved = summary_share(summary, profile_unresolved(event));
	unsigned hot = 0;

	for (guint i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *function = summary->functions->pdata[i];

		hot += function->resolved &&
		       summary_share(summary, function->self) >= job->thresholds.hot;
	}
	doctor_say(doctor, CHECK_OK, subject,
		   "runs in %.2f s; hot functions: %u; most is in %s (%.0f%%)", run->seconds, hot,
		   hottest ? hottest->name : PROFILE_UNKNOWN,
		   hottest ? summary_share(summary, hottest->self) * 100 : 100);
	if (event->quality != PROFILE_SAMPLES_UNKNOWN && event->total.samples < FEW_SAMPLES)
		doctor_say(doctor, CHECK_WARNING, subject,
			   "its run gave only %" G_GUINT64_FORMAT " samples; give it more work",
			   event->total.samples);
	if (unresolved > MUCH_UNRESOLVED)
		doctor_say(doctor, CHECK_WARNING, subject,
			   "%.0f%% of its samples are in no known function; do not strip it, or "
			   "leave other programs out with \"objects\"",
			   unresolved * 100);
}

static bool run_once(const Doctor *doctor, const Job *job, const BuiltBenchmark *built,
		     BoardSession *session, GError **error)
{
	const Subject subject = {"benchmark", built->benchmark};
	g_autofree char *payload = state_payload_files(doctor->state, built->identity);
	const RunRequest request = {.spec = &job_find_benchmark(job, built->benchmark)->spec,
				    .payload = payload,
				    .payload_key = built->identity,
				    .state = doctor->state};
	g_auto(RunResult) run = {0};

	log_progress("running a benchmark");
	if (!board_run(session, &request, &run, error)) {
		if (!error_is(*error, ERROR_PAYLOAD))
			return false;
		doctor_fail(doctor, subject, *error);
		g_clear_error(error);
	} else if (run.outcome == RUN_OK)
		report_profile(doctor, job, subject, &run);
	else
		doctor_say(doctor, CHECK_PROBLEM, subject, "%s", run.detail);
	return true;
}

static void run_all(const Doctor *doctor, const Job *job, const BuildResult *result,
		    const BoardSpec *board)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(BoardSession) session = board_open(board, &error);

	for (size_t i = 0; !error && i < result->benchmark_count; i++)
		if (result->benchmarks[i].outcome == BUILD_OK)
			run_once(doctor, job, &result->benchmarks[i], session, &error);
	if (error)
		doctor_fail(doctor, (Subject){"board", board->name}, error);
}

static void report_build(const Doctor *doctor, const BuiltBenchmark *built)
{
	const Subject subject = {"benchmark", built->benchmark};

	if (built->outcome != BUILD_OK)
		report_failure(doctor, subject, built);
	else if (built->warning)
		doctor_say(doctor, CHECK_WARNING, subject, "%s", built->warning);
	else
		doctor_say(doctor, CHECK_OK, subject, "builds in %.1f s, and the same way twice",
			   built->seconds);
}

void doctor_dry_run(const Doctor *doctor, const Job *job, const char *const *tips,
		    const BoardSpec *board)
{
	const BuildRequest request = {
		.job = job, .state = doctor->state, .commits = tips, .check_reproducible = true};
	g_autoptr(GError) error = NULL;

	log_progress("building");

	g_autoptr(BuildResult) result = build_point(&request, &error);
	if (!result) {
		doctor_fail(doctor, (Subject){"build"}, error);
		return;
	}
	if (result->failed_component) {
		report_failure(doctor, (Subject){"component", result->failed_component},
			       &result->benchmarks[0]);
		return;
	}

	g_autofree char *duration = text_duration(result->component_seconds);
	if (result->component_builds)
		doctor_say(doctor, CHECK_OK, (Subject){"components"}, "built in %s", duration);
	else
		doctor_say(doctor, CHECK_OK, (Subject){"components"}, "taken from the cache");
	for (size_t i = 0; i < result->benchmark_count; i++)
		report_build(doctor, &result->benchmarks[i]);
	if (board)
		run_all(doctor, job, result, board);
}
