#include "board/session.h"

#include "board/bootstrap.h"
#include "board/counts.h"
#include "board/transport.h"
#include "sys/file.h"
#include "sys/log.h"
#include "sys/text.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_CACHE_LIMIT (UINT64_C(2) << 30)
#define ZERO_CELSIUS 273.15

enum { PULSES_PER_TIMEOUT = 6, USABLE_SPACE = 1 << 20, NAME_LIMIT = 200 };

static uint64_t milliseconds(double seconds)
{
	return (uint64_t)ceil(CLAMP(seconds, 0, 1e9) * 1000);
}

static void report_notice(const WireNotice *notice)
{
	if (notice->kind == WIRE_LOCK_IS_HELD)
		log_info("the board is busy; waiting for %s", notice->path);
	else if (notice->kind == WIRE_NO_SYMBOLS)
		log_warning(
			"%s has no symbols for most of its samples; install its debug package "
			"or do not strip it (the recording can be named later, from a debug file)",
			notice->path);
	else
		log_warning("%s has no frame pointers, so its callers are unknown; build it with "
			    "-fno-omit-frame-pointer",
			    notice->path);
}

static bool receive_past_notices(Link *link, WireMessage *message, GError **error)
{
	while (link_receive(link, message, error)) {
		if (message->type != WIRE_NOTICE)
			return true;
		report_notice(&message->notice);
	}
	return false;
}

static bool set_up(BoardSession *session, SessionKind kind, GError **error)
{
	const BoardSpec *spec = session->spec;
	double timeout = transport_timeout(spec);
	WireSetup setup = {
		.use = kind == SESSION_RUN      ? WIRE_USE_LOCK
		       : kind == SESSION_FOLDER ? WIRE_USE_FOLDER
						: WIRE_USE_NOTHING,
		.lock = session->holder ? NULL : spec->lock,
		.cpus = spec->cpus,
		.governor = kind == SESSION_RUN && !session->holder ? spec->governor : NULL,
		.cache_limit = spec->cache_limit ? spec->cache_limit : DEFAULT_CACHE_LIMIT,
		.pulse_ms = milliseconds(timeout / PULSES_PER_TIMEOUT),
		/* A local agent always learns of our end; a remote one may only notice silence. */
		.patience_ms = spec->kind == BOARD_LOCAL ? 0 : milliseconds(2 * timeout),
		.queue_ms = milliseconds(spec->queue_timeout),
	};
	WireMessage message = {WIRE_SETUP, .setup = setup};

	if (!link_send(session->link, &message, error) ||
	    !receive_past_notices(session->link, &message, error))
		return false;
	session->free_space = message.value;
	return message.type == WIRE_DONE || link_garbled(error);
}

static BoardSession *session_new(const BoardSpec *spec)
{
	BoardSession *session = g_new0(BoardSession, 1);

	session->spec = spec;
	session->input_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return session;
}

BoardSession *session_open(const BoardSpec *spec, SessionKind kind, GError **error)
{
	bool attached = kind == SESSION_TERMINAL && spec->kind == BOARD_LOCAL;
	g_autoptr(BoardSession) session = session_new(spec);

	session->link = bootstrap_connect(spec, attached, error);
	if (!session->link || !bootstrap_start_agent(session->link, spec, error) ||
	    !set_up(session, kind, error))
		return NULL;
	if (attached)
		link_set_timeout(session->link, 0); /* Ctrl-Z stops it for any length of time */
	return g_steal_pointer(&session);
}

bool session_blame(const BoardSpec *spec, GError **error)
{
	if (spec->name)
		error_prefix(error, "board %s", spec->name);
	return false;
}

/* A second agent, with a folder of its own, reaches neither the board's cache nor its settings. */
static BoardSession *confine(BoardSession *holder, GError **error)
{
	g_autoptr(BoardSession) session = session_new(holder->spec);

	session->holder = holder;
	session->link = bootstrap_connect_confined(session->spec, error);
	if (!session->link || !bootstrap_start_agent(session->link, session->spec, error) ||
	    !set_up(session, SESSION_RUN, error))
		return NULL;
	return g_steal_pointer(&session);
}

BoardSession *board_open(const BoardSpec *spec, GError **error)
{
	BoardSession *session = session_open(spec, SESSION_RUN, error);

	if (session && spec->confinement)
		session = confine(session, error);
	if (!session)
		session_blame(spec, error);
	return session;
}

BoardSession *board_open_and_probe(const BoardSpec *spec, char **event, char **why_not,
				   GError **error)
{
	g_autoptr(BoardSession) session = board_open(spec, error);
	g_autoptr(GError) refusal = NULL;

	if (!session)
		return NULL;

	g_autoptr(Profile) profile =
		session_sample(session, &(SamplingSpec){0}, WIRE_KERNEL_NOT, &refusal);
	if (profile) {
		*event = g_strdup(((ProfileEvent *)profile->events->pdata[0])->name);
		return g_steal_pointer(&session);
	}
	if (!error_is(refusal, ERROR_FAILED)) {
		g_propagate_error(error, g_steal_pointer(&refusal));
		session_blame(spec, error);
		return NULL;
	}
	*why_not = g_strdup(refusal->message);
	/* A refusal ends its session. */
	g_clear_pointer(&session, board_close);
	return board_open(spec, error);
}

void board_close(BoardSession *session)
{
	if (!session)
		return;
	bool is_broken = session->link && link_is_broken(session->link);

	link_close(session->link);
	/* The next session must not wait on a shared connection that is dead. */
	if (is_broken)
		board_hang_up(session->spec);
	board_close(session->holder);
	g_hash_table_unref(session->input_keys);
	g_free(session);
}

