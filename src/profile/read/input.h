/*
 * Bytes that are read once, from front to back, so that files, pipes and what they decompress to
 * are all alike and no reader needs memory for the whole of them.
 */
#pragma once

#include "sys/error.h"

#include <stdint.h>

typedef struct Input Input;

typedef struct {
	/* Gives up to `size` bytes; 0 at the end, or after setting `error` or `cut_short`. */
	size_t (*read)(Input *input, uint8_t *into, size_t size);
	void (*close)(void *state); /* or NULL */
} InputSource;

struct Input {
	const uint8_t *next; /* valid until more bytes are wanted */
	size_t available;
	uint64_t position; /* of `next` */
	bool ended;        /* nothing follows the available bytes */
	bool cut_short;    /* it ended in the middle of a compressed stream */
	GError *error;     /* why it ended early */

	const InputSource *source;
	void *state;
	Input *below; /* what the source reads from, if anything; owned */
	uint8_t *buffer;
	size_t capacity;
};

Input *input_new(const InputSource *source, void *state, Input *below);

/* The descriptor and the bytes are borrowed. */
Input *input_from_descriptor(int descriptor);
Input *input_from_memory(const void *bytes, size_t size);

void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* Call input_want() instead. */
bool input_refill(Input *input, size_t size);

/* Makes `size` bytes available, or else as many as are left. */
static inline bool input_want(Input *input, size_t size)
{
	return input->available >= size || input_refill(input, size);
}

/* Passes over bytes that are available. */
static inline void input_advance(Input *input, size_t size)
{
	input->next += size;
	input->available -= size;
	input->position += size;
}

/* Passes over any number of bytes. False if there are fewer. */
bool input_skip(Input *input, uint64_t size);

bool input_starts_with(Input *input, const char *magic, size_t size);

/* Whether this input, or one that it reads from, failed or was cut short. */
const GError *input_error(const Input *input);
bool input_was_cut_short(const Input *input);
