/* The ELF reader with scope-bound cleanup, for the host. */
#pragma once

#include "elf/functions.h"
#include "elf/tables.h"

#include <errno.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFunctions, elf_functions_free)
