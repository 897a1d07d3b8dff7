#include "code/annotate.h"
#include "code/elf.h"
#include "code/map.h"
#include "support/toolchain.h"
#include "support/unit.h"

#define ALL_ROWS 10000

static json_t *annotate(const char *function, const OffsetSamples *samples, size_t count,
			unsigned limit)
{
	g_autoptr(GError) error = NULL;
	AnnotationSide before = {.folder = scratch_path("v0")};
	AnnotationSide after = {scratch_path("v1"), samples, count};
	json_t *result = annotate_function("a", function, &before, &after, limit, &error);

	assert_no_error(error);
	return result;
}

static void render_line(GString *text, char mark, const json_t *line)
{
	g_string_append_c(text, mark);
	if (json_get_text(line, "label"))
		g_string_append_printf(text, "%s: ", json_get_text(line, "label"));
	g_string_append(text, json_get_text(line, "text"));
	if (json_get_number(line, "samples") > 0)
		g_string_append_printf(text, " @%g", json_get_number(line, "samples"));
	g_string_append_c(text, '\n');
}

/* The rows as a unified diff, with "~" for a changed row and "@" before samples. */
static char *render(const json_t *annotation)
{
	GString *text = g_string_new(NULL);
	const json_t *rows = json_object_get(annotation, "rows");

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		const char *kind = json_get_text(row, "kind");

		if (!strcmp(kind, "skipped"))
			g_string_append_printf(text, "(%d @%g)\n",
					       (int)json_get_integer(row, "count"),
					       json_get_number(row, "after_samples"));
		else if (!strcmp(kind, "removed"))
			render_line(text, '-', json_object_get(row, "before"));
		else if (!strcmp(kind, "added"))
			render_line(text, '+', json_object_get(row, "after"));
		else
			render_line(text, strcmp(kind, "same") ? '~' : ' ',
				    json_object_get(row, "after"));
	}
	return g_string_free(text, false);
}

static void build(const char *architecture, const char *arguments)
{
	g_autofree char *script = g_strdup_printf(
		"for v in 0 1; do mkdir -p v$v; $CC -DV=$v %s -o v$v/a; done", arguments);

	toolchain_shell(architecture, script);
}

static uint64_t offset_after(const char *function)
{
	g_autoptr(CodeMap) map = code_map_from_payload(scratch_path("v1"), NULL);
	g_autoptr(ElfFile) file = elf_file_open(scratch_path("v1/a"));
	uint64_t offset = 0;

	assert_true(elf_file_address_to_offset(file, code_map_find(map, "a", function)->address,
					       &offset));
	return offset;
}

static int forget_disassembler(void **state G_GNUC_UNUSED)
{
	g_unsetenv("BISECT_OBJDUMP");
	return 0;
}

TEST(new_instructions_are_shown_with_their_samples)
{
	scratch_write("f.S", ".text\n.globl f\nother: .skip 64 + V * 4000\n"
			     "f: adrp x1, table; ldr x2, [x1, :lo12:table + 8]\n"
			     "1:\n#if V\nudiv x0, x0, x2\n#endif\n"
			     "add x0, x0, 1 + V; cbz x0, 1b\n"
			     "#if !V\nneg x0, x0\n#endif\nb other\n"
			     ".data\n.p2align 3\n.skip 8 + V * 5000\n.type table, %object; table: "
			     ".skip 16; .size table, 16\n");
	build("aarch64", "-static -nostdlib -Wl,-ef f.S");

	uint64_t start = offset_after("f");
	OffsetSamples samples[] = {
		{start + 8, 30}, {start - 4, 99}, {start + 12, 2}, {start + 8, 1}};
	g_autoptr(json_t) result = annotate("f", samples, G_N_ELEMENTS(samples), ALL_ROWS);
	g_autofree char *text = render(result);
	const json_t *after = json_object_get(result, "after");

	assert_string_equal(text, " adrp x1, table+8\n"
				  " ldr x2, [x1, :lo12:table+8]\n"
				  "+.L1: udiv x0, x0, x2 @31\n"
				  "~add x0, x0, #0x2 @2\n"
				  " cbz x0, .L1\n"
				  "-neg x0, x0\n"
				  " b other\n");
	assert_string_equal(json_get_text(result, "architecture"), "aarch64");
	assert_null(json_get_text(result, "note"));
	assert_int_equal(json_get_integer(result, "added"), 1);
	assert_int_equal(json_get_integer(result, "removed"), 1);
	assert_int_equal(json_get_integer(result, "changed"), 1);
	assert_int_equal(json_get_integer(after, "size"), 24);
	assert_int_equal(json_get_number(after, "samples"), 33);
}

