/* Instructions as text, from the disassembler that the target's engineers know. */
#pragma once

#include "code/program.h"
#include "sys/error.h"

typedef struct {
	uint64_t address;
	char *text; /* single-spaced, without the disassembler's comment */
} AssemblyLine;

/* The AssemblyLines from `start` up to `end`, in order of address. The array owns the texts. */
GArray *objdump_disassemble(const Program *program, uint64_t start, uint64_t end, GError **error);
