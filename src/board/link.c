#include "board/link.h"

#include "board/child.h"
#include "sys/interrupt.h"
#include "sys/text.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
	INPUT_LIMIT = 2 * WIRE_BODY_LIMIT,
	LOGIN_NOISE_LIMIT = 1 << 20,
	PULSE_US = 250000,
	FAILURE_LIMIT = 2000,
};

struct Link {
	Child child;
	WireBuffer input, output;
	double timeout;
	int64_t last_progress, last_sent;
	bool speaks_frames, has_answered, has_ended, is_broken;
	bool stops_on_signal, has_sent_stop;
};

Link *link_start(const char *const *argv, bool attached, GError **error)
{
	g_autofree Link *link = g_new0(Link, 1);

	if (!interrupt_check(error) || !child_start(&link->child, argv, attached, error))
		return NULL;
	return g_steal_pointer(&link);
}

void link_close(Link *link)
{
	if (!link)
		return;
	child_end(&link->child, link->has_answered && !link->is_broken);
	wire_buffer_clear(&link->input);
	wire_buffer_clear(&link->output);
	g_free(link);
}

void link_set_timeout(Link *link, double seconds)
{
	link->timeout = seconds;
}

void link_stop_on_signal(Link *link)
{
	link->stops_on_signal = true;
}

bool link_is_broken(const Link *link)
{
	return link->is_broken;
}

bool link_garbled(GError **error)
{
	return error_set_code(error, ERROR_TRANSIENT, "the agent's reply is garbled");
}

static size_t pending(const WireBuffer *buffer)
{
	return buffer->end - buffer->start;
}

static char *reserve(WireBuffer *buffer, size_t size)
{
	char *room = wire_buffer_reserve(buffer, size);

	if (!room)
		g_error("out of memory");
	return room;
}

static void read_input(Link *link)
{
	ssize_t size =
		read(link->child.output, reserve(&link->input, WIRE_CHUNK_SIZE), WIRE_CHUNK_SIZE);

	if (size > 0) {
		link->input.end += size;
		link->last_progress = g_get_monotonic_time();
		link->has_answered = true;
	} else if (size == 0 || (errno != EINTR && errno != EAGAIN)) {
		link->has_ended = true;
	}
}

static bool write_output(Link *link)
{
	WireBuffer *output = &link->output;
	ssize_t size = write(link->child.input, output->data + output->start, pending(output));

	if (size <= 0)
		return false;
	output->start += size;
	link->last_sent = g_get_monotonic_time();
	return true;
}

static void queue_pulse_if_due(Link *link)
{
	if (link->speaks_frames && pending(&link->output) == 0 &&
	    g_get_monotonic_time() - link->last_sent > PULSE_US)
		wire_encode(&link->output, &(WireMessage){WIRE_ALIVE});
}

static bool heed_signal(Link *link, GError **error)
{
	if (!interrupt_signal() || link->has_sent_stop)
		return true;
	if (!link->stops_on_signal) {
		link->is_broken = true;
		return interrupt_check(error);
	}
	link->has_sent_stop = wire_encode(&link->output, &(WireMessage){WIRE_STOP});
	return true;
}

static bool fail_connection(Link *link, const char *what, GError **error)
{
	g_autofree char *explanation = child_explain(&link->child, link->has_ended);

	link->is_broken = true;
	return error_set_code(error, ERROR_TRANSIENT, "%s%s", what, explanation);
}

static int poll_time(double seconds)
{
	return (int)CLAMP(seconds * 1000 + 1, 0, G_MAXINT);
}

static double seconds_left(const Link *link)
{
	return link->timeout - (double)(g_get_monotonic_time() - link->last_progress) / 1e6;
}

