/* The commands that lead to a shell on a board. */
#pragma once

#include "board/spec.h"
#include "sys/error.h"

/* Seconds of silence after which the board is down. */
double transport_timeout(const BoardSpec *spec);

/* Runs `sh` on a board that is not the local one, reading commands from standard input. */
char **transport_shell_command(const BoardSpec *spec);

/* Fails if Slurm says that it has no node for the board now, not even a busy one. */
bool transport_check_nodes(const BoardSpec *spec, GError **error);

/* Adds the remedy to a failure to reach the shell, and marks what retrying will not cure. */
void transport_diagnose(const BoardSpec *spec, GError *error);
