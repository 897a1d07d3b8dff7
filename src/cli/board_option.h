/* --board, --job and --site, for the commands that work on one board. */
#pragma once

#include "job/job.h"

typedef struct {
	char *name, *job_path, *site_path; /* filled in by the options */
	Job *job;                          /* owns the board that was found */
} BoardOption;

void board_option_clear(BoardOption *option);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoardOption, board_option_clear)

/* For an array of GOptionEntry. */
/* clang-format off */
#define BOARD_OPTION_ENTRIES(option) \
	{"board", 'b', 0, G_OPTION_ARG_STRING, &(option).name, \
	 "Work on this board of the site (default: this machine)", "NAME"}, \
	{"job", 0, 0, G_OPTION_ARG_FILENAME, &(option).job_path, \
	 "Look for the board in this job file", "FILE"}, \
	{"site", 0, 0, G_OPTION_ARG_FILENAME, &(option).site_path, \
	 "Look for the board in this site file", "FILE"}
/* clang-format on */

/* The board that the options name, which lives as long as they do. */
const BoardSpec *board_option_find(BoardOption *option, const char *state, GError **error);
