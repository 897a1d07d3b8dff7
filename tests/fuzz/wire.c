/* Whatever decodes must encode again, and the host must survive it as an agent's report. */
#include "board/counts.h"
#include "fuzz/fuzz.h"
#include "wire/names.h"

#include <stdlib.h>
#include <string.h>

static void check_round_trip(const WireMessage *message)
{
	WireBuffer first = {0}, second = {0};
	WireMessage again;

	if (!wire_encode(&first, message) || wire_decode(&first, &again) != WIRE_DECODED ||
	    !wire_encode(&second, &again) || first.end != second.end ||
	    memcmp(first.data, second.data, first.end) != 0)
		abort();
	wire_buffer_clear(&first);
	wire_buffer_clear(&second);
}

static void parse_as_agent(const WireMessage *message)
{
	WireEventKind kind;
	cpu_set_t cpus;

	if (message->type == WIRE_EXECUTE)
		free(wire_list_split(message->execute.argv));
	else if (message->type == WIRE_SAMPLE)
		wire_parse_event(message->sample.event, &kind);
	else if (message->type == WIRE_SETUP)
		wire_parse_cpus(message->setup.cpus, &cpus);
	else if (message->type == WIRE_ENTRY)
		wire_path_stays_inside(message->entry.path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Profile) profile = profile_new();
	g_auto(Counts) counts = counts_start(profile);
	WireBuffer input = {.data = (char *)data, .end = size};
	WireMessage message;

	profile_event(profile, "cycles")->period = 500009;
	while (wire_decode(&input, &message) == WIRE_DECODED) {
		check_round_trip(&message);
		parse_as_agent(&message);
		counts_add(&counts, &message);
	}
	profile_free(profile_filter(profile, (const char *[]){"*", NULL}));
	return 0;
}
