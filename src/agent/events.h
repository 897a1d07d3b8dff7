/* perf_event_open, from Linux 3.10 on: choosing an event, and one ring of records per processor. */
#pragma once

#include "wire/message.h"
#include "wire/names.h"

#include <linux/perf_event.h>

typedef struct {
	char name[24];
	struct perf_event_attr attributes;
	bool has_kernel_clock; /* see WIRE_KERNEL_APART */
	struct perf_event_attr kernel_clock;
} EventChoice;

/* Fails, naming the setting to change, if nothing can be sampled. */
void events_choose(const WireSample *wish, EventChoice *choice);

typedef struct {
	int fd, cpu;
	struct perf_event_mmap_page *page;
	size_t size; /* of the data that follows that page */
} Ring;

typedef struct {
	Ring *rings;
	size_t ring_count, ring_capacity;
	int *others; /* events that write to another's ring */
	size_t other_count, other_capacity;
	int instructions, cycles; /* counters, or -1 */
	int tick;                 /* keeps the timer tick going, or -1 */
} Events;

/* `pid` is a child that has yet to exec, a running process, or unused for the whole system. */
void events_open(Events *events, const EventChoice *choice, uint64_t target, int pid);

/* Stops sampling; the rings can still be read. */
void events_disable(const Events *events);

/* What a counter reached; 0 if there is none or it did not run all the time. */
uint64_t events_read_counter(int fd);

void events_close(Events *events);

/* Moves a ring's records to the end of `records`. False if it was full, so some may be lost. */
bool ring_drain(const Ring *ring, WireBuffer *records);
