#include "profile/read/perf/order.h"

#include "profile/read/perf/header.h"

/* Old versions of perf, and simpleperf, mark no rounds. */
enum { ROUND_SIZE_LIMIT = 16 << 20 };

typedef struct {
	uint64_t time;
	uint32_t offset, size;
} Entry;

typedef struct {
	GByteArray *records;
	GArray *entries;         /* by time; empty unless the round had to be sorted */
	unsigned delivered;      /* of those */
	uint64_t before, latest; /* the latest time in all earlier rounds, and in this one too */
	uint64_t first_change;
	bool has_change;
} Round;

struct PerfOrder {
	Round previous, current;
	bool big_endian;
	PerfReceiver receiver;
};

static Round round_new(void)
{
	return (Round){g_byte_array_new(), g_array_new(FALSE, FALSE, sizeof(Entry))};
}

PerfOrder *perf_order_new(bool big_endian, PerfReceiver receiver)
{
	PerfOrder order = {round_new(), round_new(), big_endian, receiver};
	return g_memdup2(&order, sizeof order);
}

void perf_order_free(PerfOrder *order)
{
	g_byte_array_unref(order->previous.records);
	g_array_unref(order->previous.entries);
	g_byte_array_unref(order->current.records);
	g_array_unref(order->current.entries);
	g_free(order);
}

static void append(PerfOrder *order, Cursor records, uint64_t time)
{
	Round *round = &order->current;

	g_byte_array_append(round->records, records.next, records.left);
	round->latest = MAX(round->latest, time);
	if (round->records->len > ROUND_SIZE_LIMIT)
		perf_order_end_round(order);
}

void perf_order_add_samples(PerfOrder *order, Cursor records, uint64_t latest_time)
{
	append(order, records, latest_time);
}

void perf_order_add_change(PerfOrder *order, Cursor record)
{
	Round *round = &order->current;
	uint64_t time = order->receiver.time_of(order->receiver.context, record);

	round->first_change = round->has_change ? MIN(round->first_change, time) : time;
	round->has_change = true;
	append(order, record, time);
}

static Cursor part_of(const PerfOrder *order, const Round *round, size_t offset, size_t size)
{
	return (Cursor){round->records->data + offset, size, order->big_endian, false};
}

static int compare_entries(const void *first, const void *second)
{
	const Entry *a = first, *b = second;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort(const PerfOrder *order, Round *round)
{
	uint64_t latest = round->before;

	if (round->entries->len > 0)
		return;
	for (Entry entry = {0}; entry.offset < round->records->len; entry.offset += entry.size) {
		entry.size =
			perf_header_at(round->records->data + entry.offset, order->big_endian).size;

		uint64_t time = order->receiver.time_of(
			order->receiver.context, part_of(order, round, entry.offset, entry.size));
		entry.time = time ? time : latest;
		latest = MAX(latest, time);
		g_array_append_val(round->entries, entry);
	}
	g_array_sort(round->entries, compare_entries);
}

static const Entry *next_entry(const Round *round)
{
	if (round->delivered == round->entries->len)
		return NULL;
	return &g_array_index(round->entries, Entry, round->delivered);
}

/* Delivers the previous round, and those records of the current one that belong amid it. */
static void deliver_in_order(PerfOrder *order)
{
	sort(order, &order->previous);
	sort(order, &order->current);
	for (const Entry *old; (old = next_entry(&order->previous));) {
		const Entry *new = next_entry(&order->current);
		Round *round = new &&new->time < old->time ? &order->current : &order->previous;
		const Entry *entry = next_entry(round);

		round->delivered++;
		order->receiver.deliver(order->receiver.context,
					part_of(order, round, entry->offset, entry->size));
	}
}

void perf_order_end_round(PerfOrder *order)
{
	Round *previous = &order->previous, *current = &order->current;

	/* Most rounds hold only samples, and sorting those would cost more than counting them. */
	if (previous->has_change || previous->delivered > 0 ||
	    (current->has_change && current->first_change <= previous->latest))
		deliver_in_order(order);
	else if (previous->records->len > 0)
		order->receiver.deliver(order->receiver.context,
					part_of(order, previous, 0, previous->records->len));

	Round emptied = {.records = g_byte_array_set_size(previous->records, 0),
			 .entries = g_array_set_size(previous->entries, 0),
			 .before = current->latest,
			 .latest = current->latest};
	*previous = *current;
	*current = emptied;
}

void perf_order_flush(PerfOrder *order)
{
	perf_order_end_round(order);
	perf_order_end_round(order);
}
