#include "board/counts.h"
#include "support/unit.h"
#include "wire/names.h"

#include <string.h>

static WireStatus decode(const char *bytes, size_t size)
{
	WireMessage message;

	return wire_decode(&(WireBuffer){.data = (char *)bytes, .end = size}, &message);
}

#define DECODE(literal) decode(literal, sizeof(literal) - 1)

TEST(the_greeting_is_the_same_in_every_version)
{
	WireBuffer buffer = {0};

	assert_true(wire_encode(&buffer, &(WireMessage){WIRE_HELLO, .value = 300}));
	assert_int_equal(buffer.end, 7);
	assert_memory_equal(buffer.data, "\1\2\0\0\0\xac\2", 7);
	wire_buffer_clear(&buffer);
}

TEST(a_frame_is_taken_only_when_whole)
{
	WireBuffer buffer = {0};
	WireMessage message = {WIRE_SYMBOL, .symbol = {"main", UINT64_MAX, 128}};

	assert_true(wire_encode(&buffer, &message));
	for (size_t size = 0; size < buffer.end; size++)
		assert_int_equal(decode(buffer.data, size), WIRE_INCOMPLETE);
	message = (WireMessage){0};
	assert_int_equal(wire_decode(&buffer, &message), WIRE_DECODED);
	assert_string_equal(message.symbol.name, "main");
	assert_true(message.symbol.address == UINT64_MAX && message.symbol.size == 128);
	assert_int_equal(buffer.start, buffer.end);
	wire_buffer_clear(&buffer);
}

TEST(a_malformed_frame_is_refused)
{
	assert_int_equal(DECODE("Welcome to Ubuntu"), WIRE_MALFORMED);
	assert_int_equal(DECODE("\1\1\0\x40\0"), WIRE_MALFORMED);   /* above the limit */
	assert_int_equal(DECODE("\1\2\0\0\0\1\1"), WIRE_MALFORMED); /* a byte too many */
	assert_int_equal(DECODE("\1\1\0\0\0\x80"), WIRE_MALFORMED); /* half a number */
	assert_int_equal(DECODE("\2\3\0\0\0\1no"), WIRE_MALFORMED); /* text without its end */
	assert_int_equal(DECODE("\16\2\0\0\0\2x"), WIRE_MALFORMED); /* too few bytes */
	assert_int_equal(DECODE("\1\12\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\xff\2"),
			 WIRE_MALFORMED);
}

TEST(a_report_must_add_up_and_refer_to_what_came_before)
{
	const struct {
		WireMessage message;
		bool fits;
	} steps[] = {
		{{WIRE_FUNCTION, .function = {1, "early"}}, false},
		{{WIRE_OBJECT, .object = {"/bin/x", ""}}, true},
		{{WIRE_FUNCTION, .function = {1, "f"}}, true},
		{{WIRE_FRAME, .frame = {.caller = 1, .function = 1}}, false},
		{{WIRE_FRAME, .frame = {.function = 2}}, false},
		{{WIRE_FRAME, .frame = {.function = 1, .samples = UINT64_MAX}}, false},
		{{WIRE_FRAME, .frame = {.function = 1, .samples = 5}}, true},
		{{WIRE_DONE}, false},
		{{WIRE_TOTALS, .totals = {6}}, false},
		{{WIRE_TOTALS, .totals = {5}}, true},
	};
	g_autoptr(Profile) profile = profile_new();
	g_auto(Counts) counts = counts_start(profile);

	profile_event(profile, "cycles")->period = 10;
	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		assert_int_equal(counts_add(&counts, &steps[i].message), steps[i].fits);
	assert_int_equal(profile_main_event(profile)->total.weight, 50);
}

TEST(lists_of_processors_are_read_as_the_kernel_writes_them)
{
	static const char *const wrong[] = {"", "1,", "3-1", "-1", "1 ", "a", "1024", "1--2"};
	cpu_set_t cpus;

	assert_true(wire_parse_cpus("0-2,6", &cpus));
	assert_true(CPU_COUNT(&cpus) == 4 && CPU_ISSET(2, &cpus) && CPU_ISSET(6, &cpus));
	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
		assert_false(wire_parse_cpus(wrong[i], &cpus));
}

TEST(no_path_leads_out_of_a_payload)
{
	assert_true(wire_path_stays_inside("a/..b/c.."));
	assert_false(wire_path_stays_inside("/etc"));
	assert_false(wire_path_stays_inside(".."));
	assert_false(wire_path_stays_inside("a//../../b"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_greeting_is_the_same_in_every_version),
		cmocka_unit_test(a_frame_is_taken_only_when_whole),
		cmocka_unit_test(a_malformed_frame_is_refused),
		cmocka_unit_test(a_report_must_add_up_and_refer_to_what_came_before),
		cmocka_unit_test(lists_of_processors_are_read_as_the_kernel_writes_them),
		cmocka_unit_test(no_path_leads_out_of_a_payload),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
