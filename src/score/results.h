/* Result files of Google Benchmark, hyperfine, `go test -bench` and lit. */
#pragma once

#include "score/scores.h"

/* Finds the format from the content, and adds each entry. A file without any is an error. */
bool results_read(const char *bytes, size_t size, Scores *scores, GError **error);
