/* One run of a benchmark. A step returns false for a fault of the board, not of the payload. */
#include "board/numbers.h"
#include "board/stage.h"
#include "profile/read.h"
#include "profile/symbolize.h"
#include "state/paths.h"
#include "sys/log.h"
#include "sys/process.h"
#include "sys/text.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_TIME_LIMIT = 3600, MAX_ATTEMPTS = 3, COMMAND_SHOWN = 200 };
enum { PROFILE_LIMIT = 1 << 30, RESULTS_LIMIT = 64 << 20 };

typedef struct {
	BoardSession *session;
	const RunSpec *spec;
	RunResult *result;
	double time_limit;
	bool is_tickless;
	bool slowed;
	GString *output; /* of the last invocation, if numbers are read from it */
	bool is_sampled;
	GHashTable *first_printed;
} Run;

typedef enum { STEP_WARMUP, STEP_RUN, STEP_VERIFY } Step;

const char *run_outcome_name(RunOutcome outcome)
{
	static const char *const names[] = {"ok", "crashed", "wrong_output", "timed_out"};

	return names[outcome];
}

void run_result_clear(RunResult *result)
{
	g_free(result->detail);
	profile_free(result->profile);
	profile_free(result->kernel_profile);
	scores_free(result->scores);
	board_environment_clear(&result->environment);
	*result = (RunResult){0};
}

static bool is_going_well(const Run *run)
{
	return run->result->outcome == RUN_OK;
}

static void note_failure(Run *run, Step step, const char *command, const WireEnded *ended)
{
	static const char *const names[] = {"warmup", "run", "verify"};
	CommandResult end = {.exit_status = (int)ended->exit_status,
			     .signal = (int)ended->signal,
			     .timed_out = ended->cut_short,
			     .seconds = run->time_limit};
	g_autofree char *how = command_describe_end(&end);
	g_autofree char *shown = text_clean_line(command, COMMAND_SHOWN);
	g_autofree char *output = g_strchomp(text_clean(ended->output));
	g_autofree char *detail = g_strdup_printf("%s `%s` %s%s%s", names[step], shown, how,
						  *output ? ":\n" : "", output);

	run->result->detail = text_redact(detail);
	if (step == STEP_VERIFY)
		run->result->outcome = RUN_WRONG_OUTPUT;
	else
		run->result->outcome = ended->cut_short ? RUN_TIMED_OUT : RUN_CRASHED;
}

static bool run_command(Run *run, Step step, const char *command, double time_limit, GError **error)
{
	Execution execution = {
		.argv = (const char *[]){"sh", "-c", command, NULL},
		.env = (const char *const *)run->spec->env,
		.target = step == STEP_RUN && run->is_sampled ? WIRE_TARGET_COMMAND
							      : WIRE_TARGET_NONE,
		.time_limit = MAX(time_limit, 0.001),
		.slowed = step == STEP_RUN && run->slowed,
		.output = step == STEP_RUN ? run->output : NULL,
	};
	WireEnded ended;

	if (!session_execute(run->session, &execution, &ended, error))
		return false;
	if (step == STEP_RUN) {
		run->result->seconds += (double)ended.nanoseconds / 1e9;
		usage_add(&run->result->usage, &ended);
	}
	if (ended.cut_short || ended.exit_status || ended.signal)
		note_failure(run, step, command, &ended);
	return true;
}

static void refuse_profile(Run *run, const char *cause)
{
	g_autofree char *detail = g_strdup_printf("the profile %s: %s", run->spec->profile, cause);

	run->result->outcome = RUN_WRONG_OUTPUT;
	run->result->detail = text_clean(detail);
}

static void add_profile(Run *run, const GString *content)
{
	g_autoptr(GError) unreadable = NULL;
	g_autoptr(Profile) profile = profile_read_bytes(content->str, content->len, &unreadable);

	if (!profile)
		refuse_profile(run, unreadable->message);
	else if (profile->truncated)
		refuse_profile(run, "it is cut short");
	else if (run->result->profile)
		profile_merge(run->result->profile, profile);
	else
		run->result->profile = g_steal_pointer(&profile);
}

/* `content` stays NULL if `run` left no such file. */
static bool fetch(Run *run, const char *path, size_t limit, GString **content, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	WireMessage message = {WIRE_FETCH, .path = path};

	if (!link_send(run->session->link, &message, error))
		return false;
	while (link_receive(run->session->link, &message, error)) {
		if (message.type == WIRE_DONE) {
			*content = message.value ? g_steal_pointer(&bytes) : NULL;
			return true;
		}
		if (message.type != WIRE_DATA)
			return link_garbled(error);
		if (bytes->len + message.data.size > limit)
			return error_set_code(error, ERROR_PAYLOAD,
					      "`run` left %s, which is above the limit of %zu MiB",
					      path, limit >> 20);
		g_string_append_len(bytes, message.data.data, (gssize)message.data.size);
	}
	return false;
}

