#include "build/shuffle.h"

enum { LINE = 64, LINES_A_PAGE = 64, LETTERS = 26, PATTERNS_OF_TWO = 200 };

/*
 * From 1 to `count`. A stride near the golden section spreads any number of layouts evenly, where
 * random places would leave gaps.
 */
static unsigned spread(unsigned layout, unsigned count)
{
	return 1 + (layout + 1) * ((unsigned)(count * 0.618) | 1) % count;
}

/* On x86, an odd address would make a pointer to a C++ method stand for a virtual one. */
static unsigned count_nops(unsigned layout, const char *architecture)
{
	return g_strcmp0(architecture, "aarch64") == 0 ? spread(layout, LINE / 4)
						       : 2 * spread(layout, LINE / 2);
}

static void add_pattern(GString *script, const char *part)
{
	g_string_append_printf(script, "\t\t. = ALIGN(%d); *(.text.*%s*)\n", LINE, part);
}

/*
 * GNU ld cannot shuffle, but it and lld give a section to the first pattern that it matches. So
 * random pieces of names put functions in a random order, which is the same on both sides.
 */
static char *write_script(unsigned layout)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(layout);
	GString *script = g_string_new("SECTIONS {\n\t.text.shuffled : {\n");
	char singles[] = G_CSET_a_2_z G_CSET_DIGITS;

	g_string_append_printf(script, "\t\t. += %d;\n",
			       LINE * g_rand_int_range(random, 1, LINES_A_PAGE + 1));
	for (int i = 0; i < PATTERNS_OF_TWO; i++) {
		char pair[3] = {0};

		for (int at = 0; at < 2; at++)
			pair[at] = singles[g_rand_int_range(random, 0, LETTERS)];
		add_pattern(script, pair);
	}
	for (int left = sizeof singles - 1; left > 0; left--) {
		int at = g_rand_int_range(random, 0, left);

		add_pattern(script, (char[]){singles[at], '\0'});
		singles[at] = singles[left - 1];
	}
	/* Code without a section of its own moves as a block. lld needs some left in .text. */
	g_string_append_printf(script,
			       "\t\t. = ALIGN(%d); . += %u; *(EXCLUDE_FILE(*crt*) .text)\n"
			       "\t}\n} INSERT BEFORE .text;\n",
			       LINE, 4 * spread(layout, LINE / 4));
	return g_string_free(script, FALSE);
}

BuildFlags shuffle_flags(ShuffleMethod method, unsigned layout, const char *architecture,
			 Arena *arena)
{
	unsigned nops = count_nops(layout, architecture);
	/* All before the entry, so that none is executed. The compiler still aligns as it would. */
	char *shift =
		arena_keep(arena, g_strdup_printf("-fpatchable-function-entry=%u,%u", nops, nops));

	if (method == SHUFFLE_BY_COMPILER)
		return (BuildFlags){shift};
	return (BuildFlags){
		arena_keep(arena, g_strjoin(" ", "-ffunction-sections",
					    method == SHUFFLE_ALL ? shift : NULL, NULL)),
		.linker_script = arena_keep(arena, write_script(layout))};
}