/* Waits once for input or for room. Our own pulse is no sign of life: a buffer takes it. */
static bool exchange(Link *link, bool uploading, GError **error)
{
	if (link->has_ended)
		return fail_connection(
			link, link->has_answered ? "the connection was lost" : "cannot connect",
			error);
	if (pending(&link->input) > INPUT_LIMIT)
		return link_garbled(error);
	if (!heed_signal(link, error))
		return false;

	struct pollfd watched[] = {{link->child.output, POLLIN},
				   {pending(&link->output) ? link->child.input : -1, POLLOUT},
				   {link->child.errors, POLLIN},
				   {link->has_sent_stop ? -1 : interrupt_fd(), POLLIN}};
	int wait = link->timeout > 0 ? poll_time(seconds_left(link)) : -1;
	if (poll(watched, G_N_ELEMENTS(watched), wait) < 0)
		return errno == EINTR || error_set_errno(error, "cannot wait");
	if (watched[1].revents && write_output(link) && uploading)
		link->last_progress = link->last_sent;
	if (watched[2].revents)
		child_read_errors(&link->child);
	if (watched[0].revents) {
		read_input(link);
		queue_pulse_if_due(link);
	} else if (link->timeout > 0 && seconds_left(link) <= 0) {
		g_autofree char *what = g_strdup_printf("no answer for %g s", link->timeout);
		return fail_connection(link, what, error);
	}
	return true;
}

static bool report_failure(const WireFailure *failure, GError **error)
{
	g_autofree char *text = text_clean_line(failure->text, FAILURE_LIMIT);

	return error_set_code(error, failure->transient ? ERROR_TRANSIENT : ERROR_FAILED, "%s",
			      text);
}

static bool flush(Link *link, GError **error)
{
	link->last_progress = g_get_monotonic_time();
	while (pending(&link->output) > 0) {
		/* The agent's last words say more than that it is gone. */
		WireMessage message;
		while (link->has_ended && link->speaks_frames &&
		       wire_decode(&link->input, &message) == WIRE_DECODED)
			if (message.type == WIRE_FAILURE)
				return report_failure(&message.failure, error);
		if (!exchange(link, true, error))
			return false;
	}
	return true;
}

bool link_is_silent_for(const Link *link, double seconds)
{
	struct pollfd watched[] = {{link->child.output, POLLIN}, {interrupt_fd(), POLLIN}};

	return poll(watched, G_N_ELEMENTS(watched), poll_time(seconds)) == 0;
}

bool link_write(Link *link, const void *data, size_t size, GError **error)
{
	memcpy(reserve(&link->output, size), data, size);
	link->output.end += size;
	return flush(link, error);
}

static char *take_line(WireBuffer *input)
{
	const char *start = pending(input) ? input->data + input->start : NULL;
	const char *end = start ? memchr(start, '\n', pending(input)) : NULL;

	if (!end)
		return NULL;
	input->start += end - start + 1;
	return g_strndup(start, end - start);
}

char *link_read_line(Link *link, const char *mark, GError **error)
{
	link->last_progress = g_get_monotonic_time();
	for (size_t skipped = 0; skipped + pending(&link->input) < LOGIN_NOISE_LIMIT;) {
		g_autofree char *line = take_line(&link->input);

		if (line && g_str_has_prefix(line, mark))
			return g_strdup(line + strlen(mark));
		if (line)
			skipped += strlen(line) + 1;
		else if (!exchange(link, false, error))
			return NULL;
	}
	link->is_broken = true;
	error_set(error, "what answers there is not a shell");
	return NULL;
}

bool link_send(Link *link, const WireMessage *message, GError **error)
{
	link->speaks_frames = true;
	if (!wire_encode(&link->output, message))
		return error_set(error, "a request is above the limit of %d bytes",
				 WIRE_BODY_LIMIT);
	return pending(&link->output) < WIRE_CHUNK_SIZE || flush(link, error);
}

bool link_receive(Link *link, WireMessage *message, GError **error)
{
	link->last_progress = g_get_monotonic_time();
	if (pending(&link->output) > 0)
		write_output(link);
	for (;;) {
		WireStatus status = wire_decode(&link->input, message);

		if (status == WIRE_MALFORMED)
			return link_garbled(error);
		if (status == WIRE_INCOMPLETE && !exchange(link, false, error))
			return false;
		if (status == WIRE_DECODED && message->type == WIRE_FAILURE)
			return report_failure(&message->failure, error);
		if (status == WIRE_DECODED && message->type != WIRE_ALIVE)
			return true;
	}
}

bool link_ask(Link *link, const WireMessage *request, WireType type, WireMessage *answer,
	      GError **error)
{
	return link_send(link, request, error) && link_receive(link, answer, error) &&
	       (answer->type == type || link_garbled(error));
}

bool link_pulse(Link *link, GError **error)
{
	queue_pulse_if_due(link);
	return heed_signal(link, error) && flush(link, error);
}
