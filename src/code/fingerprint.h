/* What the map records of one function. */
#pragma once

#include "code/decode.h"
#include "code/map.h"

/* Maps the canonical name of each function but stubs to a GPtrArray of its parts, by address. */
GHashTable *fingerprint_group_parts(const Image *image);

Parts parts_from_array(const GPtrArray *array);

/* The part that is entered: not a cold one, and with the fewest suffixes. */
const ElfFunction *parts_main(Parts parts);

/* The function's names are copied into `strings`; its array of callees is the caller's to free. */
CodeFunction fingerprint_function(const Image *image, Parts parts, GStringChunk *strings);
