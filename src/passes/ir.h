/* A function as a compiler prints it, compared without regard to names and numbering. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { IR_GIMPLE, IR_RTL, IR_LLVM, IR_MACHINE, IR_ASSEMBLY, IR_SOURCE } IrKind;

/* Without comments, debug information, metadata and blank lines. The rest takes such text. */
char *ir_clean(IrKind kind, const char *text);

/* Whether one becomes the other when its values, registers and labels are renamed one for one. */
bool ir_equal(IrKind kind, const char *before, const char *after);

/* A unified diff, without the lines that differ only in names. */
char *ir_diff(IrKind kind, const char *before, const char *after);

/* Lines that are not common to two texts, counted from 0. */
typedef struct {
	unsigned start[2], count[2];
} IrHunk;

GArray *ir_hunks(const char *before, const char *after);
