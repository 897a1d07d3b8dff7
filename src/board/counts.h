/* Builds a profile from an agent's answer to REPORT, which is not trusted. */
#pragma once

#include "profile/profile.h"
#include "wire/message.h"

typedef struct {
	Profile *profile;
	GPtrArray *objects, *functions, *stacks; /* in the order of their numbers */
	Profile *kernel; /* if set, the samples in the kernel go there; it has one event too */
} Counts;

/* The samples go to the profile's first event, which must have its period. */
Counts counts_start(Profile *profile);
void counts_clear(Counts *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counts, counts_clear)

/* False if the message does not fit those before it. */
bool counts_add(Counts *counts, const WireMessage *message);
