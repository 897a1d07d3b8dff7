/* The running kernel's functions. */
#pragma once

#include "elf/functions.h"

/* NULL if their addresses are hidden from this user. */
ElfFunctions *kallsyms_read(void);

/* Accepts NULL. */
void kallsyms_free(ElfFunctions *functions);
