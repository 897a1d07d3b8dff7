#include "wire/message.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FIELD_END, FIELD_NUMBER, FIELD_TEXT, FIELD_BYTES, FIELD_LIST } FieldKind;

typedef struct {
	FieldKind kind;
	size_t offset;
} Field;

enum { MAX_FIELDS = 18, MAX_NUMBER_SIZE = 10 };

/* clang-format off */
#define NUMBER(member) {FIELD_NUMBER, offsetof(WireMessage, member)}
#define TEXT(member) {FIELD_TEXT, offsetof(WireMessage, member)}
#define BYTES(member) {FIELD_BYTES, offsetof(WireMessage, member)}
#define LIST(member) {FIELD_LIST, offsetof(WireMessage, member)}
#define SAMPLE_FIELDS \
	{TEXT(sample.event), NUMBER(sample.period), NUMBER(sample.call_chains), NUMBER(sample.kernel)}
/* clang-format on */

static const Field layouts[WIRE_TYPE_END][MAX_FIELDS] = {
	[WIRE_HELLO] = {NUMBER(value)},
	[WIRE_FAILURE] = {NUMBER(failure.transient), TEXT(failure.text)},
	[WIRE_NOTICE] = {NUMBER(notice.kind), TEXT(notice.path)},
	[WIRE_DONE] = {NUMBER(value)},
	[WIRE_ENVIRONMENT] = {TEXT(environment.node), TEXT(environment.architecture),
			      TEXT(environment.kernel), TEXT(environment.governor),
			      NUMBER(environment.frequency_khz),
			      NUMBER(environment.frequency_cap_khz),
			      NUMBER(environment.temperature_millikelvin),
			      NUMBER(environment.heat_events), NUMBER(environment.load_thousandths),
			      NUMBER(environment.processors), NUMBER(environment.boost),
			      TEXT(environment.isolated), NUMBER(environment.is_tickless),
			      NUMBER(environment.firmware_flags)},
	[WIRE_EVENT] = SAMPLE_FIELDS,
	[WIRE_ENDED] = {NUMBER(ended.exit_status), NUMBER(ended.signal), NUMBER(ended.cut_short),
			NUMBER(ended.nanoseconds), TEXT(ended.output), NUMBER(ended.usage.user),
			NUMBER(ended.usage.kernel), NUMBER(ended.usage.page_faults),
			NUMBER(ended.usage.context_switches), NUMBER(ended.usage.peak_memory),
			NUMBER(ended.usage.seen), NUMBER(ended.usage.queued),
			NUMBER(ended.usage.longest), NUMBER(ended.usage.blocked),
			NUMBER(ended.usage.processors), NUMBER(ended.usage.busy),
			NUMBER(ended.usage.steal)},
	[WIRE_OBJECT] = {TEXT(object.path), TEXT(object.build_id)},
	[WIRE_FUNCTION] = {NUMBER(function.object), TEXT(function.name), NUMBER(function.start)},
	[WIRE_FRAME] = {NUMBER(frame.caller), NUMBER(frame.function), NUMBER(frame.offset),
			NUMBER(frame.samples)},
	[WIRE_TOTALS] = {NUMBER(totals.samples), NUMBER(totals.lost), NUMBER(totals.throttled),
			 NUMBER(totals.instructions), NUMBER(totals.cycles)},
	[WIRE_SYMBOL] = {TEXT(symbol.name), NUMBER(symbol.address), NUMBER(symbol.size)},
	[WIRE_DATA] = {BYTES(data)},
	[WIRE_SETUP] = {NUMBER(setup.use), TEXT(setup.lock), TEXT(setup.cpus), TEXT(setup.governor),
			NUMBER(setup.cache_limit), NUMBER(setup.pulse_ms),
			NUMBER(setup.patience_ms), NUMBER(setup.queue_ms)},
	[WIRE_OFFER] = {TEXT(offer.key), NUMBER(offer.size)},
	[WIRE_ENTRY] = {TEXT(entry.path), NUMBER(entry.mode), NUMBER(entry.modified),
			TEXT(entry.target)},
	[WIRE_PLACE] = {TEXT(place.source), TEXT(place.name)},
	[WIRE_SAMPLE] = SAMPLE_FIELDS,
	[WIRE_EXECUTE] = {LIST(execute.argv), LIST(execute.env), NUMBER(execute.target),
			  NUMBER(execute.pid), NUMBER(execute.time_limit_ms),
			  NUMBER(execute.recording), NUMBER(execute.sends_output),
			  NUMBER(execute.slowed)},
	[WIRE_FETCH] = {TEXT(path)},
	[WIRE_DELETE] = {TEXT(path)},
	[WIRE_SYMBOLS] = {TEXT(path)},
};

void wire_buffer_clear(WireBuffer *buffer)
{
	free(buffer->data);
	*buffer = (WireBuffer){0};
}

