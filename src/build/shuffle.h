/* Flags that put the same code in other places. docs/causes.md explains them. */
#pragma once

#include "build/flags.h"
#include "sys/arena.h"

/* In the order in which they are tried: both means, then each alone. */
typedef enum { SHUFFLE_ALL, SHUFFLE_BY_COMPILER, SHUFFLE_BY_LINKER, SHUFFLE_METHODS } ShuffleMethod;

/* The same arguments give the same flags. `architecture` is spelled as in a code map. */
BuildFlags shuffle_flags(ShuffleMethod method, unsigned layout, const char *architecture,
			 Arena *arena);
