#include "code/identity.h"
#include "support/toolchain.h"
#include "support/unit.h"

/* Also checks that the identities agree with the explanation. */
static char *differences(const char *first, const char *second)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) phrases =
		payload_differences(scratch_path(first), scratch_path(second), &error);
	g_autofree char *one = payload_identity(scratch_path(first), NULL);
	g_autofree char *two = payload_identity(scratch_path(second), NULL);

	assert_no_error(error);
	assert_int_equal(strlen(one), 64);
	assert_int_equal(strcmp(one, two) == 0, phrases[0] == NULL);
	return g_strjoinv("; ", phrases);
}

static void assert_differences(const char *first, const char *second, const char *expected)
{
	g_autofree char *text = differences(first, second);

	assert_string_equal(text, expected);
}

static void build(const char *architecture)
{
	scratch_write("a.c", "__asm__(\".ident \\\"\" STAMP \"\\\"\");\n"
			     "const int table[] = {DATA, 2};\n"
			     "int main(int n, char **v) { return table[n] + CODE; }\n");
	toolchain_shell(architecture,
			"build() { rm -rf $1; mkdir $1; folder=$1; shift\n"
			"  $CC -O2 -w -DSTAMP='\"r1\"' -DDATA=1 -DCODE=3 \"$@\" -c a.c -o a.o\n"
			"  $CC -Wl,--build-id a.o -o $folder/a; }\n"
			"build base; build data -DDATA=7; build code -DCODE=4\n"
			"build stamped -g -frecord-gcc-switches -DSTAMP='\"a longer revision\"'\n"
			"$OBJCOPY --add-gnu-debuglink=a.c stamped/a\n"
			"rm -rf stripped; mkdir stripped; $OBJCOPY --strip-all base/a stripped/a");
}

static void check_elf(const char *architecture)
{
	build(architecture);
	assert_differences("base", "stamped", "");
	assert_differences("base", "stripped", "");
	assert_differences("base", "data", "a: section .rodata differs");
	assert_differences("base", "code", "a: section .text differs");
}

TEST(code_and_data_count_but_stamps_do_not_on_x86_64)
{
	check_elf("x86_64");
}

TEST(code_and_data_count_but_stamps_do_not_on_aarch64)
{
	check_elf("aarch64");
}

TEST(what_a_program_may_read_from_its_own_file_counts)
{
	toolchain_shell(
		toolchain_native(),
		"mkdir own added appended; echo 'int main() {}' >own.c; $CC own.c -o own/a\n"
		"$OBJCOPY --add-section script=own.c own/a added/a\n"
		"cp own/a appended/a; cat own.c >>appended/a");
	assert_differences("own", "added", "a: section script is only in the second build");
	assert_differences("own", "appended", "a: the data outside its sections differs");
}

TEST(an_unlinked_object_counts_with_its_symbols_but_without_stamps)
{
	toolchain_shell(toolchain_native(),
			"build() { mkdir $1; echo \".ident \\\"$2\\\"; .data; .long $3\" >o.s\n"
			"  $CC -c o.s -o $1/a.o; }\n"
			"build o1 r1 one; build o2 revision2 one; build o3 r1 two");
	assert_differences("o1", "o2", "");
	assert_differences("o1", "o3", "a.o: section .strtab differs");
}

TEST(names_modes_links_and_content_count_but_times_do_not)
{
	static const char *const cases[][2] = {
		{"touch -d 2001-01-01 sub/text", ""},
		{"echo TEXT >sub/text", "sub/text: the content differs"},
		{"chmod +x sub/text", "sub/text: the mode differs"},
		{"ln -sf elsewhere link", "link: the link's target differs"},
		{"mkdir empty", "empty: only in the second build"},
		{"mkfifo pipe", "pipe: only in the second build"},
		{"mv link 'new\nline'",
		 "link: only in the first build; new line: only in the second build"},
		{"printf '\\177ELF cut' >cut", "cut: the content differs"},
	};

	scratch_shell("mkdir -p tree/sub; echo text >tree/sub/text; ln -s missing tree/link\n"
		      "printf '\\177ELF' >tree/cut");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *script =
			g_strconcat("rm -rf copy; cp -a tree copy; cd copy; ", cases[i][0], NULL);

		scratch_shell(script);
		assert_differences("tree", "copy", cases[i][1]);
	}
}

TEST(a_long_list_of_differences_is_cut)
{
	scratch_shell("mkdir none many; cd many; touch $(seq 25)");

	g_autofree char *text = differences("none", "many");
	assert_true(g_str_has_suffix(text, "; and 15 more"));
}

TEST(a_missing_folder_is_an_error)
{
	g_autoptr(GError) error = NULL;

	assert_null(payload_identity(scratch_path("absent"), &error));
	assert_contains(error->message, "absent");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(code_and_data_count_but_stamps_do_not_on_x86_64),
		cmocka_unit_test(code_and_data_count_but_stamps_do_not_on_aarch64),
		cmocka_unit_test(what_a_program_may_read_from_its_own_file_counts),
		cmocka_unit_test(an_unlinked_object_counts_with_its_symbols_but_without_stamps),
		cmocka_unit_test(names_modes_links_and_content_count_but_times_do_not),
		cmocka_unit_test(a_long_list_of_differences_is_cut),
		cmocka_unit_test(a_missing_folder_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