static void check_relinked(const char *architecture, const char *flags)
{
	scratch_write("padding.S", ".section .text.unlikely, \"ax\"\n.skip 64 + V * 5056\n"
				   ".section .rodata\n.skip 64 + V * 1024\n"
				   ".bss\n.skip 64 + V * 3008\n.section .note.GNU-stack, \"\"\n");
	scratch_write("work.c",
		      "#include <stdio.h>\nlong table[99]; double scale;\n"
		      "int main(int n, char **v) {\n"
		      "  while (n--) { table[n] += puts(\"a message\"); scale *= 1.2345; }\n"
		      "  return printf(\"%p\", table); }\n");

	g_autofree char *arguments = g_strconcat("-O2 padding.S work.c ", flags, NULL);
	build(architecture, arguments);

	g_autoptr(json_t) result = annotate("main", NULL, 0, ALL_ROWS);
	g_autofree char *text = render(result);

	assert_string_not_equal(json_get_text(json_object_get(result, "before"), "address"),
				json_get_text(json_object_get(result, "after"), "address"));
	if (strstr(text, "\n+") || strstr(text, "\n-") || strstr(text, "\n~"))
		fail_msg("addresses show through:\n%s", text);
	assert_contains(text, " puts\n");
	assert_contains(text, "table");
	assert_contains(text, "\"a message\"");
	assert_contains(text, ".rodata=0x3ff3c083126e978d");
}

TEST(moved_x86_64_code_shows_no_difference)
{
	check_relinked("x86_64", "-fPIE -pie");
	check_relinked("x86_64", "-fno-PIE -no-pie");
}

TEST(moved_aarch64_code_shows_no_difference)
{
	check_relinked("aarch64", "-fPIE -pie");
	check_relinked("aarch64", "-fno-PIE -no-pie");
}

TEST(llvm_objdump_serves_as_well)
{
	g_autofree char *tool = g_find_program_in_path("llvm-objdump");

	if (!tool)
		skip();
	g_setenv("BISECT_OBJDUMP", tool, true);
	check_relinked("x86_64", "-fPIE -pie");
	check_relinked("x86_64", "-fno-PIE -no-pie");
	check_relinked("aarch64", "-fPIE -pie");
}

static void build_long_function(void)
{
	scratch_write("long.S", ".text\n.globl f\nf: .rept 100; inc %eax; .endr\n"
				"#if V\npause\n#endif\n.rept 100; dec %eax; .endr; jmp f.cold\n"
				"f.cold: hlt\n#if V\nfresh: hlt\n#endif\n");
	build("x86_64", "-static -nostdlib -Wl,-ef long.S");
}

TEST(a_long_function_is_cut_to_what_is_hot_or_different)
{
	build_long_function();

	OffsetSamples samples[] = {{offset_after("f") + 20, 50}, {offset_after("f") + 100, 1}};
	g_autoptr(json_t) result = annotate("f", samples, G_N_ELEMENTS(samples), 10);
	g_autofree char *text = render(result);

	assert_string_equal(text,
			    "(8 @0)\n inc %eax\n inc %eax\n inc %eax @50\n inc %eax\n inc %eax\n"
			    "(85 @1)\n inc %eax\n inc %eax\n+pause\n dec %eax\n dec %eax\n"
			    "(100 @0)\n");
}