static bool fetch_profile(Run *run, GError **error)
{
	g_autoptr(GString) content = NULL;

	if (run->spec->profile && !fetch(run, run->spec->profile, PROFILE_LIMIT, &content, error))
		return false;
	if (content)
		add_profile(run, content);
	return true;
}

static bool read_numbers(Run *run, PassNumbers *numbers, GError **error)
{
	g_autoptr(GString) content = NULL;

	if (run->spec->results && !fetch(run, run->spec->results, RESULTS_LIMIT, &content, error))
		return false;
	return (!content || pass_numbers_read_results(numbers, content, error)) &&
	       (!run->output || pass_numbers_read_output(numbers, run->output, error));
}

/* What the build, a warm-up or the invocation before left must not be counted. */
static bool delete_leftover(Run *run, const char *path, GError **error)
{
	WireMessage request = {WIRE_DELETE, .path = path}, answer;

	return !path || link_ask(run->session->link, &request, WIRE_DONE, &answer, error);
}

static bool run_invocation(Run *run, const char *command, double time_limit, PassNumbers *numbers,
			   GError **error)
{
	if (run->output)
		g_string_truncate(run->output, 0);
	return delete_leftover(run, run->spec->profile, error) &&
	       delete_leftover(run, run->spec->results, error) &&
	       run_command(run, STEP_RUN, command, time_limit, error) &&
	       (!is_going_well(run) ||
		(fetch_profile(run, error) && read_numbers(run, numbers, error)));
}

static bool run_pass(Run *run, GError **error)
{
	double deadline = run->result->seconds + run->time_limit;
	g_auto(PassNumbers) numbers =
		pass_numbers_start(run->spec, run->result->scores, run->first_printed);

	for (char **command = run->spec->run; *command && is_going_well(run); command++)
		if (!run_invocation(run, *command, deadline - run->result->seconds, &numbers,
				    error))
			return false;
	if (is_going_well(run) && !run->result->profile)
		refuse_profile(run, "the run did not leave it");
	run->result->work += numbers.work;
	return !is_going_well(run) || pass_numbers_finish(&numbers, error);
}

/* A period that shares a factor with a loop's length samples only some of its instructions. */
static uint64_t prime_from(uint64_t number)
{
	for (uint64_t factor = 2; factor <= number / factor; factor++) {
		if (number % factor == 0) {
			number++;
			factor = 1;
		}
	}
	return number;
}

/* Only the agent knows the default period, so it is asked twice. */
static Profile *start_sampling(Run *run, unsigned dither, GError **error)
{
	/* Tuned: enough to move each sample of a deterministic board, and little else. */
	const double span = 0.03;
	/* Multiples of the golden ratio spread evenly over the span, and never repeat. */
	const double part = fmod(dither * (sqrt(5) - 1) / 2, 1);
	SamplingSpec sampling = run->spec->sampling;
	g_autoptr(Profile) plain =
		session_sample(run->session, &sampling, WIRE_KERNEL_APART, error);

	if (!plain || !dither)
		return g_steal_pointer(&plain);
	sampling.period = ((const ProfileEvent *)plain->events->pdata[0])->period;
	sampling.period = prime_from((uint64_t)((double)sampling.period * (1 + span * part)));
	return session_sample(run->session, &sampling, WIRE_KERNEL_APART, error);
}

static bool run_steps(Run *run, const RunRequest *request, GError **error)
{
	const RunSpec *spec = run->spec;

	run->result->scores = scores_new();
	/* Before the warm-up, so that a board that forbids sampling says so at once. */
	if (request->is_unsampled)
		run->result->profile = profile_new();
	if (run->is_sampled) {
		run->result->kernel_profile = profile_new();
		run->result->profile = start_sampling(run, request->dither, error);
		if (!run->result->profile)
			return false;
	}
	if (!stage_run(run->session, request, error))
		return false;
	for (char **command = spec->warmup; command && *command && is_going_well(run); command++)
		if (!run_command(run, STEP_WARMUP, *command, run->time_limit, error))
			return false;
	for (unsigned pass = 0; pass < MAX(request->repeat, 1) && is_going_well(run); pass++)
		if (!run_pass(run, error))
			return false;
	return true;
}

static bool was_slowed_by_heat(const Conditions *before, const Conditions *after)
{
	return after->heat_events != before->heat_events ||
	       after->frequency_cap_khz != before->frequency_cap_khz ||
	       after->firmware_flags != before->firmware_flags ||
	       (after->firmware_flags & FIRMWARE_SLOWS_NOW);
}

