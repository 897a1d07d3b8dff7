#include "code/map.h"
#include "hunt/functions.h"
#include "state/paths.h"
#include "support/toolchain.h"
#include "support/unit.h"
#include "sys/file.h"

#include <stdio.h>

static const char glibc_user[] =
	"#include <math.h>\n#include <regex.h>\n#include <stdio.h>\n#include <time.h>\n"
	"__attribute__((noinline)) int scale(int x) { return x + STEP; }\n"
	"int main(int argc, char **argv) {\n"
	"  regex_t pattern; char text[99]; double x; time_t now = time(0);\n"
	"  regcomp(&pattern, argv[0], 0); sscanf(argv[0], \"%lf\", &x);\n"
	"  strftime(text, sizeof text, argv[0], localtime(&now));\n"
	"  return printf(\"%s %f %d\", text, pow(x, sin(x)), scale(argc));\n"
	"}\n";

/* Shifts code, constants and variables by amounts that are no multiples of a page. */
static const char padding[] = ".section .text.unlikely, \"ax\"\n.skip 1236\n"
			      ".text\n.skip 5012\n"
			      ".section .rodata\n.skip 1000\n"
			      ".data\n.skip 2104\n"
			      ".bss\n.skip 3000\n"
			      ".section .note.GNU-stack, \"\"\n";

static CodeMap *read_map(const char *folder)
{
	g_autoptr(GError) error = NULL;
	CodeMap *map = code_map_from_payload(scratch_path(folder), &error);

	assert_no_error(error);
	return map;
}

static const char *change_name(CodeChange change)
{
	static const char *const names[] = {
		[CODE_UNKNOWN] = "unknown",
		[CODE_IDENTICAL] = "identical",
		[CODE_MOVED] = "moved",
		[CODE_CHANGED] = "changed",
	};

	return names[change];
}

static bool calls(const CodeFunction *caller, const char *callee)
{
	return g_strv_contains(caller->callees, callee);
}

static const char *change_of(const CodeMap *before, const CodeMap *after, const char *name)
{
	return change_name(
		code_compare(code_map_find(before, NULL, name), code_map_find(after, NULL, name)));
}

static void assert_change(const char *first, const char *second, const char *name,
			  const char *expected)
{
	g_autoptr(CodeMap) before = read_map(first);
	g_autoptr(CodeMap) after = read_map(second);

	assert_string_equal(change_of(before, after, name), expected);
}

static void check_relinking(const char *architecture, const char *flags)
{
	char script[600];

	scratch_write("user.c", glibc_user);
	scratch_write("padding.s", padding);
	g_snprintf(script, sizeof script,
		   "mkdir -p plain padded edited; link='%s'\n"
		   "$CC -O2 -fPIE -c -DSTEP=5 user.c -o five.o\n"
		   "$CC -O2 -fPIE -c -DSTEP=6 user.c -o six.o\n"
		   "$CC $link five.o -lm -o plain/a\n"
		   "$CC $link padding.s five.o -lm -o padded/a\n"
		   "$CC $link six.o -lm -o edited/a\n",
		   flags);
	toolchain_shell(architecture, script);

	g_autoptr(CodeMap) plain = read_map("plain");
	g_autoptr(CodeMap) padded = read_map("padded");
	g_autoptr(CodeMap) edited = read_map("edited");
	const CodeObject *object = &plain->objects[0];
	size_t counts[CODE_CHANGED + 1] = {0};

	for (size_t i = 0; i < object->function_count; i++) {
		const CodeFunction *function = &object->functions[i];
		CodeChange change =
			code_compare(function, code_map_find(padded, "a", function->name));

		counts[change]++;
		if (change == CODE_CHANGED || change == CODE_UNKNOWN)
			printf("  %s: %s\n", function->name, change_name(change));
		if (change != CODE_UNKNOWN)
			assert_string_equal(change_of(plain, edited, function->name),
					    strcmp(function->name, "scale") ? "identical"
									    : "changed");
	}
	printf("%s %s: of %zu functions, %zu moved, %zu changed, %zu unknown\n", architecture,
	       flags, object->function_count, counts[CODE_MOVED], counts[CODE_CHANGED],
	       counts[CODE_UNKNOWN]);
	assert_true(counts[CODE_MOVED] > 900);
	assert_true(100 * (counts[CODE_CHANGED] + counts[CODE_UNKNOWN]) < object->function_count);
	assert_string_equal(change_of(padded, edited, "scale"), "changed");
}

