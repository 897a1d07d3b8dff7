/* Reads numbers of either byte order. Past the end, each read gives 0 and sets `overrun`. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
	const uint8_t *next;
	size_t left;
	bool big_endian, overrun;
} Cursor;

/* Passes over bytes and gives the first, or NULL. */
static inline const uint8_t *cursor_skip(Cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->next;

	if (size > cursor->left) {
		cursor->left = 0;
		cursor->overrun = true;
		return NULL;
	}
	cursor->next += size;
	cursor->left -= size;
	return start;
}

/* The next bytes, as a cursor of their own. */
static inline Cursor cursor_take(Cursor *cursor, uint64_t size)
{
	Cursor part = {cursor->next, 0, cursor->big_endian, !cursor_skip(cursor, size)};

	part.left = part.overrun ? 0 : size;
	return part;
}

static inline Cursor cursor_at(Cursor cursor, uint64_t offset, uint64_t size)
{
	cursor_skip(&cursor, offset);
	return cursor_take(&cursor, size);
}

static inline void cursor_copy(Cursor *cursor, void *into, size_t size)
{
	const uint8_t *bytes = cursor_skip(cursor, size);

	if (bytes)
		memcpy(into, bytes, size);
}

static inline uint16_t cursor_u16(Cursor *cursor)
{
	uint16_t value = 0;

	cursor_copy(cursor, &value, sizeof value);
	return cursor->big_endian ? GUINT16_FROM_BE(value) : GUINT16_FROM_LE(value);
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
	uint32_t value = 0;

	cursor_copy(cursor, &value, sizeof value);
	return cursor->big_endian ? GUINT32_FROM_BE(value) : GUINT32_FROM_LE(value);
}

static inline uint64_t cursor_u64(Cursor *cursor)
{
	uint64_t value = 0;

	cursor_copy(cursor, &value, sizeof value);
	return cursor->big_endian ? GUINT64_FROM_BE(value) : GUINT64_FROM_LE(value);
}

/* Passes over a string and its NUL. Gives "" if it has none. */
static inline const char *cursor_string(Cursor *cursor)
{
	size_t length = strnlen((const char *)cursor->next, cursor->left);
	const uint8_t *text = cursor_skip(cursor, (uint64_t)length + 1);

	return text ? (const char *)text : "";
}
