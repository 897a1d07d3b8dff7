/* Compression and archives around a profile. */
#pragma once

#include "profile/read/input.h"

/*
 * If the input is gzip, zstd, xz, bzip2, lz4, zip, tar or UTF-16, gives what is inside (of an
 * archive, its first file) and takes the input over. Otherwise NULL.
 */
Input *unpack_layer(Input *input);