/* The cache holds other payloads, and the inputs, which may well be programs. */
static bool is_cached_payload(const BoardSession *session, const char *path)
{
	const char *item = strstr(path, "/" WIRE_CACHE_FOLDER "/");
	g_autoptr(GList) inputs = g_hash_table_get_values(session->input_keys);

	for (const GList *key = inputs; item && key; key = key->next)
		if (strstr(item, key->data))
			return false;
	return item != NULL;
}

static bool check_objects(const Run *run, const char *state, GError **error)
{
	const Profile *profile = run->result->profile;

	for (unsigned i = 0; profile && i < profile->objects->len; i++) {
		const char *path = ((const ProfileObject *)profile->objects->pdata[i])->path;

		if ((state && state_holds_builds_at(state, path)) ||
		    is_cached_payload(run->session, path))
			return error_set_code(error, ERROR_PAYLOAD,
					      "the run loaded %s, which is outside its payload and "
					      "may be any commit's; " STATE_OUTSIDE_REMEDY,
					      path);
	}
	return true;
}

static bool attempt(Run *run, const RunRequest *request, bool *was_hot, GError **error)
{
	RunResult *result = run->result;
	Conditions before = {0}, after;

	if ((run->is_sampled &&
	     !session_describe(run->session, &result->environment, &before, error)) ||
	    !run_steps(run, request, error) ||
	    !session_describe(run->session, &result->environment, &after, error))
		return false;
	run->is_tickless = after.is_tickless;
	*was_hot = run->is_sampled && was_slowed_by_heat(&before, &after);
	/* After a failure too: another commit's library may be what crashed. */
	if ((run->is_sampled &&
	     !session_collect(run->session, result->profile, result->kernel_profile, error)) ||
	    !check_objects(run, request->state, error))
		return false;
	return !is_going_well(run) || !run->spec->verify ||
	       run_command(run, STEP_VERIFY, run->spec->verify, run->time_limit, error);
}

/* A board that is always hot is only noisy, but counts with holes in them are wrong. */
static bool attempt_until_clean(Run *run, const RunRequest *request, GError **error)
{
	RunResult *result = run->result;

	for (unsigned number = 1;; number++) {
		bool was_hot;

		result->attempts = number;
		if (!attempt(run, request, &was_hot, error))
			return false;
		if (!is_going_well(run) || run->spec->profile)
			return true;
		uint64_t lost = result->profile->lost, throttled = result->profile->throttled;
		if (!lost && !throttled && (!was_hot || number == MAX_ATTEMPTS))
			return true;
		if (number == MAX_ATTEMPTS)
			return error_set_code(error, ERROR_TRANSIENT,
					      "%d runs in a row were throttled or lost samples "
					      "(the last: %" PRIu64 " pauses, %" PRIu64
					      " lost); %s",
					      MAX_ATTEMPTS, throttled, lost,
					      session_advise_on_gaps(throttled, run->is_tickless));
		log_debug("repeating a run that %s", lost ? "lost samples" : "was throttled");
		run_result_clear(result);
	}
}

static void keep_counted_objects(RunResult *result, char **patterns)
{
	g_autoptr(Profile) whole = result->profile;

	result->profile = profile_filter(whole, (const char *const *)patterns);
	if (profile_main_event(whole) && !profile_main_event(result->profile))
		profile_warn(result->profile, "no sample fell in the benchmark's \"objects\"");
}

bool board_run(BoardSession *session, const RunRequest *request, RunResult *result, GError **error)
{
	const RunSpec *spec = request->spec;
	g_autoptr(GString) output = numbers_are_printed(spec) ? g_string_new(NULL) : NULL;
	Run run = {session,
		   spec,
		   result,
		   spec->time_limit > 0 ? spec->time_limit : DEFAULT_TIME_LIMIT,
		   .slowed = request->slowed,
		   .output = output,
		   .first_printed = request->first_printed,
		   .is_sampled = !spec->profile && !request->is_unsampled};

	*result = (RunResult){0};
	if (!attempt_until_clean(&run, request, error)) {
		run_result_clear(result);
		return session_blame(session->spec, error);
	}
	if (result->outcome != RUN_OK) {
		g_clear_pointer(&result->profile, profile_free);
		return true;
	}
	result->detail = g_strdup("");
	result->instructions = profile_counter(result->profile, "instructions");
	result->cycles = profile_counter(result->profile, "cycles");
	if (!spec->profile)
		session_note_origin(result->profile, &result->environment, result->seconds);
	if (spec->objects && *spec->objects)
		keep_counted_objects(result, spec->objects);
	profile_symbolize(result->profile, &(ProfileSymbolSources){request->payload}, NULL);
	return true;
}
