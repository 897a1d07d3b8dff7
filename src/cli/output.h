/* A file that the user names for a command to write. "-" is standard output. */
#pragma once

#include "cli/cli.h"
#include "sys/error.h"

#include <stdio.h>

typedef bool OutputWriter(FILE *out, void *data, GError **error);

/*
 * What fails halfway never takes the place of an earlier file. A device, a pipe or a link is
 * written to where it is.
 */
bool output_write(const char *path, OutputWriter *write, void *data, GError **error);
bool output_write_text(const char *path, const char *text, GError **error);

/* Whether the path is "-" or another name for standard output. */
bool output_is_standard(const char *path);

/* Fails if the file, which may be NULL, would get mixed with the document of --json. */
bool output_leaves_json_alone(const Cli *cli, const char *path, GError **error);

/* For before long work: fails if the file could not be written now. */
bool output_check(const char *path, GError **error);
