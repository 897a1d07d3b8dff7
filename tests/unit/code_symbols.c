#include "code/elf.h"
#include "code/name.h"
#include "code/symbolizer.h"
#include "support/toolchain.h"
#include "support/unit.h"

static const ElfFunction *function_named(const ElfFunctions *functions, const char *name)
{
	for (size_t i = 0; i < functions->count; i++)
		if (!strcmp(functions->items[i].name, name))
			return &functions->items[i];
	return NULL;
}

static ElfFunctions *read_functions(const char *name)
{
	g_autoptr(ElfFile) file = elf_file_open(scratch_path(name));

	assert_non_null(file);
	return elf_functions_read(file, NULL);
}

/* The names, by address, of the functions that are not stubs. */
static void assert_functions(const char *file, const char *expected)
{
	g_autoptr(ElfFunctions) functions = read_functions(file);
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < functions->count; i++)
		if (!functions->items[i].is_stub)
			g_string_append_printf(names, "%s:%u, ", functions->items[i].name,
					       (unsigned)functions->items[i].size);
	assert_string_equal(names->str, expected);
}

static const char odd_symbols[] =
	".text\n.globl __alias, public, bare\n.weak weak\n"
	".type __alias, %function; .type public, %function; .type weak, %function\n"
	"__alias: public: weak: .long 1\nlabel: .long 2\n.size __alias, 8\n"
	".long 0\n"
	"bare: .long 3, 4, 5\n"
	"last: .long 6\n"
	".data\nvariable: .long 7\n";
static const char odd_functions[] = "public:8, bare:12, last:4, ";

TEST(aliases_labels_and_symbols_without_size_or_type_are_sorted_out)
{
	scratch_write("odd.s", odd_symbols);
	toolchain_shell("aarch64", "$CC -nostdlib -shared odd.s -o odd; $CC -c odd.s -o odd.o");
	assert_functions("odd", odd_functions);
	assert_functions("odd.o", odd_functions);
}

TEST(both_classes_and_byte_orders_read_alike)
{
	static const char *const flags[] = {"-mbig-endian", "-mabi=ilp32",
					    "-mabi=ilp32 -mbig-endian"};

	scratch_write("odd.s", odd_symbols);
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
		char script[200];

		g_snprintf(script, sizeof script,
			   "$CC %s -nostdlib -shared -Wl,--build-id=0x01020304 odd.s -o odd",
			   flags[i]);
		toolchain_shell("aarch64", script);
		assert_functions("odd", odd_functions);

		g_autoptr(ElfFile) file = elf_file_open(scratch_path("odd"));
		assert_int_equal(file->is_64_bit, i == 0);
		assert_int_equal(file->is_big_endian, i != 1);
		assert_string_equal(file->build_id, "01020304");
	}
}

TEST(namesakes_keep_their_names_whatever_the_link_order)
{
	scratch_write("a.s",
		      ".file \"src/a.c\"\ninit: .long 1\ninit.cold: .long 1\nalone: .long 1\n");
	scratch_write("b.s", ".file \"b.c\"\ninit.part.0: .long 2, 2\n"
			     ".globl run\nrun: .long 2\nrun.cold: .long 2\n");
	scratch_write("c.s", ".file \"c.c\"\nrun: .long 3, 3, 3\n");
	toolchain_shell(toolchain_native(),
			"$CC -nostdlib -shared a.s b.s c.s -o abc; $CC -nostdlib -shared c.s b.s "
			"a.s -o cba\n"
			"$CC -nostdlib -shared c.s c.s -o twice\n"
			"echo 'f: .long 1' >d.s; $CC -nostdlib -shared d.s d.s -o unnamed");
	assert_functions("abc", "init [a.c]:4, init.cold [a.c]:4, alone:4, "
				"init.part.0 [b.c]:8, run:4, run.cold:4, run [c.c]:12, ");
	assert_functions("cba", "run [c.c]:12, init.part.0 [b.c]:8, run:4, run.cold:4, "
				"init [a.c]:4, init.cold [a.c]:4, alone:4, ");
	assert_functions("twice", "run [c.c]:12, run [c.c#2]:12, ");
	assert_functions("unnamed", "f [1]:4, f [2]:4, ");
}

static void check_plt(const char *architecture, const char *flags)
{
	char script[200];

	scratch_write("calls.c",
		      "#include <stdio.h>\nint main(void) { return puts(\"\") + getchar(); }");
	g_snprintf(script, sizeof script, "$CC %s calls.c -o calls", flags);
	toolchain_shell(architecture, script);

	g_autoptr(ElfFunctions) functions = read_functions("calls");
	const ElfFunction *stub = function_named(functions, "puts@plt");
	assert_non_null(stub);
	assert_true(stub->is_stub);
	assert_int_equal(stub->size, 16);
	assert_non_null(function_named(functions, "getchar@plt"));
}

TEST(plt_entries_are_named_on_x86_64)
{
	check_plt("x86_64", "");
	check_plt("x86_64", "-fcf-protection -Wl,-z,ibtplt");
	check_plt("x86_64", "-fuse-ld=lld");
}

