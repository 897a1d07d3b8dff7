/* Sampling and symbols for a person at a terminal. */
#include "board/session.h"
#include "sys/interrupt.h"

void record_result_clear(RecordResult *result)
{
	profile_free(result->profile);
	board_environment_clear(&result->environment);
	*result = (RecordResult){0};
}

static unsigned target_of(const RecordRequest *request)
{
	if (request->whole_system)
		return WIRE_TARGET_SYSTEM;
	return request->pid ? WIRE_TARGET_PROCESS : WIRE_TARGET_COMMAND;
}

static bool record(const BoardSpec *spec, const RecordRequest *request, RecordResult *result,
		   GError **error)
{
	Execution execution = {request->argv,     NULL, target_of(request), request->pid,
			       request->duration, true};
	bool has_command = request->argv && *request->argv;
	WireEnded ended;

	if (execution.target == WIRE_TARGET_COMMAND && !has_command)
		return error_set(error, "there is nothing to record");
	/* A command would disturb the farm's runs; what runs there anyway must not wait for them.
	 */
	bool takes_turn = spec->kind != BOARD_LOCAL && execution.target == WIRE_TARGET_COMMAND;
	g_autoptr(BoardSession) session =
		session_open(spec, takes_turn ? SESSION_RUN : SESSION_TERMINAL, error);
	result->profile =
		session ? session_sample(session, &request->sampling, WIRE_KERNEL_TOO, error)
			: NULL;
	if (!result->profile)
		return false;
	link_stop_on_signal(session->link);
	if (!session_execute(session, &execution, &ended, error))
		return false;

	result->exit_status = (int)ended.exit_status;
	result->signal = (int)ended.signal == interrupt_signal() ? 0 : (int)ended.signal;
	result->seconds = (double)ended.nanoseconds / 1e9;
	if (!session_collect(session, result->profile, NULL, error) ||
	    !session_describe(session, &result->environment, NULL, error))
		return false;
	session_note_origin(result->profile, &result->environment, result->seconds);
	return true;
}

bool board_record(const BoardSpec *spec, const RecordRequest *request, RecordResult *result,
		  GError **error)
{
	*result = (RecordResult){0};
	if (record(spec, request, result, error))
		return true;
	record_result_clear(result);
	return session_blame(spec, error);
}

static void symbol_clear(void *symbol)
{
	g_free(((BoardSymbol *)symbol)->name);
}

static bool receive_symbols(Link *link, const char *path, GArray *symbols, GError **error)
{
	WireMessage message = {WIRE_SYMBOLS, .path = path};

	if (!link_send(link, &message, error))
		return false;
	while (link_receive(link, &message, error)) {
		if (message.type != WIRE_SYMBOL)
			return (message.type == WIRE_DONE && message.value == symbols->len) ||
			       link_garbled(error);
		BoardSymbol symbol = {g_strdup(message.symbol.name), message.symbol.address,
				      message.symbol.size};
		g_array_append_val(symbols, symbol);
	}
	return false;
}

GArray *board_list_symbols(const BoardSpec *spec, const char *path, GError **error)
{
	g_autoptr(BoardSession) session = session_open(spec, SESSION_LOOK, error);
	g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(BoardSymbol));

	g_array_set_clear_func(symbols, symbol_clear);
	if (session && receive_symbols(session->link, path, symbols, error))
		return g_steal_pointer(&symbols);
	session_blame(spec, error);
	return NULL;
}
