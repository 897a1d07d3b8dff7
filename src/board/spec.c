#include "board/spec.h"

#include "wire/names.h"

bool spec_event_is_valid(const char *event)
{
	WireEventKind kind;
	return wire_parse_event(event, &kind);
}

bool spec_cpus_are_valid(const char *cpus)
{
	cpu_set_t set;
	return wire_parse_cpus(cpus, &set);
}
