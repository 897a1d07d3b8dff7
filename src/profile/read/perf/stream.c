#include "profile/read/perf/stream.h"

#include <inttypes.h>
#include <zstd.h>

enum {
	RECORD_TRACING_DATA = 66,
	RECORD_TRACE = 71,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_PADDED = 83,
	RECORD_TYPE_LIMIT = 1024, /* far above the last that perf has defined */
	RECORD_SIMPLEPERF_FIRST = 32768,
	PIECE_SIZE = 4 * UINT16_MAX,
};

typedef struct {
	uint64_t skip; /* bytes to pass over before the next record */
	bool damaged;
} Framing;

/* All compressed records form one zstd stream, and a record may straddle two of them. */
typedef struct {
	ZSTD_DStream *zstd;
	ZSTD_outBuffer records;
	Framing framing;
} Unpacker;

static bool is_known_range(uint32_t type)
{
	return type % RECORD_SIMPLEPERF_FIRST < RECORD_TYPE_LIMIT && type <= UINT16_MAX;
}

/* Some records are followed by bytes that their size does not count. */
static uint64_t size_after(PerfReader *reader, PerfHeader header, Cursor body)
{
	if (header.type > RECORD_SIMPLEPERF_FIRST)
		return (uint64_t)header.misc << 16;
	if (header.type == RECORD_TRACING_DATA)
		return cursor_u32(&body);
	reader->has_trace |= header.type == RECORD_TRACE;
	return header.type == RECORD_TRACE ? cursor_u64(&body) : 0;
}

/* Queues any samples, and takes the next other record if the whole of it is there. */
static bool next_record(PerfReader *reader, Framing *framing, Cursor *bytes, Cursor *record)
{
	uint64_t skipped = MIN(framing->skip, bytes->left);

	cursor_skip(bytes, skipped);
	framing->skip -= skipped;
	perf_queue_samples(reader, bytes);

	Cursor body = *bytes;
	PerfHeader header = perf_header(&body);
	if (body.overrun || reader->error)
		return false;
	framing->damaged = header.size < PERF_RECORD_HEADER_SIZE || !is_known_range(header.type);
	if (framing->damaged || header.size > bytes->left)
		return false;
	*record = cursor_take(bytes, header.size);
	body.left = header.size - PERF_RECORD_HEADER_SIZE;
	framing->skip = size_after(reader, header, body);
	return true;
}

static void read_unpacked(PerfReader *reader, Unpacker *unpacker)
{
	Cursor bytes = {unpacker->records.dst, unpacker->records.pos, reader->big_endian, false};

	for (Cursor record; next_record(reader, &unpacker->framing, &bytes, &record);)
		perf_read_record(reader, record);
	if (unpacker->framing.damaged)
		perf_fail(reader, "is damaged: its compressed data holds no valid record");
	memmove(unpacker->records.dst, bytes.next, bytes.left);
	unpacker->records.pos = bytes.left;
}

static void unpack(PerfReader *reader, Unpacker *unpacker, Cursor packed)
{
	ZSTD_inBuffer input = {packed.next, packed.left, 0};
	bool filled = false;

	if (!unpacker->zstd) {
		unpacker->zstd = ZSTD_createDStream();
		unpacker->records = (ZSTD_outBuffer){g_malloc(PIECE_SIZE), PIECE_SIZE, 0};
	}
	while ((input.pos < input.size || filled) && !reader->error) {
		size_t status = ZSTD_decompressStream(unpacker->zstd, &unpacker->records, &input);

		if (ZSTD_isError(status))
			perf_fail(reader, "is damaged: zstd: %s", ZSTD_getErrorName(status));
		filled = unpacker->records.pos == unpacker->records.size;
		read_unpacked(reader, unpacker);
	}
}

static void read_record(PerfReader *reader, Unpacker *unpacker, Cursor record)
{
	Cursor body = record;
	uint32_t type = perf_header(&body).type;

	if (type == RECORD_COMPRESSED) {
		unpack(reader, unpacker, body);
	} else if (type == RECORD_COMPRESSED_PADDED) {
		uint64_t size = cursor_u64(&body);
		unpack(reader, unpacker, cursor_take(&body, size));
	} else {
		perf_read_record(reader, record);
	}
}

/* A crash leaves zeros where the end of a file should be. */
static bool only_zeros_follow(Input *input)
{
	for (; input_want(input, 1); input_advance(input, 1))
		if (*input->next != 0)
			return false;
	return true;
}

/* Of the whole lines of text that come next. */
static size_t message_size(Input *input, bool big_endian)
{
	size_t size = 0;

	input_want(input, UINT16_MAX);
	for (size_t i = 0; i < MIN(input->available, UINT16_MAX); i++) {
		uint8_t byte = input->next[i];

		if (byte < ' ' && (!byte || !strchr("\t\n\r\033", byte)))
			break;
		/* The type of a record can read as a line end, but then a zero follows. */
		if (byte == '\n' && (big_endian || i + 1 == input->available || input->next[i + 1]))
			size = i + 1;
	}
	return size;
}

/*
 * A pipe carries whatever else is written to it, such as perf's own words after 2>&1. They come
 * between records, whose types are small numbers and so never text.
 */
static bool skip_message(PerfReader *reader, Input *input)
{
	size_t size = message_size(input, reader->big_endian);

	if (size > 0)
		profile_warn(reader->profile, "text between its records was left out");
	input_advance(input, size);
	return size > 0;
}

static void judge_damage(PerfReader *reader, Input *input)
{
	uint64_t position = input->position;

	if (only_zeros_follow(input))
		reader->profile->truncated = true;
	else
		perf_fail(reader,
			  "is damaged: byte %" PRIu64 " starts no valid record; was it sent as "
			  "text, or mixed with a program's output?",
			  position);
}

void perf_read_stream(PerfReader *reader, Input *input, uint64_t size)
{
	Unpacker unpacker = {0};
	Framing framing = {0};
	uint64_t left = size;

	for (size_t used = 1; used > 0 && left > 0 && !framing.damaged; left -= used) {
		input_want(input, UINT16_MAX);
		Cursor bytes = {input->next, MIN(MIN(input->available, left), PIECE_SIZE),
				reader->big_endian, false};

		for (Cursor record; next_record(reader, &framing, &bytes, &record);)
			read_record(reader, &unpacker, record);
		used = bytes.next - input->next;
		input_advance(input, used);
		if (size == PERF_UNTIL_END && (framing.damaged || used == 0) && !framing.skip &&
		    !reader->error && skip_message(reader, input)) {
			framing.damaged = false;
			used = 1;
		}
	}
	bool ended_early = size == PERF_UNTIL_END ? input->available > 0 : left > 0;

	if (framing.damaged)
		judge_damage(reader, input);
	else if (!reader->error && (ended_early || framing.skip > 0 || unpacker.records.pos > 0))
		reader->profile->truncated = true;
	perf_order_flush(reader->order);
	perf_sums_flush(&reader->sums, reader->profile);
	ZSTD_freeDStream(unpacker.zstd);
	g_free(unpacker.records.dst);
}
