/* How quiet a board is, from repeated runs of the agent's fixed workload. */
#include "board/session.h"
#include "stats/noise.h"

#include <math.h>

#define RUN_SECONDS 0.15
#define NOISY 0.02    /* the default threshold for a benchmark */
#define BUSY_LOAD 0.5 /* on each processor */
#define HOT_CELSIUS 80

enum { RUNS = 12, DEFAULT_PAIRS = 20, TRIAL_ROUNDS = 10, WORKLOAD_TIME_LIMIT = 60 };

/* More than the kernel allows between two ticks: 100,000 a second, at 100 ticks or more. */
enum { SAMPLES_TO_PAUSE = 1200, LONGEST_RUN = 20 /* times the usual */ };

void board_diagnosis_clear(BoardDiagnosis *diagnosis)
{
	board_environment_clear(&diagnosis->environment);
	g_free(diagnosis->event);
	g_free(diagnosis->no_sampling);
	g_strfreev(diagnosis->remedies);
	*diagnosis = (BoardDiagnosis){0};
}

typedef struct {
	double seconds;
	double cost; /* what a run would be judged by: its samples, or else its time */
	uint64_t samples;
	bool was_paused, has_gaps;
} Measurement;

static bool run_workload(BoardSession *session, double rounds, bool sampled, Measurement *measured,
			 GError **error)
{
	g_autofree char *script = g_strdup_printf("exec \"$BISECT_AGENT\" workload %.0f", rounds);
	Execution execution = {.argv = (const char *[]){"sh", "-c", script, NULL},
			       .target = sampled ? WIRE_TARGET_COMMAND : WIRE_TARGET_NONE,
			       .time_limit = WORKLOAD_TIME_LIMIT};
	g_autoptr(Profile) profile =
		sampled ? session_sample(session, &(SamplingSpec){0}, WIRE_KERNEL_NOT, error)
			: NULL;
	WireEnded ended;

	if ((sampled && !profile) || !session_execute(session, &execution, &ended, error))
		return false;
	if (ended.cut_short || ended.exit_status || ended.signal)
		return error_set_code(error, ERROR_TRANSIENT,
				      "the agent's own workload did not finish");
	measured->cost = measured->seconds = (double)ended.nanoseconds / 1e9;
	if (!sampled)
		return true;
	if (!session_collect(session, profile, NULL, error))
		return false;
	measured->cost = (double)((ProfileEvent *)profile->events->pdata[0])->total.weight;
	measured->samples = ((ProfileEvent *)profile->events->pdata[0])->total.samples;
	measured->was_paused = profile->throttled > 0;
	measured->has_gaps = profile->throttled > 0 || profile->lost > 0;
	return measured->cost > 0 || error_set(error, "the kernel accepts the event but gives no "
						      "samples; try \"event\": \"cpu-clock\"");
}

/* A hunt throws away a run with gaps, so a board that always has them is of no use. */
static void refuse_gaps(BoardDiagnosis *diagnosis, const Measurement *measured, bool is_tickless)
{
	g_clear_pointer(&diagnosis->event, g_free);
	diagnosis->no_sampling = g_strdup_printf(
		"the kernel %s, so runs would be thrown away; %s",
		measured->was_paused ? "keeps pausing the sampling" : "keeps losing samples",
		session_advise_on_gaps(measured->was_paused, is_tickless));
}

/* Without a tick, only a long run shows the pauses. One more tells them from an accident. */
static bool check_long_runs(BoardSession *session, double rounds, Measurement *measured,
			    GError **error)
{
	rounds *= CLAMP(SAMPLES_TO_PAUSE / (double)MAX(measured->samples, 1), 1, LONGEST_RUN);
	return run_workload(session, rounds, true, measured, error) &&
	       (!measured->has_gaps || run_workload(session, rounds, true, measured, error));
}

