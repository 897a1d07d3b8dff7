/* Why a function got slower: its instructions before and after, with the samples on them. */
#pragma once

#include "sys/json.h"

#include <stdint.h>

typedef struct {
	uint64_t offset; /* in the object's file */
	double samples;
} OffsetSamples;

typedef struct {
	const char *folder; /* the payload's files */
	/* In any order; repeated offsets add up, and those of other functions are ignored. */
	const OffsetSamples *samples;
	size_t sample_count;
} AnnotationSide;

/*
 * Compares a function, by canonical name, in two payloads. `object` is as for code_map_find().
 * Runs the target's objdump or llvm-objdump, or $BISECT_OBJDUMP. The result is:
 *
 *   {"version": 1, "function": "adler", "object": "intmix", "architecture": "aarch64",
 *    "note": null,      or a sentence on what is missing, such as a disassembler
 *    "before": SIDE, "after": SIDE,      null where the payload lacks the function
 *    "added": 3, "removed": 1, "changed": 2,      rows of each kind, shown or not
 *    "rows": [ROW, ...]}
 *
 *   SIDE: {"address": "0x401130", "alignment": 16, "size": 212, "instructions": 53,
 *          "samples": 644.0}
 *   ROW:  {"kind": "same" | "changed" | "removed" | "added", "before": LINE, "after": LINE}
 *         with null for the side that lacks it, or
 *         {"kind": "skipped", "count": 120, "before_samples": 2.0, "after_samples": 0.0}
 *   LINE: {"address": "0x401134", "text": "b.ne .L2", "samples": 31.0,
 *          "label": ".L1",      if it is a branch target or starts a clone
 *          "file": "intmix.c", "line": 12,      with debug information
 *          "source": "a += *p++;",      if that file is here and no newer than the program
 *          "inlined": [{"function": "step", "file": "intmix.c", "line": 40}, ...]}
 *         where "inlined" lists the inlined functions, innermost first, and where each was called
 *
 * A "changed" row pairs two instructions that differ in their operands alone. At most `row_limit`
 * instruction rows are kept: the hottest, then the differences, each with its neighbours. Fails
 * only if a folder cannot be read or on an interrupt; all else is a note.
 */
json_t *annotate_function(const char *object, const char *function, const AnnotationSide *before,
			  const AnnotationSide *after, unsigned row_limit, GError **error);
