/*
 * What the parts of the perf.data reader share. The format is described in Linux's
 * tools/perf/Documentation/perf.data-file-format.txt, and the kernel's records in
 * perf_event_open(2).
 */
#pragma once

#include "profile/formats.h"
#include "profile/perf/order.h"
#include "profile/perf/spaces.h"

#include <linux/perf_event.h>

enum { PERF_RECORD_HEADER_SIZE = 8, PERF_ID_LIMIT = 1 << 20 };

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

typedef struct {
	ProfileEvent *event;
	char *name;
	uint64_t sample_type, read_format;
	uint64_t period;    /* of a sample that states none */
	bool sample_id_all; /* other records end with some of a sample's fields */
} PerfEvent;

/* An event as it was opened for one processor or thread. */
typedef struct {
	uint64_t id;
	PerfEvent *event;
	uint64_t count; /* when it was last read */
} PerfCounter;

typedef struct {
	Profile *profile;
	bool big_endian;
	GError *error; /* the first; reading stops soon after it is set */

	GPtrArray *events;    /* of PerfEvent */
	GHashTable *counters; /* a set of PerfCounter */
	PerfOrder *order;
	uint64_t latest_time;
	PerfSpaces spaces;
	struct PerfStep *steps; /* a cache for samples.c */
	uint64_t lost_records, lost_samples, strays;
	bool has_trace, has_user_stacks, from_simpleperf;

	GHashTable *build_ids; /* by path */
	GHashTable *absolute;  /* a set of the ProfileObjects whose offsets are addresses */
} PerfReader;

/* Sets the reader's error unless it is set. */
void perf_fail(PerfReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* events.c */

/* Adds the event that a perf_event_attr of any size describes. */
void perf_add_event(PerfReader *reader, Cursor attribute, Cursor ids);
void perf_add_counter(PerfReader *reader, PerfEvent *event, uint64_t id);
void perf_event_free(void *event);
void perf_rename_event(PerfEvent *event, const char *name);
PerfCounter *perf_find_counter(const PerfReader *reader, uint64_t id);

/* These take a record without its header. The event is NULL if the file declares no such one. */
PerfEvent *perf_sample_event(const PerfReader *reader, Cursor body);
uint64_t perf_sample_time(const PerfEvent *event, Cursor body);
uint64_t perf_record_time(const PerfReader *reader, Cursor body);

/* records.c */

/* Takes any whole record, in the file's order. */
void perf_read_record(PerfReader *reader, Cursor record);

/* The PerfDeliver for those that it queues. */
void perf_apply_record(void *reader, Cursor record);

/* samples.c */

void perf_read_sample(PerfReader *reader, PerfHeader header, Cursor body);

/* features.c */

bool perf_feature_is_used(uint64_t feature);
void perf_read_feature(PerfReader *reader, uint64_t feature, Cursor content);
void perf_read_build_id(PerfReader *reader, PerfHeader header, Cursor body);
char *perf_build_id_text(Cursor bytes);

/* simpleperf.c: each names the profile's locations from symbols that the file carries. */

void simpleperf_read_files(PerfReader *reader, Cursor content);
void simpleperf_read_protobuf_files(PerfReader *reader, Cursor content);
