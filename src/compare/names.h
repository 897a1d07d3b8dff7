/* Function names, each stored once and known by a small number. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t Name;

/* Stands for the benchmark as a whole, and for a name that is not known. */
#define NO_NAME UINT32_MAX

typedef struct {
	char **texts; /* by Name */
	size_t count;
	Name *slots; /* an open hash table of Name + 1 */
	size_t n_slots;
} Names;

Name names_add(Names *names, const char *text);
Name names_find(const Names *names, const char *text);
void names_deinit(Names *names);
