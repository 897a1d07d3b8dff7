/*
 * A function without a frame of its own, such as memcpy, hides its caller from the chain of frame
 * pointers. The link register or the top of the stack still has it.
 */
#pragma once

#include "agent/histogram.h"

#include <linux/perf_event.h>

/* Has each sample end with what it takes, on the architectures that are known. */
void leaf_ask(struct perf_event_attr *attributes);

/* For a kernel that refuses. False if nothing was asked for. */
bool leaf_give_up(struct perf_event_attr *attributes);

/*
 * The return address that the chain may lack, or 0. `words` follow the chain in a sample of
 * `location`; `chained` is the chain's first return address.
 */
uint64_t leaf_return_address(const uint64_t *words, size_t count, Location location,
			     uint64_t chained);

/* Whether that address, found to lie at `caller`, is to be believed. */
bool leaf_is_caller(Location location, Location caller);