TEST(clones_follow_their_function_under_their_own_name)
{
	build_long_function();

	g_autoptr(json_t) result = annotate("f", NULL, 0, ALL_ROWS);
	g_autofree char *text = render(result);
	assert_true(g_str_has_suffix(text, " jmp f.cold\n f.cold: hlt\n"));
}

TEST(what_is_missing_is_a_note)
{
	build_long_function();

	g_autoptr(json_t) fresh = annotate("fresh", NULL, 0, ALL_ROWS);
	g_autofree char *text = render(fresh);
	assert_true(json_is_null(json_object_get(fresh, "before")));
	assert_contains(json_get_text(fresh, "note"), "new");
	assert_string_equal(text, "+hlt\n");

	g_autoptr(json_t) absent = annotate("absent", NULL, 0, ALL_ROWS);
	assert_contains(json_get_text(absent, "note"), "Neither build");

	g_setenv("BISECT_OBJDUMP", scratch_path("no-objdump"), true);
	g_autoptr(json_t) unread = annotate("f", NULL, 0, ALL_ROWS);
	assert_contains(json_get_text(unread, "note"), "BISECT_OBJDUMP");
	assert_int_equal(json_array_size(json_object_get(unread, "rows")), 0);
	assert_int_equal(json_get_integer(json_object_get(unread, "after"), "size"), 405);
}

static const json_t *multiplication(const json_t *annotation)
{
	const json_t *rows = json_object_get(annotation, "rows"), *line;
	size_t i = 0;

	do {
		line = json_object_get(json_array_get(rows, i++), "after");
		assert_non_null(line);
	} while (!strstr(json_get_text(line, "text"), "mul"));
	return line;
}

static void check_source(const char *architecture)
{
	scratch_write("s.c", "static inline int step(int x) {\r\n"
			     "\treturn x * x; }\r\n"
			     "int f(int x) { return step(x) ^ 5; }\r\n");
	build(architecture, "-g -O2 -shared s.c");

	g_autoptr(json_t) result = annotate("f", NULL, 0, ALL_ROWS);
	const json_t *line = multiplication(result);
	const json_t *call = json_array_get(json_object_get(line, "inlined"), 0);

	assert_string_equal(json_get_text(line, "file"), "s.c");
	assert_int_equal(json_get_integer(line, "line"), 2);
	assert_string_equal(json_get_text(line, "source"), "return x * x; }");
	assert_string_equal(json_get_text(call, "function"), "step");
	assert_int_equal(json_get_integer(call, "line"), 3);
}

TEST(lines_name_their_source_and_inlined_frames)
{
	check_source("x86_64");
	check_source("aarch64");
}

TEST(a_source_file_that_changed_since_the_build_is_not_quoted)
{
	check_source(toolchain_native());
	scratch_shell("touch -d tomorrow s.c");

	g_autoptr(json_t) result = annotate("f", NULL, 0, ALL_ROWS);
	assert_int_equal(json_get_integer(multiplication(result), "line"), 2);
	assert_null(json_get_text(multiplication(result), "source"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(new_instructions_are_shown_with_their_samples),
		cmocka_unit_test(moved_x86_64_code_shows_no_difference),
		cmocka_unit_test(moved_aarch64_code_shows_no_difference),
		cmocka_unit_test_teardown(llvm_objdump_serves_as_well, forget_disassembler),
		cmocka_unit_test(a_long_function_is_cut_to_what_is_hot_or_different),
		cmocka_unit_test(clones_follow_their_function_under_their_own_name),
		cmocka_unit_test_teardown(what_is_missing_is_a_note, forget_disassembler),
		cmocka_unit_test(lines_name_their_source_and_inlined_frames),
		cmocka_unit_test(a_source_file_that_changed_since_the_build_is_not_quoted),
	};

	forget_disassembler(NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
