#include "profile/read/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache between the read and its use. */
enum { CHUNK_SIZE = 128 * 1024 };

Input *input_new(const InputSource *source, void *state, Input *below)
{
	Input input = {
		.next = (const uint8_t *)"", .source = source, .state = state, .below = below};
	return g_memdup2(&input, sizeof input);
}

static size_t read_descriptor(Input *input, uint8_t *into, size_t size)
{
	ssize_t count = TEMP_FAILURE_RETRY(read(GPOINTER_TO_INT(input->state), into, size));

	if (count >= 0)
		return (size_t)count;
	error_set_errno(&input->error, "cannot be read");
	return 0;
}

Input *input_from_descriptor(int descriptor)
{
	static const InputSource source = {.read = read_descriptor};
	return input_new(&source, GINT_TO_POINTER(descriptor), NULL);
}

Input *input_from_memory(const void *bytes, size_t size)
{
	Input *input = input_new(NULL, NULL, NULL);

	if (size > 0)
		input->next = bytes;
	input->available = size;
	input->ended = true;
	return input;
}

void input_free(Input *input)
{
	if (!input)
		return;
	if (input->source && input->source->close)
		input->source->close(input->state);
	input_free(input->below);
	g_clear_error(&input->error);
	g_free(input->buffer);
	g_free(input);
}

static void make_room(Input *input, size_t capacity)
{
	if (input->available > 0 && input->next != input->buffer)
		memmove(input->buffer, input->next, input->available);
	if (capacity > input->capacity) {
		input->buffer = g_realloc(input->buffer, capacity);
		input->capacity = capacity;
	}
	input->next = input->buffer;
}

bool input_refill(Input *input, size_t size)
{
	while (!input->ended && input->available < size) {
		/* Grows with what arrives, so that a size that a file only claims costs nothing. */
		make_room(input, input->available + CHUNK_SIZE <= input->capacity
					 ? input->capacity
					 : 2 * (input->available + CHUNK_SIZE));

		size_t count =
			input->source->read(input, input->buffer + input->available, CHUNK_SIZE);
		input->available += count;
		input->ended = count == 0;
	}
	return input->available >= size;
}

bool input_skip(Input *input, uint64_t size)
{
	while (size > 0 && input_want(input, 1)) {
		size_t step = MIN(size, input->available);

		input_advance(input, step);
		size -= step;
	}
	return size == 0;
}

bool input_starts_with(Input *input, const char *magic, size_t size)
{
	return input_want(input, size) && memcmp(input->next, magic, size) == 0;
}

const GError *input_error(const Input *input)
{
	const GError *below = input->below ? input_error(input->below) : NULL;
	return below ? below : input->error;
}

bool input_was_cut_short(const Input *input)
{
	return input->cut_short || (input->below && input_was_cut_short(input->below));
}
