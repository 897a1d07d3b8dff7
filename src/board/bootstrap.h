/* Gets an agent running on a board that may have nothing but a shell. */
#pragma once

#include "board/link.h"
#include "board/spec.h"

/* Starts the local agent, or the command that leads to a board's shell. */
Link *bootstrap_connect(const BoardSpec *spec, bool attached, GError **error);

/* Uploads the agent if it is missing, starts it in the shell's place and awaits its greeting. */
bool bootstrap_start_agent(Link *link, const BoardSpec *spec, GError **error);

/* Starts the local agent within the board's confinement. Its work folder is in memory. */
Link *bootstrap_connect_confined(const BoardSpec *spec, GError **error);
