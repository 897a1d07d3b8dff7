/* The agent programs that came with this one. */
#pragma once

#include "sys/error.h"

/*
 * The path of the agent for an architecture as `uname -m` spells it; NULL means this machine's.
 * Agents are in $BISECT_AGENTS, else beside this program, else where they are installed.
 */
char *agents_find(const char *architecture, GError **error);
