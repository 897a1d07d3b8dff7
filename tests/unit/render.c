#include "render/document.h"
#include "render/listing.h"
#include "support/unit.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
#define TABLE(value) "db::Table<" STRING ", " value ", std::hash<" STRING " > >"

TEST(a_long_name_keeps_its_class_and_its_function)
{
	static const char *const cases[][2] = {
		{"parse", "parse"},
		{"std::pair<int, float> split<int>(char const*)", NULL},
		{TABLE("int") "::insert(int) const", "db::Table<...>::insert(int) const"},
		{STRING " join<int>(" STRING " const&, int)", "join<int>(...)"},
		{"bool operator< <" STRING " >(int, int)", "operator< <...>(int, int)"},
		{TABLE("int") "::operator()(int)", "db::Table<...>::operator()(int)"},
		{TABLE("int") "::operator unsigned long() const",
		 "db::Table<...>::operator unsigned long() const"},
		{"(anonymous namespace)::scan(" STRING ")::{lambda(int)#2}::operator()(int)",
		 "scan(...)::{lambda(int)#2}::operator()(int)"},
		{"decltype (a<b) less<" STRING " >(int) [sort.cc]", "less<...>(int) [sort.cc]"},
		{"boost::spirit::qi::detail::implementation::version_two::Parser::run(int)",
		 "detail::implementation::version_two::Parser::run(int)"},
		{"<hashbrown::raw::RawTable<(alloc::string::String, u64)> as core::Drop>::drop",
		 "<hashbrown::raw::RawTable<...> as core::Drop>::drop"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *shown = name_shorten(cases[i][0]);

		assert_string_equal(shown, cases[i][1] ? cases[i][1] : cases[i][0]);
	}
}

static void assert_shown(ShortenWhat what, const char *const (*cases)[2], size_t count)
{
	g_autoptr(ShortNames) names = short_names_new(what);

	for (size_t i = 0; i < count; i++)
		short_names_add(names, cases[i][0]);
	for (size_t i = 0; i < count; i++)
		assert_string_equal(short_names_get(names, cases[i][0]), cases[i][1]);
}

TEST(names_that_are_seen_together_keep_what_tells_them_apart)
{
	static const char *const cases[][2] = {
		{TABLE("int") "::insert(int)", "db::Table<...int...>::insert(int)"},
		{TABLE("float") "::insert(int)", "db::Table<...float...>::insert(int)"},
		{TABLE("int") "::erase(int)", "db::Table<...>::erase(int)"},
		{"put(" STRING ")", "put(...)"},
		{"put(" STRING ", long)", "put(..., long)"},
	};

	assert_shown(SHORTEN_NAMES, cases, G_N_ELEMENTS(cases));
}

TEST(an_instruction_keeps_its_operands)
{
	static const char *const cases[][2] = {
		{"lea rax, <" TABLE("int") "::get(int)>", "lea rax, <db::Table<...>::get(int)>"},
	};

	assert_shown(SHORTEN_LINES, cases, G_N_ELEMENTS(cases));
}

TEST(any_text_stays_valid_and_distinct)
{
	static const char *const parts[] = {
		"<", ">", "(", ")", "::", " ", "\u00e9", "operator", "ab", ","};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);

	for (int i = 0; i < 2000; i++) {
		GString *name = g_string_new(NULL);

		while (name->len < 60 + (size_t)i % 200)
			g_string_append(name,
					parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
		short_names_add(names, name->str);
		g_hash_table_add(all, g_string_free(name, FALSE));
	}

	g_autofree const char **each = (const char **)g_hash_table_get_keys_as_array(all, NULL);
	for (const char **name = each; *name; name++) {
		assert_true(g_utf8_validate(short_names_get(names, *name), -1, NULL));
		assert_true(g_hash_table_add(shown, (char *)short_names_get(names, *name)));
	}
}

TEST(a_brief_listing_keeps_the_hot_instructions_and_counts_the_rest)
{
	json_t *rows = json_array();
	g_autoptr(json_t) annotation = json_pack("{s:s, s:o}", "function", "f", "rows", rows);

	for (int i = 0; i < 140; i++)
		json_array_append_new(
			rows, json_pack("{s:s, s:{s:s, s:f}}", "kind", "added", "after", "text",
					i == 100 ? "bl " TABLE("int") "::get(int)" : "nop",
					"samples", i == 100 ? 50.0 : 1.0));

	g_autofree char *listing = listing_to_diff(annotation, 3);
	assert_string_equal(listing, "@@ f\n"
				     "             99.0    ... 99 more\n"
				     "+             1.0    nop\n"
				     "+            50.0    bl db::Table<...>::get(int)\n"
				     "+             1.0    nop\n"
				     "             38.0    ... 38 more\n");
}

TEST(numbers_stay_aligned_above_a_row_that_only_counts_the_rest)
{
	g_autoptr(Table) table = table_new((const char *[]){"Name", "Bytes", NULL});
	g_autoptr(GString) text = g_string_new(NULL);

	table_start_row(table);
	table_add(table, CELL_TEXT, "f");
	table_add(table, CELL_NUMBER, "7");
	table_start_row(table);
	table_add(table, CELL_TEXT, "more");
	document_text.table(&(Document){&document_text, text}, table);
	assert_string_equal(text->str, "Name  Bytes\nf         7\nmore\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_name_keeps_its_class_and_its_function),
		cmocka_unit_test(names_that_are_seen_together_keep_what_tells_them_apart),
		cmocka_unit_test(an_instruction_keeps_its_operands),
		cmocka_unit_test(a_brief_listing_keeps_the_hot_instructions_and_counts_the_rest),
		cmocka_unit_test(any_text_stays_valid_and_distinct),
		cmocka_unit_test(numbers_stay_aligned_above_a_row_that_only_counts_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
