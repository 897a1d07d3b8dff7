/*
 * The costs of a callgrind file, by context: a function as the file spells it, which may be with
 * its depth of recursion and its callers, as in "fib'2'main". They become a profile only at the
 * end, since a function's name depends on whether it has a namesake.
 */
#pragma once

#include "profile/profile.h"

typedef struct {
	const char *object, *file, *name; /* interned by the reader: equal ones are one pointer */
	bool names_callers;               /* else an apostrophe may be part of the name */
} ContextKey;

typedef struct Context Context;
typedef struct Contexts Contexts;

Contexts *contexts_new(void);
void contexts_free(Contexts *contexts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contexts, contexts_free)

/* Finds or adds one, with room for the costs of `events` events. NULL if there are too many. */
Context *contexts_get(Contexts *contexts, ContextKey key, unsigned events, GError **error);

/* `event` is an index into the profile's events. */
void context_add_self(Context *context, unsigned event, uint64_t cost);
void context_add_call(Context *context, unsigned event, uint64_t cost);

/* Whether a call is plain recursion, whose cost the caller's own lines already hold. */
bool context_is_own_callee(const Context *context, ContextKey callee);

bool contexts_fill_profile(const Contexts *contexts, Profile *profile, GError **error);
