/* What every record of perf.data starts with. */
#pragma once

#include "profile/read/perf/cursor.h"

enum { PERF_RECORD_HEADER_SIZE = 8 };

typedef struct {
	uint32_t type;
	uint16_t misc, size;
} PerfHeader;

static inline PerfHeader perf_header(Cursor *record)
{
	PerfHeader header;

	header.type = cursor_u32(record);
	header.misc = cursor_u16(record);
	header.size = cursor_u16(record);
	return header;
}

/* For the loops over samples, which have made sure that the bytes are there. */

static inline PerfHeader perf_header_at(const uint8_t *bytes, bool big_endian)
{
	PerfHeader raw;

	memcpy(&raw, bytes, sizeof raw);
	if (big_endian)
		return (PerfHeader){GUINT32_FROM_BE(raw.type), GUINT16_FROM_BE(raw.misc),
				    GUINT16_FROM_BE(raw.size)};
	return (PerfHeader){GUINT32_FROM_LE(raw.type), GUINT16_FROM_LE(raw.misc),
			    GUINT16_FROM_LE(raw.size)};
}

static inline uint64_t perf_word_at(const uint8_t *bytes, bool big_endian)
{
	uint64_t raw;

	memcpy(&raw, bytes, sizeof raw);
	return big_endian ? GUINT64_FROM_BE(raw) : GUINT64_FROM_LE(raw);
}