TEST(plt_entries_are_named_on_aarch64)
{
	check_plt("aarch64", "");
	check_plt("aarch64", "-fuse-ld=lld");
}

TEST(what_is_not_elf_is_refused_and_a_cut_file_is_safe)
{
	g_autofree char *bytes = NULL;
	size_t size;

	scratch_shell("mkfifo pipe; seq 100 >text");
	assert_null(elf_file_open(scratch_path("pipe")));
	assert_null(elf_file_open(scratch_path("text")));
	assert_int_equal(errno, ENOEXEC);

	toolchain_shell(toolchain_native(), "echo 'int f;' >f.c; $CC -shared f.c -o whole");
	assert_true(g_file_get_contents(scratch_path("whole"), &bytes, &size, NULL));
	for (size_t length = 1; length < size; length += 61) {
		g_autofree char *cut = g_memdup2(bytes, length);
		g_autoptr(ElfFile) file = elf_file_from_memory(cut, length);
		g_autoptr(ElfFunctions) functions = file ? elf_functions_read(file, NULL) : NULL;

		assert_true(!functions || functions->count == 0);
	}
}

TEST(names_are_demangled_and_clones_folded)
{
	static const char *const cases[][3] = {
		{"main", "main", "main"},
		{"f.constprop.0.isra.0", "f.constprop.0.isra.0", "f"},
		{"f.__uniq.123.llvm.456", "f.__uniq.123.llvm.456", "f"},
		{"f.part.0.cold [a.c]", "f.part.0.cold [a.c]", "f [a.c]"},
		{"main._omp_fn.0", "main._omp_fn.0", "main._omp_fn.0"},
		{".cold", ".cold", ".cold"},
		{"memcpy@@GLIBC_2.14", "memcpy", "memcpy"},
		{"_Znwm@plt", "operator new(unsigned long)@plt", "operator new(unsigned long)@plt"},
		{"_ZN1a1fEi.cold", "a::f(int).cold", "a::f(int)"},
		{"_ZL1fRA3_i [a.cc#2]", "f(int (&) [3]) [a.cc#2]", "f(int (&) [3]) [a.cc#2]"},
		{"f() [clone .isra.0] [clone .cold]", "f() [clone .isra.0] [clone .cold]", "f()"},
		{"_ZN4core3fmt5write17h0123456789abcdefE.llvm.7", "core::fmt::write.llvm.7",
		 "core::fmt::write"},
		{"_RNvCs1234_5crate4main", "crate::main", "crate::main"},
		{"a::scan::h0123456789abcdef.llvm.7", "a::scan.llvm.7", "a::scan"},
		{"<a[c0ffee0123456789]::T as b[ffee0123456789]::U>::f", "<a::T as b::U>::f",
		 "<a::T as b::U>::f"},
		{"a::h0123", "a::h0123", "a::h0123"},
		{"_Zbroken", "_Zbroken", "_Zbroken"},
		{"caf\xe9", "caf\xef\xbf\xbd", "caf\xef\xbf\xbd"},
		{"", "", ""},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *demangled = name_demangle(cases[i][0]);
		g_autofree char *canonical = name_canonical(cases[i][0]);
		g_autofree char *again = name_canonical(demangled);

		assert_string_equal(demangled, cases[i][1]);
		assert_string_equal(canonical, cases[i][2]);
		assert_string_equal(again, cases[i][2]);
	}
}

TEST(a_symbol_that_demangles_without_end_is_left_mangled)
{
	g_autoptr(GString) symbol = g_string_new("_Z1f1a1bIS_S_E");

	for (const char *c = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *c; c++)
		g_string_append_printf(symbol, "S0_IS%c_S%c_E", *c, *c);

	g_autofree char *name = name_canonical(symbol->str);
	assert_string_equal(name, symbol->str);
}

#define ID "aabbccddeeff00112233445566778899"

/* Leaves "full", its debug file, a stripped copy, and the same from another build. */
static uint64_t build_program(const char *flags)
{
	char script[600];
	uint64_t offset;

	scratch_write("p.c", "volatile int sink;\n"
			     "static inline __attribute__((always_inline)) void inner(void) {\n"
			     "  sink = 1; }\n"
			     "__attribute__((noinline)) static void secret(void) { inner(); }\n"
			     "int main(void) { secret(); }\n");
	g_snprintf(script, sizeof script,
		   "rm -rf bin root; mkdir bin root; cc=\"$CC -g -O1 p.c %s\"\n"
		   "$cc -Wl,--build-id=0x" ID " -o full; $cc -Wl,--build-id=0x0123 -o other\n"
		   "$OBJCOPY --only-keep-debug full full.debug; $OBJCOPY --strip-all full bin/p",
		   flags);
	toolchain_shell(toolchain_native(), script);

	g_autoptr(ElfFile) file = elf_file_open(scratch_path("full"));
	g_autoptr(ElfFunctions) functions = elf_functions_read(file, NULL);
	const ElfFunction *secret = function_named(functions, "secret");
	assert_true(elf_file_address_to_offset(file, secret->address + secret->size - 1, &offset));
	assert_ptr_equal(elf_functions_find_offset(functions, file, offset), secret);
	return offset;
}

