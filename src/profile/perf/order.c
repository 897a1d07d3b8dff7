#include "profile/perf/order.h"

/* Old versions of perf, and simpleperf, mark no rounds. */
enum { ROUND_SIZE_LIMIT = 16 << 20 };

typedef struct {
	uint64_t time;
	uint32_t offset;
	uint32_t size; /* 0 once delivered */
} Entry;

typedef struct {
	uint8_t *bytes;
	Entry *entries;
	size_t used, count, byte_capacity, entry_capacity;
	uint64_t latest;       /* of this round and all before it */
	uint64_t first_change; /* the earliest time of a record that is no sample */
	bool sorted;
} Round;

struct PerfOrder {
	Round previous, current;
	bool big_endian;
	PerfDeliver *deliver;
	void *context;
};

PerfOrder *perf_order_new(bool big_endian, PerfDeliver *deliver, void *context)
{
	Round empty = {.first_change = UINT64_MAX};
	PerfOrder order = {empty, empty, big_endian, deliver, context};

	return g_memdup2(&order, sizeof order);
}

void perf_order_free(PerfOrder *order)
{
	g_free(order->previous.bytes);
	g_free(order->previous.entries);
	g_free(order->current.bytes);
	g_free(order->current.entries);
	g_free(order);
}

void perf_order_add(PerfOrder *order, Cursor record, uint64_t time, bool is_sample)
{
	Round *round = &order->current;

	if (round->used + record.left > round->byte_capacity) {
		round->byte_capacity = 2 * (round->used + record.left);
		round->bytes = g_realloc(round->bytes, round->byte_capacity);
	}
	if (round->count == round->entry_capacity) {
		round->entry_capacity = 2 * round->count + 64;
		round->entries = g_renew(Entry, round->entries, round->entry_capacity);
	}
	memcpy(round->bytes + round->used, record.next, record.left);
	round->entries[round->count++] = (Entry){time, round->used, record.left};
	round->used += record.left;
	round->latest = MAX(round->latest, time);
	if (!is_sample)
		round->first_change = MIN(round->first_change, time);
	if (round->used > ROUND_SIZE_LIMIT)
		perf_order_end_round(order);
}

static void deliver(const PerfOrder *order, const Round *round, Entry *entry)
{
	if (entry->size > 0)
		order->deliver(order->context, (Cursor){round->bytes + entry->offset, entry->size,
							order->big_endian, false});
	entry->size = 0;
}

static int compare_entries(const void *first, const void *second)
{
	const Entry *a = first, *b = second;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort(Round *round)
{
	if (!round->sorted && round->count > 0)
		qsort(round->entries, round->count, sizeof(Entry), compare_entries);
	round->sorted = true;
}

/* Delivers the previous round, and those records of the current one that belong amid it. */
static void deliver_in_order(PerfOrder *order)
{
	Round *previous = &order->previous, *current = &order->current;
	size_t next = 0;

	sort(previous);
	sort(current);
	for (size_t i = 0; i < previous->count; i++) {
		Entry *entry = &previous->entries[i];

		while (next < current->count && current->entries[next].time < entry->time)
			deliver(order, current, &current->entries[next++]);
		deliver(order, previous, entry);
	}
}

void perf_order_end_round(PerfOrder *order)
{
	Round *previous = &order->previous;

	/* Most rounds hold only samples, and sorting those would cost more than counting them. */
	if (MIN(previous->first_change, order->current.first_change) <= previous->latest)
		deliver_in_order(order);
	else
		for (size_t i = 0; i < previous->count; i++)
			deliver(order, previous, &previous->entries[i]);

	Round emptied = {.bytes = previous->bytes,
			 .entries = previous->entries,
			 .byte_capacity = previous->byte_capacity,
			 .entry_capacity = previous->entry_capacity,
			 .latest = order->current.latest,
			 .first_change = UINT64_MAX};
	order->previous = order->current;
	order->current = emptied;
}

void perf_order_flush(PerfOrder *order)
{
	perf_order_end_round(order);
	perf_order_end_round(order);
}