TEST(x86_64_fingerprints_survive_relinking_with_gnu_ld)
{
	check_relinking("x86_64", "-static");
	check_relinking("x86_64", "-static-pie");
}

TEST(x86_64_fingerprints_survive_relinking_with_lld)
{
	check_relinking("x86_64", "-static -fuse-ld=lld");
}

TEST(aarch64_fingerprints_survive_relinking_with_gnu_ld)
{
	check_relinking("aarch64", "-static");
}

TEST(aarch64_fingerprints_survive_relinking_with_lld)
{
	check_relinking("aarch64", "-static -fuse-ld=lld");
}

static void check_references(const char *architecture, const char *flags)
{
	char script[300];

	scratch_write("refer.c", "struct { long a, b; } pair, other;\n"
				 "__attribute__((noipa)) int one(void) { return 1; }\n"
				 "__attribute__((noipa)) int two(void) { return 2; }\n"
				 "int calls(void) { return (V ? one() : two()) + 1; }\n"
				 "long variable(void) { return V ? pair.a : other.a; }\n"
				 "long member(void) { return V ? pair.a : pair.b; }\n"
				 "double constant(double x) { return x * (V ? 1.2345 : 1.2346); }\n"
				 "int main(void) { return 0; }\n");
	g_snprintf(script, sizeof script,
		   "for v in 0 1; do mkdir -p v$v; $CC -O2 %s -DV=$v refer.c -o v$v/a; done",
		   flags);
	toolchain_shell(architecture, script);

	g_autoptr(CodeMap) before = read_map("v0");
	g_autoptr(CodeMap) after = read_map("v1");
	assert_string_equal(change_of(before, after, "calls"), "changed");
	assert_string_equal(change_of(before, after, "variable"), "changed");
	assert_string_equal(change_of(before, after, "member"), "changed");
	assert_string_equal(change_of(before, after, "constant"), "changed");
	assert_string_equal(change_of(before, after, "one"), "identical");
	assert_true(calls(code_map_find(before, "a", "calls"), "two"));
	assert_false(calls(code_map_find(before, "a", "calls"), "one"));
}

TEST(another_callee_variable_or_constant_is_a_change_on_x86_64)
{
	check_references("x86_64", "-fPIE -pie");
	check_references("x86_64", "-fno-PIE -no-pie");
}

TEST(another_callee_variable_or_constant_is_a_change_on_aarch64)
{
	check_references("aarch64", "-fPIE -pie");
}

TEST(variables_without_type_or_size_are_told_apart)
{
	scratch_write("bare.S", ".text\n.globl f\nf: lea NAME(%rip), %rax; ret\n"
				".data\none: .skip 8\ntwo: .skip 8\n");
	toolchain_shell("x86_64", "for n in one two; do mkdir -p $n\n"
				  "$CC -nostdlib -Wl,-ef -DNAME=$n bare.S -o $n/a; done");
	assert_change("one", "two", "f", "changed");
}

TEST(alignment_and_the_form_of_a_jump_are_placement)
{
	scratch_write("loop.S", ".text\n.globl f, g\n.p2align 8\n"
				"f: test %edi, %edi; jz 2f\n.p2align ALIGN\n"
				"1: dec %edi; jnz 1b\n2: ret\n.p2align ALIGN\n"
				"g: .byte 0x06; ret\n");
	toolchain_shell("x86_64", "for n in 2 8; do mkdir -p n$n\n"
				  "$CC -nostdlib -Wl,-ef -DALIGN=$n loop.S -o n$n/a; done");

	g_autoptr(CodeMap) before = read_map("n2");
	g_autoptr(CodeMap) after = read_map("n8");
	assert_string_equal(change_of(before, after, "f"), "moved");
	assert_int_equal(code_map_find(before, NULL, "f")->size, 9);
	assert_string_equal(change_of(before, after, "g"), "unknown");
	assert_string_equal(change_of(before, after, "h"), "unknown");
	assert_string_equal(change_of(before, NULL, "f"), "changed");
}

/* With the right padding, each adrp ends a page, where the linker rewrites it or what follows. */
static void check_errata(const char *flags)
{
	char script[400];

	scratch_write(
		"erratum.S",
		"#define F(name, data) .p2align 12; .skip PAD; .type name, %function; name:"
		" adrp x0, data; ldr x1, [x2]; ldr x3, [x0, :lo12:data]; ret; .size name, 16\n"
		".text\n.globl near\nF(near, close)\nF(far, distant)\n"
		".bss\n.p2align 3\n.type close, %object; close: .skip 8; .size close, 8\n"
		".skip 4000000\n.type distant, %object; distant: .skip 8; .size distant, 8\n");
	g_snprintf(script, sizeof script,
		   "for n in 16 4088; do mkdir -p p$n; $CC -static -nostdlib -Wl,-enear %s"
		   " -Wl,--fix-cortex-a53-843419 -DPAD=$n erratum.S -o p$n/a; done",
		   flags);
	toolchain_shell("aarch64", script);
	assert_change("p16", "p4088", "near", "moved");
	assert_change("p16", "p4088", "far", "moved");
}

