/*
 * perf copies one processor's records after another's, in rounds, so a sample can precede the
 * mapping that explains it. This holds records for two rounds, which is as late as any can be.
 */
#pragma once

#include "profile/perf/cursor.h"

typedef void PerfDeliver(void *context, Cursor record);

typedef struct PerfOrder PerfOrder;

PerfOrder *perf_order_new(bool big_endian, PerfDeliver *deliver, void *context);
void perf_order_free(PerfOrder *order);

/* Copies the record. Samples may pass each other, but never a record that is not one. */
void perf_order_add(PerfOrder *order, Cursor record, uint64_t time, bool is_sample);

void perf_order_end_round(PerfOrder *order);
void perf_order_flush(PerfOrder *order);
