/* The parts of an ELF file that can affect what it does. */
#pragma once

#include "code/elf.h"

/* Maps the name of each, such as "section .text", to its checksum. The tree owns both. */
void elf_parts_describe(const ElfFile *file, GTree *parts);