TEST(cortex_a53_workarounds_are_placement)
{
	check_errata("");
	check_errata("-fuse-ld=lld");
}

TEST(a_page_that_only_a_landing_pad_uses_is_placement)
{
	scratch_write("pad.S", ".text\n.globl f\n"
			       "f: adrp x19, object; bl g; mov x19, x0; bl g; ret\n"
			       "add x0, x19, :lo12:object; b g\n"
			       "g: ret\n.data\n.skip PAD\nobject: .skip 8\n");
	toolchain_shell("aarch64", "for n in 8 16; do mkdir -p pad$n\n"
				   "$CC -static -nostdlib -Wl,-ef -DPAD=$n pad.S -o pad$n/a; done");
	assert_change("pad8", "pad16", "f", "identical");
}

static CodeMap *map_with_clones(void)
{
	scratch_write("clones.c", "#include <stdlib.h>\n"
				  "static int part(int) __asm__(\"work.part.0\");\n"
				  "static int part(int x) { return rand() + x; }\n"
				  "int work(int x) { return part(x) + abs(x); }\n");
	toolchain_shell(toolchain_native(),
			"mkdir -p clones/lib; echo text >clones/input\n"
			"$CC -shared -fPIC clones.c -o clones/lib/a.so\n"
			"$CC -c clones.c -o clones/a.o; ln -sf a.so clones/lib/b.so");
	return read_map("clones");
}

TEST(clones_count_as_their_function)
{
	g_autoptr(CodeMap) map = map_with_clones();
	const CodeFunction *work = code_map_find(map, "a.so", "work");

	assert_int_equal(map->object_count, 1);
	assert_ptr_equal(code_map_find(map, "lib/a.so", "work"), work);
	assert_null(code_map_find(map, "other.so", "work"));
	assert_null(code_map_find(map, NULL, "work.part.0"));
	assert_string_equal(work->callees[0], "rand");
	assert_null(work->callees[1]);
	assert_in_range(work->size, 20, map->code_size - 1);
}

TEST(a_saved_map_loads_unchanged)
{
	g_autoptr(CodeMap) map = map_with_clones();

	assert_true(code_map_save(map, scratch_path("code.json"), NULL));

	g_autoptr(CodeMap) loaded = code_map_load(scratch_path("code.json"), NULL);
	assert_non_null(loaded);
	assert_int_equal(loaded->code_size, map->code_size);
	assert_string_equal(loaded->objects[0].architecture, toolchain_native());
	assert_int_equal(loaded->objects[0].function_count, map->objects[0].function_count);
	for (size_t i = 0; i < map->objects[0].function_count; i++) {
		const CodeFunction *saved = &map->objects[0].functions[i];
		const CodeFunction *found = code_map_find(loaded, "a.so", saved->name);

		assert_int_equal(code_compare(saved, found), CODE_IDENTICAL);
		assert_int_equal(found->size, saved->size);
		assert_true(g_strv_equal(found->callees, saved->callees));
	}
}

/* What the search is told of a folder. */
static Functions *load_for_search(const char *folder)
{
	g_autoptr(CodeMap) map = read_map(folder);
	g_autofree char *path = state_payload_map(scratch_path("state"), folder);
	g_autofree char *parent = g_path_get_dirname(path);

	assert_true(file_make_folder(parent, NULL) && code_map_save(map, path, NULL));
	return functions_load(scratch_path("state"), folder);
}

static const ObservedFunction *entry_of(const Functions *functions, const char *name)
{
	size_t i = 0;

	while (i < functions->count && strcmp(functions->all[i].name, name) != 0)
		i++;
	assert_true(i < functions->count);
	return &functions->all[i];
}

