/* Builds a job's tips and runs each benchmark once. */
#include "board/board.h"
#include "build/point.h"
#include "doctor/checks.h"
#include "profile/summary.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/log.h"
#include "sys/text.h"

#include <math.h>

enum { QUOTED_LINES = 10, FEW_SAMPLES = 400, SLOWED_PAIRS = 2 };

static const double MUCH_UNRESOLVED = 0.2;
/* Chosen: a run of several pauses, and ratios between those of the two kinds of harness. */
static const double SHORTEST_TO_SLOW = 0.03, SAME_ELAPSED = 0.15, SAME_PROCESSOR = 0.05,
		    LESS_WORK = 0.85;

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

static double weight_of(const RunResult *run)
{
	const ProfileEvent *event = profile_main_event(run->profile);

	return event ? (double)event->total.weight : 0;
}

/* Fixed work gives as many samples however it is hindered. A harness may watch either clock. */
static bool did_less_in_the_same_time(const RunResult *first, const RunResult *slowed)
{
	double processor = (slowed->usage.user_seconds + slowed->usage.kernel_seconds) /
			   (first->usage.user_seconds + first->usage.kernel_seconds);

	return weight_of(slowed) < LESS_WORK * weight_of(first) &&
	       (fabs(slowed->seconds / first->seconds - 1) < SAME_ELAPSED ||
		fabs(processor - 1) < SAME_PROCESSOR);
}

/* A noisy board can fake it once, so it must show in each of several pairs of runs. */
static bool runs_for_a_fixed_time(BoardSession *session, RunRequest request, const RunResult *first,
				  GError **error)
{
	RunSpec patient = *request.spec;

	patient.time_limit *= 10;
	patient.score_count = 0;
	patient.results = NULL;
	request.spec = &patient;
	for (int pair = 0; pair < SLOWED_PAIRS; pair++) {
		g_auto(RunResult) plain = {0};
		g_auto(RunResult) slowed = {0};

		request.slowed = false;
		if (pair > 0 &&
		    (!board_run(session, &request, &plain, error) || plain.outcome != RUN_OK))
			return false;
		request.slowed = true;
		if (!board_run(session, &request, &slowed, error) || slowed.outcome != RUN_OK ||
		    !did_less_in_the_same_time(pair > 0 ? &plain : first, &slowed))
			return false;
	}
	return true;
}

static bool check_work_is_fixed(const Doctor *doctor, Subject subject, BoardSession *session,
				RunRequest request, const RunResult *first, GError **error)
{
	if (request.spec->work || request.spec->profile)
		return true;
	if (first->scores->is_fixed_in_time)
		doctor_say(doctor, CHECK_OK, subject,
			   "its harness runs for a fixed time, so its scores judge it; give "
			   "\"work\" to judge functions too");
	else if (first->usage.user_seconds >= SHORTEST_TO_SLOW &&
		 runs_for_a_fixed_time(session, request, first, error))
		doctor_say(doctor, CHECK_WARNING, subject,
			   "it seems to run for a fixed time: slowed down, it does less and takes "
			   "no longer; make its work fixed, or print that and give \"work\"");
	return !*error;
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
	} else if (run.outcome == RUN_OK) {
		report_profile(doctor, job, subject, &run);
		return check_work_is_fixed(doctor, subject, session, request, &run, error);
	} else {
		doctor_say(doctor, CHECK_PROBLEM, subject, "%s", run.detail);
	}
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
