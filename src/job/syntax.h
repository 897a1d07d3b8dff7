/* JSON as people write and save it. */
#pragma once

#include "sys/json.h"

/*
 * Parses a file of at most 4 MiB, in any encoding that text_decode() knows, and gives its text as
 * UTF-8. An error has the form "PATH:LINE:COLUMN: cause".
 */
json_t *syntax_parse_file(const char *path, char **text, GError **error);