char *wire_buffer_reserve(WireBuffer *buffer, size_t size)
{
	if (buffer->data && buffer->capacity - buffer->end >= size)
		return buffer->data + buffer->end;

	size_t used = buffer->end - buffer->start;
	if (buffer->data)
		memmove(buffer->data, buffer->data + buffer->start, used);
	buffer->start = 0;
	buffer->end = used;
	if (!buffer->data || buffer->capacity - used < size) {
		size_t capacity = 2 * used + size + 256;
		char *data = realloc(buffer->data, capacity);
		if (!data)
			return NULL;
		buffer->data = data;
		buffer->capacity = capacity;
	}
	return buffer->data + used;
}

static size_t size_bound(FieldKind kind, const void *member)
{
	if (kind == FIELD_NUMBER)
		return MAX_NUMBER_SIZE;
	if (kind == FIELD_TEXT) {
		const char *text = *(const char *const *)member;
		return text ? strlen(text) + 1 : 1;
	}
	return MAX_NUMBER_SIZE + ((const WireBytes *)member)->size;
}

static char *put_number(char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (char)(number | 0x80);
	*at++ = (char)number;
	return at;
}

static char *put_field(char *at, FieldKind kind, const void *member)
{
	if (kind == FIELD_NUMBER)
		return put_number(at, *(const uint64_t *)member);
	if (kind == FIELD_TEXT) {
		const char *text = *(const char *const *)member;
		return stpcpy(at, text ? text : "") + 1;
	}
	const WireBytes *bytes = member;
	at = put_number(at, bytes->size);
	return bytes->size ? mempcpy(at, bytes->data, bytes->size) : at;
}

bool wire_encode(WireBuffer *buffer, const WireMessage *message)
{
	const char *members = (const char *)message;
	size_t bound = WIRE_HEADER_SIZE;
	for (const Field *field = layouts[message->type]; field->kind; field++)
		bound += size_bound(field->kind, members + field->offset);
	char *frame = wire_buffer_reserve(buffer, bound);
	if (!frame)
		return false;

	char *at = frame + WIRE_HEADER_SIZE;
	for (const Field *field = layouts[message->type]; field->kind; field++)
		at = put_field(at, field->kind, members + field->offset);
	size_t size = at - frame - WIRE_HEADER_SIZE;
	if (size > WIRE_BODY_LIMIT)
		return false;
	frame[0] = (char)message->type;
	for (int i = 0; i < 4; i++)
		frame[1 + i] = (char)(size >> 8 * i);
	buffer->end += WIRE_HEADER_SIZE + size;
	return true;
}

static WireBytes take(WireBytes *rest, size_t size)
{
	WireBytes taken = {rest->data, size};
	rest->data += size;
	rest->size -= size;
	return taken;
}

static bool take_number(WireBytes *rest, uint64_t *number)
{
	*number = 0;
	for (unsigned shift = 0; shift < 64 && rest->size > 0; shift += 7) {
		uint8_t byte = *take(rest, 1).data;
		*number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return shift < 63 || byte <= 1;
	}
	return false;
}

static bool take_field(WireBytes *rest, FieldKind kind, void *member)
{
	if (kind == FIELD_NUMBER)
		return take_number(rest, member);
	if (kind == FIELD_TEXT) {
		size_t length = strnlen(rest->data, rest->size);
		if (length == rest->size)
			return false;
		*(const char **)member = take(rest, length + 1).data;
		return true;
	}
	uint64_t size;
	if (!take_number(rest, &size) || size > rest->size)
		return false;
	WireBytes *bytes = member;
	*bytes = take(rest, size);
	return kind != FIELD_LIST || size == 0 || bytes->data[size - 1] == '\0';
}

WireStatus wire_decode(WireBuffer *buffer, WireMessage *message)
{
	size_t available = buffer->end - buffer->start;
	if (available < WIRE_HEADER_SIZE)
		return WIRE_INCOMPLETE;
	const uint8_t *header = (const uint8_t *)buffer->data + buffer->start;
	uint32_t size = 0;
	for (int i = 0; i < 4; i++)
		size |= (uint32_t)header[1 + i] << 8 * i;
	if (header[0] < WIRE_HELLO || header[0] >= WIRE_TYPE_END || size > WIRE_BODY_LIMIT)
		return WIRE_MALFORMED;
	if (available - WIRE_HEADER_SIZE < size)
		return WIRE_INCOMPLETE;

	*message = (WireMessage){.type = header[0]};
	WireBytes rest = {(const char *)header + WIRE_HEADER_SIZE, size};
	for (const Field *field = layouts[message->type]; field->kind; field++)
		if (!take_field(&rest, field->kind, (char *)message + field->offset))
			return WIRE_MALFORMED;
	if (rest.size > 0)
		return WIRE_MALFORMED;
	buffer->start += WIRE_HEADER_SIZE + size;
	return WIRE_DECODED;
}

char **wire_list_split(WireBytes list)
{
	size_t count = 0;
	for (size_t i = 0; i < list.size; i++)
		count += list.data[i] == '\0';
	char **texts = calloc(count + 1, sizeof *texts);
	for (size_t i = 0; texts && i < count; i++)
		texts[i] = (char *)take(&list, strlen(list.data) + 1).data;
	return texts;
}
