/* Finds the paths that shell text names as $BISECT_JOB_DIR/PATH, without running it. */
#pragma once

#include <glib.h>

/*
 * Adds each PATH as a glob pattern: to `written` if it follows ">", "-o", "tee" or "touch", else to
 * `read`. $BISECT_BENCHMARK becomes `benchmark` (which may be NULL) and other variables "*". Inside
 * quotes a path's end cannot be told, so a pattern may run on into the words that follow it.
 */
void mentions_find(const char *text, const char *benchmark, GPtrArray *read, GPtrArray *written);