static void check_folding(const char *architecture, const char *flags)
{
	g_autofree char *script =
		g_strdup_printf("mkdir -p fold; $CC -O2 -ffunction-sections -fno-ipa-icf %s "
				"-fuse-ld=lld -Wl,--icf=all fold.c -o fold/a",
				flags);

	scratch_write(
		"fold.c",
		"#define F(f, k) __attribute__((noipa)) long f(long x) { return x * k + 1; }\n"
		"F(one, 77) F(twin, 77) F(other, 79)\n"
		"__attribute__((noipa)) long jump(long x) { return other(x); }\n"
		"__attribute__((noipa)) long tail(long x) { return other(x + 1); }\n"
		"int main(int n, char **v) { return one(n) + twin(n) + jump(n) + tail(n); }\n");
	toolchain_shell(architecture, script);

	g_autoptr(Functions) functions = load_for_search("fold");
	const ObservedFunction *one = entry_of(functions, "one"),
			       *twin = entry_of(functions, "twin");
	const ObservedFunction *other = entry_of(functions, "other"),
			       *tail = entry_of(functions, "tail");
	assert_int_equal(twin->address, one->address);
	assert_int_equal(twin->fingerprint, one->fingerprint);
	assert_int_equal(twin->size, 0);
	assert_int_not_equal(other->address, one->address);
	assert_int_equal(entry_of(functions, "jump")->address, other->address);
	assert_int_not_equal(tail->address, other->address);
	assert_int_equal(tail->n_callees, 1);
	assert_ptr_equal(functions->all + tail->callees[0], other);
}

TEST(folded_functions_and_bare_jumps_share_an_address)
{
	check_folding("x86_64", "-fcf-protection");
	check_folding("aarch64", "-mbranch-protection=bti");
}

TEST(functions_of_two_objects_share_no_address)
{
	toolchain_shell(toolchain_native(),
			"mkdir -p objects; for f in f g; do echo \"int $f(void) { return 1; }\" |"
			" $CC -xc -shared - -o objects/$f.so; done");

	g_autoptr(Functions) functions = load_for_search("objects");
	assert_int_equal(code_map_find(functions->map, NULL, "f")->address,
			 code_map_find(functions->map, NULL, "g")->address);
	assert_int_not_equal(entry_of(functions, "f")->address, entry_of(functions, "g")->address);
}

TEST(a_call_through_the_got_has_a_callee)
{
	scratch_write("got.s", ".text\n.globl f, g\nf: call *g@GOTPCREL(%rip); ret\ng: ret\n");
	toolchain_shell("x86_64", "mkdir -p got; $CC -nostdlib -pie -Wl,-ef,--no-relax "
				  "-Wa,-mrelax-relocations=no got.s -o got/a");

	g_autoptr(CodeMap) map = read_map("got");
	assert_true(calls(code_map_find(map, "a", "f"), "g"));
}

TEST(renumbering_a_callee_or_a_variable_is_no_change)
{
	static const char *const cases[][3] = {
		{"_ZN3fmt2v91gEv", "_ZN3fmt3v101gEv", "identical"},
		{"_ZN4json11abi_v3_11_25tableE", "_ZN4json11abi_v3_12_05tableE", "identical"},
		{"_ZZ4mainENKUlmE_clEm", "_ZZ4mainENKUlmE0_clEm", "identical"},
		{"_ZZ4mainENK3$_0clEm", "_ZZ4mainENK3$_1clEm", "identical"},
		{"_ZN4demo1g17h0123456789abcdefE", "_ZN4demo1g17hfedcba9876543210E.llvm.5",
		 "identical"},
		{"_RNvCs1234_4demo1g", "_RNvCs9876_4demo1g", "identical"},
		{"_ZN4Vec31gEv", "_ZN4Vec41gEv", "changed"},
		{"step_1", "step_2", "changed"},
	};

	for (int side = 0; side < 2; side++) {
		g_autoptr(GString) source = g_string_new(NULL);

		for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
			g_string_append_printf(source, "NAME f%zu, \"%s\"\n", i, cases[i][side]);
		scratch_write(side ? "1.s" : "0.s", source->str);
	}
	scratch_write("code.s", ".macro NAME f, to\n.text\n\\f: lea \"\\to\"(%rip), %rax; "
				"ret\n\"\\to\": ret\n.endm\n");
	scratch_write(
		"data.s",
		".macro NAME f, to\n.text\n\\f: mov \"\\to\"(%rip), %rax; ret\n"
		".data\n.type \"\\to\", @object\n\"\\to\": .skip 8\n.size \"\\to\", 8\n.endm\n");
	toolchain_shell(
		"x86_64",
		"for kind in code data; do for n in 0 1; do mkdir -p $kind$n\n"
		"cat $kind.s $n.s | $CC -xassembler -nostdlib -shared - -o $kind$n/a; done; done");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = g_strdup_printf("f%zu", i);

		assert_change("code0", "code1", name, cases[i][2]);
		assert_change("data0", "data1", name, cases[i][2]);
	}
}

