/*
 * What the parts of the perf.data reader share. The format is described in Linux's
 * tools/perf/Documentation/perf.data-file-format.txt, and the kernel's records in
 * perf_event_open(2).
 */
#pragma once

#include "profile/read/formats.h"
#include "profile/read/perf/header.h"
#include "profile/read/perf/order.h"
#include "profile/read/perf/spaces.h"
#include "profile/read/perf/sums.h"

#include <linux/perf_event.h>

enum { PERF_ID_LIMIT = 1 << 20 };

/* Where a sample has its fields, counted from the record's start; 0 for one that it lacks. */
typedef struct {
	unsigned id, address, pid, time, period;
	unsigned end; /* of the fields of a fixed size */
} PerfLayout;

typedef struct {
	ProfileEvent *event;
	unsigned index; /* among the reader's events, and the profile's */
	char *name;
	uint64_t sample_type, read_format;
	PerfLayout layout;
	bool has_chains;                        /* and they are wanted */
	uint64_t period;                        /* of a sample that states none */
	uint64_t least_period, greatest_period; /* so far */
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
	bool big_endian, with_chains;
	GError *error; /* the first; reading stops soon after it is set */

	GPtrArray *events;    /* of PerfEvent */
	GHashTable *counters; /* a set of PerfCounter */
	PerfOrder *order;
	PerfSums sums;
	const PerfCounter *last_counter; /* samples come in runs from one */
	PerfSpaces spaces;
	struct PerfStep *steps; /* a cache for samples.c */
	uint64_t lost_records, lost_samples, strays;
	bool has_trace, has_user_stacks, from_simpleperf;

	GHashTable *build_ids; /* by path */
	GHashTable *absolute;  /* a set of the ProfileObjects whose offsets are addresses */
} PerfReader;

/* events.c */

/* Sets the reader's error unless it is set. */
void perf_fail(PerfReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds the event that a perf_event_attr of any size describes. */
void perf_add_event(PerfReader *reader, Cursor attribute, Cursor ids);
void perf_add_counter(PerfReader *reader, PerfEvent *event, uint64_t id);
void perf_event_free(void *event);
void perf_rename_event(PerfEvent *event, const char *name);
PerfCounter *perf_find_counter(const PerfReader *reader, uint64_t id);

/* NULL if the file declares no such event. */
PerfEvent *perf_find_event(PerfReader *reader, uint64_t id);

/* Takes a whole sample. NULL also if it is too short for its event. */
static inline PerfEvent *perf_sample_event(PerfReader *reader, const uint8_t *record, size_t size)
{
	PerfEvent *event = reader->events->len > 0 ? reader->events->pdata[0] : NULL;

	if (reader->events->len > 1 && event->layout.id &&
	    event->layout.id + sizeof(uint64_t) <= size)
		event = perf_find_event(
			reader, perf_word_at(record + event->layout.id, reader->big_endian));
	return event && event->layout.end <= size ? event : NULL;
}

static inline uint64_t perf_sample_time(PerfReader *reader, const uint8_t *record, size_t size)
{
	const PerfEvent *event = perf_sample_event(reader, record, size);

	return event && event->layout.time
		       ? perf_word_at(record + event->layout.time, reader->big_endian)
		       : 0;
}

/* For the PerfReceiver, whose context is the reader. */
uint64_t perf_record_time(void *context, Cursor record);

/* records.c */

/* Takes any whole record but a sample, in the file's order. */
void perf_read_record(PerfReader *reader, Cursor record);

/* For the PerfReceiver, whose context is the reader. */
void perf_apply_records(void *context, Cursor records);

/* samples.c: each passes over the whole samples that `records` starts with. */

void perf_queue_samples(PerfReader *reader, Cursor *records);
void perf_count_samples(PerfReader *reader, Cursor *records);

/* features.c */

bool perf_feature_is_used(uint64_t feature);
void perf_read_feature(PerfReader *reader, uint64_t feature, Cursor content);
void perf_read_build_id(PerfReader *reader, PerfHeader header, Cursor body);
char *perf_build_id_text(Cursor bytes);

/* simpleperf.c: each names the profile's locations from symbols that the file carries. */

void simpleperf_read_files(PerfReader *reader, Cursor content);
void simpleperf_read_protobuf_files(PerfReader *reader, Cursor content);
