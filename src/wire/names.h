/* The names within messages that the host checks early and the agent acts on. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
	uint32_t type; /* as in perf_event_attr */
	uint64_t config;
	uint64_t default_period;
} WireEventKind;

bool wire_parse_event(const char *name, WireEventKind *kind);

/* A list as the kernel writes them: "3", "0-2,6". */
bool wire_parse_cpus(const char *list, cpu_set_t *cpus);

/* True of a relative path without "..". */
bool wire_path_stays_inside(const char *path);
