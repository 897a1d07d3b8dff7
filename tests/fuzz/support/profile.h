/* What the targets for the formats of profiles share. */
#pragma once

#include "fuzz/fuzz.h"
#include "profile/read/formats.h"

/* Both read an input, use the profile as commands do, and abort if its figures do not add up. */
void fuzz_profile_bytes(const uint8_t *data, size_t size);

/* This one holds to one format, which the fuzzer would otherwise drift away from. */
void fuzz_profile_text(TextReader *reader, const uint8_t *data, size_t size);