static bool measure_noise(BoardSession *session, bool is_tickless, BoardDiagnosis *diagnosis,
			  GError **error)
{
	Measurement measured = {0};
	double sum = 0, squares = 0;
	int gaps = 0;

	if (!run_workload(session, TRIAL_ROUNDS, false, &measured, error))
		return false;
	double rounds = ceil(TRIAL_ROUNDS * RUN_SECONDS / MAX(measured.seconds, 1e-3));
	for (int i = 0; i < RUNS; i++) {
		if (!run_workload(session, rounds, diagnosis->event != NULL, &measured, error))
			return false;
		gaps += measured.has_gaps;
		sum += log(measured.cost);
		squares += log(measured.cost) * log(measured.cost);
	}
	diagnosis->noise = sqrt(MAX(squares - sum * sum / RUNS, 0) / (RUNS - 1));
	/* The spread that was measured includes that of counting, so none is added for it. */
	Noise noise = {.common = diagnosis->noise, .runs = RUNS};
	diagnosis->resolvable = noise_benchmark_resolution(noise, G_MAXINT, diagnosis->pairs);
	if (diagnosis->event && is_tickless && gaps < RUNS &&
	    !check_long_runs(session, rounds, &measured, error))
		return false;
	if (gaps == RUNS || (is_tickless && measured.has_gaps))
		refuse_gaps(diagnosis, &measured, is_tickless);
	return true;
}

static char **find_remedies(const BoardSpec *spec, const BoardDiagnosis *diagnosis,
			    const Conditions *conditions)
{
	const BoardEnvironment *environment = &diagnosis->environment;
	bool is_noisy = diagnosis->resolvable > NOISY;
	g_autofree char *unused = g_strdup_printf(
		"The kernel keeps processors %s free: pin runs to one with the board's \"cpus\".",
		conditions->isolated);
	g_autoptr(GStrvBuilder) remedies = g_strv_builder_new();

	if (*environment->governor && !g_str_equal(environment->governor, "performance") &&
	    !g_str_equal(environment->governor, "userspace"))
		g_strv_builder_add(remedies, "The governor varies the clock: give the board "
					     "\"governor\": \"performance\".");
	if (conditions->boost == 1)
		g_strv_builder_add(
			remedies,
			"The clock is boosted while the processor is cool: turn turbo off.");
	if (environment->temperature_c >= HOT_CELSIUS)
		g_strv_builder_add(remedies,
				   "It is hot enough to be slowed: cool it, or lower its clock.");
	if (environment->load > BUSY_LOAD * (double)conditions->processors + 0.5)
		g_strv_builder_add(remedies,
				   "Other programs keep it busy: stop them, or build elsewhere.");
	if (conditions->firmware_flags)
		g_strv_builder_add(remedies,
				   "Its firmware has lowered the clock, which cpufreq does not "
				   "show: give it a stronger power supply, or cool it.");
	if (conditions->is_tickless && diagnosis->event)
		g_strv_builder_add(remedies,
				   "Sampling on a nohz_full processor needs the timer tick, so "
				   "all such processors tick during a run.");
	if (!spec->cpus && *conditions->isolated)
		g_strv_builder_add(remedies, unused);
	else if (is_noisy && !spec->cpus && conditions->processors > 1)
		g_strv_builder_add(
			remedies,
			"Runs move between processors: pin them with the board's \"cpus\".");
	if (is_noisy && g_strcmp0(diagnosis->event, "cpu-clock") == 0)
		g_strv_builder_add(remedies, "There are no hardware counters, as in most virtual "
					     "machines: a board that counts cycles is steadier.");
	if (is_noisy)
		g_strv_builder_add(remedies, "To see smaller slowdowns as it is, use longer runs "
					     "or allow more of them.");
	return g_strv_builder_end(remedies);
}

bool board_diagnose(const BoardSpec *spec, unsigned pairs, BoardDiagnosis *diagnosis,
		    GError **error)
{
	*diagnosis = (BoardDiagnosis){.pairs = pairs ? pairs : DEFAULT_PAIRS};
	g_autoptr(BoardSession) session =
		board_open_and_probe(spec, &diagnosis->event, &diagnosis->no_sampling, error);
	Conditions conditions;

	if (!session) {
		board_diagnosis_clear(diagnosis);
		return false;
	}
	if (!session_describe(session, &diagnosis->environment, &conditions, error) ||
	    !measure_noise(session, conditions.is_tickless, diagnosis, error)) {
		board_diagnosis_clear(diagnosis);
		return session_blame(spec, error);
	}
	diagnosis->remedies = find_remedies(spec, diagnosis, &conditions);
	return true;
}
