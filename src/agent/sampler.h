/* Turns the kernel's records into counts, over any number of commands. */
#pragma once

#include "wire/message.h"

#include <poll.h>

typedef struct Sampler Sampler;

/* Answers SAMPLE. */
Sampler *sampler_new(const WireSample *wish);

/* Accepts NULL. */
void sampler_free(Sampler *sampler);

/* Starts on the request's target. `child` is its command, which has yet to exec. */
void sampler_attach(Sampler *sampler, const WireExecute *request, int child);

/* Descriptors that are readable when sampler_drain() is due. Call it now and then anyway. */
size_t sampler_ring_count(const Sampler *sampler);
void sampler_watch_rings(const Sampler *sampler, struct pollfd *fds);
void sampler_drain(Sampler *sampler);

/* Gives the nanoseconds from the first record to the last: from an exec to an exit. */
uint64_t sampler_detach(Sampler *sampler);

/* Answers REPORT. Only once for a sampler. */
void sampler_report(Sampler *sampler);
