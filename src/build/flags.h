/* What an experiment adds to a build. With all members NULL, a build is plain. */
#pragma once

#include "build/slot.h"

/* Scripts split the flags at spaces, and read no quotes in them. */
typedef struct {
	const char *cflags, *ldflags; /* $BISECT_CFLAGS and $BISECT_LDFLAGS */
	const char *linker_script;    /* its text; $BISECT_LDFLAGS then names it */
} BuildFlags;

static inline bool build_flags_are_plain(const BuildFlags *flags)
{
	return !flags->cflags && !flags->ldflags && !flags->linker_script;
}

/* What stands for a recipe with these flags: the recipe itself if they are plain. */
char *build_flags_recipe(const BuildFlags *flags, const char *recipe);

/* Puts the linker script where commands will find it. */
bool build_flags_prepare(const BuildFlags *flags, const BuildSlot *slot, GError **error);

/* The value of $BISECT_LDFLAGS. */
char *build_flags_for_linker(const BuildFlags *flags, const BuildSlot *slot);