/* Runs a script, then looks the offset up in bin/p. */
/* What the advice says. */
#define SYMBOLS_FOUND NULL
#define SYMBOLS_STRIPPED "is stripped"
#define SYMBOLS_MISSING "was not found"
#define SYMBOLS_MISMATCHED "is not the build"

static void assert_resolves(const char *script, const char *id, uint64_t offset,
			    const char *problem)
{
	toolchain_shell(toolchain_native(), script);

	g_autoptr(Symbolizer) symbolizer = symbolizer_new(scratch_path("root"));
	SymbolFile *file = symbolizer_open(symbolizer, scratch_path("bin/p"), id);
	g_autofree char *advice = symbol_file_advice(file);

	if (!problem) {
		assert_null(advice);
		assert_string_equal(symbol_file_function(file, offset), "secret");
	} else {
		assert_null(symbol_file_function(file, offset));
		assert_contains(advice, "bin/p");
		assert_contains(advice, problem);
	}
}

TEST(a_debug_file_is_found_by_build_id_even_without_its_object)
{
	static const char *const flags[] = {"", "-no-pie", "-fuse-ld=lld"};

	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
		uint64_t offset = build_program(flags[i]);

		assert_resolves(":", ID, offset, SYMBOLS_STRIPPED);
		assert_resolves(
			"mkdir -p root/.build-id/aa\n"
			"cp full.debug root/.build-id/aa/bbccddeeff00112233445566778899.debug",
			ID, offset, SYMBOLS_FOUND);
		assert_resolves("rm bin/p", ID "00000000", offset, SYMBOLS_FOUND);
	}
}

TEST(a_debug_link_is_followed_only_to_the_right_file)
{
	uint64_t offset = build_program("");

	assert_resolves("$OBJCOPY --add-gnu-debuglink=full.debug bin/p; cp other bin/full.debug",
			ID, offset, SYMBOLS_STRIPPED);
	assert_resolves("cp full.debug bin", ID, offset, SYMBOLS_FOUND);
	assert_resolves("$OBJCOPY -R .note.gnu.build-id bin/p root/p; cp full.debug root", NULL,
			offset, SYMBOLS_FOUND);
	assert_resolves("echo >>root/full.debug", NULL, offset, SYMBOLS_STRIPPED);
}

TEST(mini_debug_info_names_functions)
{
	assert_resolves("$OBJCOPY -S -K secret full.debug mini; xz -f mini\n"
			"$OBJCOPY --add-section .gnu_debugdata=mini.xz bin/p",
			ID, build_program(""), SYMBOLS_FOUND);
}

TEST(a_file_of_another_build_is_never_used)
{
	uint64_t offset = build_program("");

	assert_resolves("rm bin/p", ID, offset, SYMBOLS_MISSING);
	assert_resolves("cp other bin/p; cp other root/p.debug", ID, offset, SYMBOLS_MISMATCHED);
	assert_resolves(":", NULL, offset, SYMBOLS_MISSING);
	assert_resolves("cp full root/p", ID, offset, SYMBOLS_FOUND);
}

TEST(the_vdso_is_read_from_memory)
{
	g_autoptr(ElfFile) vdso = elf_file_open_vdso();
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(NULL);
	uint64_t offset;

	if (!vdso)
		skip();

	g_autoptr(ElfFunctions) functions = elf_functions_read(vdso, NULL);
	assert_true(functions->count >= 3);
	assert_true(elf_file_address_to_offset(vdso, functions->items[0].address, &offset));
	assert_string_equal(symbol_file_function(symbolizer_open(symbolizer, "[vdso]", ""), offset),
			    functions->items[0].name);
	assert_null(symbol_file_function(symbolizer_open(symbolizer, "[vdso]", ID), offset));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(aliases_labels_and_symbols_without_size_or_type_are_sorted_out),
		cmocka_unit_test(both_classes_and_byte_orders_read_alike),
		cmocka_unit_test(namesakes_keep_their_names_whatever_the_link_order),
		cmocka_unit_test(plt_entries_are_named_on_x86_64),
		cmocka_unit_test(plt_entries_are_named_on_aarch64),
		cmocka_unit_test(what_is_not_elf_is_refused_and_a_cut_file_is_safe),
		cmocka_unit_test(names_are_demangled_and_clones_folded),
		cmocka_unit_test(a_symbol_that_demangles_without_end_is_left_mangled),
		cmocka_unit_test(a_debug_file_is_found_by_build_id_even_without_its_object),
		cmocka_unit_test(a_debug_link_is_followed_only_to_the_right_file),
		cmocka_unit_test(mini_debug_info_names_functions),
		cmocka_unit_test(a_file_of_another_build_is_never_used),
		cmocka_unit_test(the_vdso_is_read_from_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
