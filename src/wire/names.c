#include "wire/names.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

/* Periods are primes, so that sampling does not fall in step with a loop or the timer tick. */
static const struct {
	const char *name;
	WireEventKind kind;
} events[] = {
	{"cycles", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 500009}},
	{"instructions", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 1000003}},
	{"cache-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 10007}},
	{"branch-misses", {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 10007}},
	{"cpu-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 250007}},
	{"task-clock", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 250007}},
	{"page-faults", {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 101}},
};

bool wire_parse_event(const char *name, WireEventKind *kind)
{
	for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
		if (strcmp(name, events[i].name) == 0) {
			*kind = events[i].kind;
			return true;
		}
	}
	if (name[0] != 'r')
		return false;
	size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");
	if (digits == 0 || digits > 16 || name[1 + digits] != '\0')
		return false;
	*kind = (WireEventKind){PERF_TYPE_RAW, strtoull(name + 1, NULL, 16), 100003};
	return true;
}

static bool take_cpu(const char **list, unsigned long *cpu)
{
	if (!isdigit((unsigned char)**list))
		return false;
	char *end;
	*cpu = strtoul(*list, &end, 10);
	*list = end;
	return *cpu < CPU_SETSIZE;
}

bool wire_parse_cpus(const char *list, cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	for (;; list++) {
		unsigned long first, last;
		if (!take_cpu(&list, &first))
			return false;
		last = first;
		if (*list == '-') {
			list++;
			if (!take_cpu(&list, &last) || last < first)
				return false;
		}
		for (unsigned long cpu = first; cpu <= last; cpu++)
			CPU_SET(cpu, cpus);
		if (*list != ',')
			return *list == '\0';
	}
}

bool wire_path_stays_inside(const char *path)
{
	if (*path == '/')
		return false;
	while (*path) {
		size_t length = strcspn(path, "/");
		if (length == 2 && strncmp(path, "..", 2) == 0)
			return false;
		path += length + (path[length] == '/');
	}
	return true;
}