bool board_probe(const BoardSpec *spec, GError **error)
{
	g_autoptr(BoardSession) session = session_open(spec, SESSION_FOLDER, error);

	if (session && session->free_space >= USABLE_SPACE)
		return true;
	if (session)
		error_set_code(error, ERROR_TRANSIENT, "the disk of its work folder is full");
	return session_blame(spec, error);
}

void board_environment_clear(BoardEnvironment *environment)
{
	g_free(environment->node);
	g_free(environment->architecture);
	g_free(environment->kernel);
	g_free(environment->governor);
	*environment = (BoardEnvironment){0};
}

static json_t *known_text(const char *text)
{
	return json_text(text && *text ? text : NULL);
}

json_t *board_environment_to_json(const BoardEnvironment *environment)
{
	return json_pack(
		"{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "node", known_text(environment->node),
		"architecture", known_text(environment->architecture), "kernel",
		known_text(environment->kernel), "governor", known_text(environment->governor),
		"frequency_mhz", json_finite(environment->frequency_mhz), "temperature_c",
		json_finite(environment->temperature_c), "load", json_finite(environment->load));
}

static double from_thousandths(uint64_t number)
{
	return number == WIRE_UNKNOWN ? NAN : (double)number / 1000;
}

const char *session_advise_on_gaps(bool was_paused, bool is_tickless)
{
	if (!was_paused)
		return "raise the benchmark's \"period\"";
	if (!is_tickless)
		return "raise the benchmark's \"period\", or the board's "
		       "kernel.perf_event_max_sample_rate";
	return "raise the board's kernel.perf_event_max_sample_rate, or if its kernel does not "
	       "keep the tick going for sampling, pin to a processor outside nohz_full";
}

bool session_describe(BoardSession *session, BoardEnvironment *environment, Conditions *conditions,
		      GError **error)
{
	WireMessage answer;
	const WireEnvironment *told = &answer.environment;

	if (!link_ask(session->link, &(WireMessage){WIRE_DESCRIBE}, WIRE_ENVIRONMENT, &answer,
		      error))
		return false;
	board_environment_clear(environment);
	*environment = (BoardEnvironment){
		.node = text_clean_line(told->node, NAME_LIMIT),
		.architecture = text_clean_line(told->architecture, NAME_LIMIT),
		.kernel = text_clean_line(told->kernel, NAME_LIMIT),
		.governor = text_clean_line(told->governor, NAME_LIMIT),
		.frequency_mhz = from_thousandths(told->frequency_khz),
		.temperature_c = from_thousandths(told->temperature_millikelvin) - ZERO_CELSIUS,
		.load = from_thousandths(told->load_thousandths),
	};
	if (!conditions)
		return true;
	*conditions = (Conditions){told->heat_events, told->frequency_cap_khz, told->processors,
				   told->boost,       told->firmware_flags,    told->is_tickless};
	if (spec_cpus_are_valid(told->isolated) &&
	    strlen(told->isolated) < sizeof conditions->isolated)
		g_strlcpy(conditions->isolated, told->isolated, sizeof conditions->isolated);
	return true;
}

static WireBytes join_list(GString *list, const char *const *texts)
{
	for (; texts && *texts; texts++)
		g_string_append_len(list, *texts, (gssize)strlen(*texts) + 1);
	return (WireBytes){list->str, list->len};
}

bool session_execute(BoardSession *session, const Execution *execution, WireEnded *ended,
		     GError **error)
{
	g_autoptr(GString) argv = g_string_new(NULL), env = g_string_new(NULL);
	WireMessage message = {
		WIRE_EXECUTE,
		.execute = {join_list(argv, execution->argv), join_list(env, execution->env),
			    execution->target, execution->pid, milliseconds(execution->time_limit),
			    execution->recording, execution->output != NULL, execution->slowed}};

	if (!link_send(session->link, &message, error))
		return false;
	while (receive_past_notices(session->link, &message, error)) {
		if (message.type == WIRE_ENDED) {
			*ended = message.ended;
			return true;
		}
		if (message.type != WIRE_DATA)
			return link_garbled(error);
		if (execution->recording)
			file_write_all(STDERR_FILENO, message.data.data, message.data.size);
		else if (execution->output &&
			 execution->output->len < 2 * (size_t)WIRE_OUTPUT_LIMIT)
			g_string_append_len(execution->output, message.data.data,
					    (gssize)message.data.size);
		else
			return link_garbled(error);
	}
	return false;
}

Profile *session_sample(BoardSession *session, const SamplingSpec *sampling, unsigned kernel,
			GError **error)
{
	WireSample wish = {sampling->event, sampling->period, sampling->call_chains, kernel};
	WireMessage answer;

	if (!link_ask(session->link, &(WireMessage){WIRE_SAMPLE, .sample = wish}, WIRE_EVENT,
		      &answer, error))
		return NULL;
	Profile *profile = profile_new();
	profile_event(profile, answer.sample.event)->period = answer.sample.period;
	return profile;
}

bool session_collect(BoardSession *session, Profile *profile, Profile *kernel, GError **error)
{
	g_auto(Counts) counts = counts_start(profile);
	WireMessage message = {WIRE_REPORT};

	counts.kernel = kernel;
	if (kernel)
		profile_event(kernel, "cpu-clock")->period = 1;
	if (!link_send(session->link, &message, error))
		return false;
	while (link_receive(session->link, &message, error)) {
		if (!counts_add(&counts, &message))
			return link_garbled(error);
		if (message.type == WIRE_TOTALS)
			return true;
	}
	return false;
}

void session_note_origin(Profile *profile, const BoardEnvironment *environment, double seconds)
{
	profile->origin.host = profile_string(profile, environment->node);
	profile->origin.kernel_release = profile_string(profile, environment->kernel);
	profile->seconds = seconds;
}
