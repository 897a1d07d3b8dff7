/* The kernel's functions, from /proc/kallsyms or a copy of it. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define KALLSYMS_PATH "/proc/kallsyms"

typedef struct Kallsyms Kallsyms;

/* NULL if the file cannot be read or its addresses are hidden. */
Kallsyms *kallsyms_read(const char *path);

/*
 * The same for the running kernel without its modules, at made-up addresses. The kernel takes 50 ms
 * to print its list, so this one is kept in the user's cache folder, under the kernel's build id.
 */
Kallsyms *kallsyms_read_running(void);

void kallsyms_free(Kallsyms *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kallsyms, kallsyms_free)

/* The address of _text, or 0. */
uint64_t kallsyms_text(const Kallsyms *symbols);

/* The name of the function that holds an address, or NULL. */
const char *kallsyms_find(const Kallsyms *symbols, uint64_t address);

/* The running kernel's build id in hexadecimal, or NULL. */
char *kallsyms_running_build_id(void);