TEST(namesakes_in_files_of_one_name_keep_their_names_in_any_link_order)
{
	toolchain_shell(toolchain_native(),
			"mkdir -p 3 5 7; for n in 3 5 7; do echo \"static "
			"__attribute__((noinline)) int work(int x) { return x * 1$n; }"
			" int entry$n(int x) { return work(x) + 1; }\" >$n/util.c; done\n"
			"mkdir -p few more; $CC -O2 -shared 3/util.c 5/util.c -o few/a; $CC -O2 "
			"-shared 7/util.c 5/util.c 3/util.c -o more/a");
	assert_change("few", "more", "work [util.c near entry3]", "moved");
	assert_change("few", "more", "work [util.c near entry5]", "identical");
}

TEST(each_version_of_the_file_is_read)
{
	g_autofree char *old_path =
		g_build_filename(g_getenv("BISECT_SOURCE"), "tests/fixtures/code-1.json", NULL);
	g_autofree char *new_path =
		g_build_filename(g_getenv("BISECT_SOURCE"), "tests/fixtures/code-2.json", NULL);
	g_autoptr(CodeMap) old = code_map_load(old_path, NULL), new = code_map_load(new_path, NULL);

	assert_non_null(old);
	assert_non_null(new);
	assert_true(calls(code_map_find(old, "a", "jump"), "lib::v1::work()"));
	assert_true(code_map_find(new, "a", "jump")->only_jumps);
	assert_string_equal(new->objects[0].aliases[0].name, "jump_too");
	assert_string_equal(change_of(old, new, "lib::v1::work()"), "identical");
	/* Both are of one program, but the versions hash the name of this callee differently. */
	assert_string_equal(change_of(old, new, "jump"), "unknown");
}

TEST(a_newer_or_damaged_map_is_refused)
{
	static const char *const cases[][2] = {
		{"{\"version\": 3, \"objects\": []}", "version 1 to 2"},
		{"{\"version\": 1}", "damaged"},
		{"{\"version\": 1, \"names\": [], \"objects\": [{\"path\": \"a\", \"architecture\":"
		 " \"arm\", \"functions\": [{\"name\": 3}]}]}",
		 "damaged"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(code_map_load(scratch_write("bad.json", cases[i][0]), &error));
		assert_contains(error->message, cases[i][1]);
	}
}

TEST(alignment_is_the_largest_power_of_two_up_to_a_page)
{
	assert_int_equal(code_function_alignment(&(CodeFunction){.address = 0x401130}), 16);
	assert_int_equal(code_function_alignment(&(CodeFunction){.address = 0x401131}), 1);
	assert_int_equal(code_function_alignment(&(CodeFunction){.address = 0x400000}), 4096);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_64_fingerprints_survive_relinking_with_gnu_ld),
		cmocka_unit_test(x86_64_fingerprints_survive_relinking_with_lld),
		cmocka_unit_test(aarch64_fingerprints_survive_relinking_with_gnu_ld),
		cmocka_unit_test(aarch64_fingerprints_survive_relinking_with_lld),
		cmocka_unit_test(another_callee_variable_or_constant_is_a_change_on_x86_64),
		cmocka_unit_test(another_callee_variable_or_constant_is_a_change_on_aarch64),
		cmocka_unit_test(variables_without_type_or_size_are_told_apart),
		cmocka_unit_test(alignment_and_the_form_of_a_jump_are_placement),
		cmocka_unit_test(cortex_a53_workarounds_are_placement),
		cmocka_unit_test(a_page_that_only_a_landing_pad_uses_is_placement),
		cmocka_unit_test(clones_count_as_their_function),
		cmocka_unit_test(a_saved_map_loads_unchanged),
		cmocka_unit_test(folded_functions_and_bare_jumps_share_an_address),
		cmocka_unit_test(functions_of_two_objects_share_no_address),
		cmocka_unit_test(a_call_through_the_got_has_a_callee),
		cmocka_unit_test(renumbering_a_callee_or_a_variable_is_no_change),
		cmocka_unit_test(namesakes_in_files_of_one_name_keep_their_names_in_any_link_order),
		cmocka_unit_test(each_version_of_the_file_is_read),
		cmocka_unit_test(a_newer_or_damaged_map_is_refused),
		cmocka_unit_test(alignment_is_the_largest_power_of_two_up_to_a_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
