#include "passes/assembly.h"

#include "code/name.h"
#include "passes/ir.h"
#include "passes/pattern.h"

bool symbol_is_of(const char *symbol, const char *function)
{
	g_autofree char *name = name_canonical(symbol);

	return g_str_equal(name, function);
}

char *function_identifier(const char *function)
{
	if (pattern_matches("\\boperator\\b|\\{lambda", function))
		return g_strdup("");

	g_autofree char *bare = pattern_replace(
		"(<(?:[^<>]++|(?1))*>)|(\\((?:[^()]++|(?2))*\\))|\\[[^]]*]| (const|volatile)\\b",
		function, "");
	char *word = pattern_find("([\\w$]+)[^\\w$]*\\z", bare);
	return word ? word : g_strdup("");
}

GPtrArray *assembly_symbols(const char *assembly, const char *function)
{
	GPtrArray *symbols =
		pattern_find_all("^\\s*\\.type\\s+([^\\s,]+),\\s*[@%]function", assembly);

	for (unsigned i = symbols->len; i-- > 0;)
		if (!symbol_is_of(symbols->pdata[i], function))
			g_ptr_array_remove_index(symbols, i);
	return symbols;
}

static bool is_among(const GPtrArray *names, const char *name)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}

/* The symbol that a line defines, unless it is local to the assembler. */
static char *defined_symbol(const char *line)
{
	return *line == '.' || g_ascii_isspace(*line) ? NULL : pattern_find("^([\\w.$]+):", line);
}

static char *without_unused_labels(char *code)
{
	g_autoptr(GPtrArray) uses = pattern_find_all("(?<!^)(\\.L[\\w.$]+)", code);
	g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
	GString *out = g_string_new(NULL);

	for (unsigned i = 0; i < uses->len; i++)
		g_hash_table_add(used, uses->pdata[i]);
	for (char *rest = code, *line; (line = next_line(&rest));) {
		g_autofree char *label = pattern_find("^(\\.L[\\w.$]+):", line);

		if (!label || g_hash_table_contains(used, label))
			g_string_append_printf(out, "%s\n", line);
	}
	return g_string_free(out, false);
}

char *assembly_function(const char *assembly, const char *function)
{
	g_autoptr(GPtrArray) symbols = assembly_symbols(assembly, function);
	g_autoptr(GString) code = g_string_new(NULL);
	g_autofree char *copy = g_strdup(assembly);
	bool inside = false;

	for (char *rest = copy, *line; (line = next_line(&rest));) {
		g_autofree char *symbol = defined_symbol(line);

		inside |= symbol && is_among(symbols, symbol);
		if (!inside)
			continue;
		if (pattern_matches("^\\s+\\.size\\s", line))
			inside = false;
		else if (!pattern_matches("^\\s+\\.(?!p2align|inst)", line))
			g_string_append_printf(code, "%s\n", line);
	}

	g_autofree char *clean = ir_clean(IR_ASSEMBLY, code->str);
	return without_unused_labels(clean);
}

bool assembly_same(const char *one, const char *two, const char *function)
{
	g_autofree char *first = assembly_function(one, function);
	g_autofree char *second = assembly_function(two, function);

	return ir_equal(IR_ASSEMBLY, first, second);
}

GPtrArray *assembly_callers(const char *assembly, const char *function)
{
	g_autoptr(GPtrArray) symbols = assembly_symbols(assembly, function);
	GPtrArray *callers = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *copy = g_strdup(assembly), *current = NULL;

	for (char *rest = copy, *line; (line = next_line(&rest));) {
		g_autofree char *symbol = defined_symbol(line);
		g_autofree char *target =
			pattern_find("^\\s+\\w+\\s+([\\w.$]+)(@PLT)?\\s*(#|//|$)", line);

		if (symbol) {
			g_free(current);
			current = name_canonical(symbol);
		} else if (target && current && is_among(symbols, target) &&
			   !g_str_equal(current, function) && !is_among(callers, current)) {
			g_ptr_array_add(callers, g_strdup(current));
		}
	}
	return callers;
}
