/* A comparison of two sets of runs, as `bisect diff` shows it. */
#pragma once

#include "profile/diff.h"
#include "render/document.h"
#include "sys/json.h"

/* Only hot functions, unless `all`. */
void diff_write(Document *document, const Diff *diff, bool all);
json_t *diff_to_json(const Diff *diff, bool all);

/* A sentence on what the comparison rests on. */
const char *diff_describe_pairing(bool paired);
