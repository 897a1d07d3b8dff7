/*
 * perf copies one processor's records after another's, in rounds, so a sample can precede the
 * mapping that explains it. This holds records for two rounds, which is as late as any can be.
 */
#pragma once

#include "profile/read/perf/cursor.h"

typedef struct {
	/* Takes any number of whole records. */
	void (*deliver)(void *context, Cursor records);
	/* 0 for a record without a time, which stays behind those that came before it. */
	uint64_t (*time_of)(void *context, Cursor record);
	void *context;
} PerfReceiver;

typedef struct PerfOrder PerfOrder;

PerfOrder *perf_order_new(bool big_endian, PerfReceiver receiver);
void perf_order_free(PerfOrder *order);

/* Both copy their records. Samples may pass each other, but never a change. */
void perf_order_add_samples(PerfOrder *order, Cursor records, uint64_t latest_time);
void perf_order_add_change(PerfOrder *order, Cursor record);

void perf_order_end_round(PerfOrder *order);
void perf_order_flush(PerfOrder *order);
