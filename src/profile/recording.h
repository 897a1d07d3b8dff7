/* What the reader and the writer of recordings share. */
#pragma once

#define RECORDING_MAGIC "bisect-recording\t"

/* Raised only when older readers would misread a file: they skip lines and fields that are new. */
enum { RECORDING_VERSION = 1 };

/* By ProfileSampleQuality. */
static const char *const recording_quality_names[] = {"exact", "estimated", "unknown"};
