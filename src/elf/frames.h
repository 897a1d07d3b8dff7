/* What .eh_frame says of the stack, as far as it takes to find one caller on x86-64. */
#pragma once

#include "elf/file.h"

/*
 * How many bytes above the stack pointer the return address lies while the instruction at
 * `address` runs. False if the function has a frame pointer by then, or the file does not tell.
 */
bool elf_frames_return_slot(const ElfFile *file, uint64_t address, uint64_t *slot);
