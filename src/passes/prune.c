#include "passes/prune.h"

#include "passes/pattern.h"

#define TOKEN "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|^#.*|[\\w$]+|\\S"
#define NOT_A_NAME                                                                                 \
	"^(\\W|\\d|(__)?(struct|union|enum|attribute|asm|typeof|sizeof|extension|inline|static|"   \
	"extern|typedef|const|volatile|restrict|void|char|short|int|long|float|double|(un)?"       \
	"signed)(__)?$)"

typedef struct {
	int start, end;
	GPtrArray *declares, *mentions; /* of tokens */
} Declaration;

typedef struct {
	GPtrArray *words;
	GArray *ends; /* int */
} Tokens;

static const char *word_at(const Tokens *tokens, unsigned index)
{
	return index < tokens->words->len ? tokens->words->pdata[index] : " ";
}

/* As in "int NAME;", "struct NAME {", "NAME(int)" and "void (*NAME)(int)". */
static bool is_declared(const Tokens *tokens, unsigned at, int parentheses)
{
	const char *next = word_at(tokens, at + 1);

	if (pattern_matches(NOT_A_NAME, word_at(tokens, at)))
		return false;
	if (parentheses > 0)
		return *word_at(tokens, at - 1) == '*' && *word_at(tokens, at - 2) == '(';
	if (*next == '(')
		return *word_at(tokens, at + 2) != '*';
	return strchr(";,[={}:", *next) || g_str_equal(next, "__attribute__");
}

/* Reads up to a semicolon, or to the end of a function or namespace. Gives the next token. */
static unsigned read_declaration(const Tokens *tokens, unsigned at, Declaration *declaration)
{
	int braces = 0, parentheses = 0;
	bool is_enum = false, needs_semicolon = false;

	for (; at < tokens->words->len; at++) {
		char *word = tokens->words->pdata[at];
		bool is_top = braces == 0 && parentheses == 0;

		if (is_top && *word == '{' && *word_at(tokens, at - 1) == ')')
			needs_semicolon = is_enum = false;
		else if (is_top && pattern_matches("^(struct|union|enum|class|=)$", word))
			needs_semicolon = true;
		is_enum |= is_top && g_str_equal(word, "enum");
		braces += (*word == '{') - (*word == '}');
		parentheses += (*word == '(') - (*word == ')');
		g_ptr_array_add(declaration->mentions, word);
		if (braces <= is_enum && is_declared(tokens, at, parentheses))
			g_ptr_array_add(declaration->declares, word);
		declaration->end = g_array_index(tokens->ends, int, at);
		if (braces <= 0 && parentheses <= 0 &&
		    (*word == ';' || *word == '#' || (*word == '}' && !needs_semicolon)))
			return at + 1;
	}
	return at;
}

static bool has_any(const GPtrArray *words, GHashTable *wanted)
{
	for (unsigned i = 0; i < words->len; i++)
		if (g_hash_table_contains(wanted, words->pdata[i]))
			return true;
	return false;
}

/* Follows `names` to their declarations and on to what those mention; or upwards, to users. */
static void follow(GArray *declarations, GHashTable *names, bool upwards)
{
	for (bool grew = true; grew;) {
		grew = false;
		for (unsigned i = declarations->len; i-- > 0;) {
			Declaration *each = &g_array_index(declarations, Declaration, i);
			const GPtrArray *from = upwards ? each->mentions : each->declares;
			const GPtrArray *to = upwards ? each->declares : each->mentions;

			if (!has_any(from, names))
				continue;
			for (unsigned j = 0; j < to->len; j++)
				grew |= g_hash_table_add(names, to->pdata[j]);
		}
	}
}

char *prune_source(const char *source, const char *identifier, bool and_users)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) ends = g_array_new(false, false, sizeof(int));
	g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(Declaration));
	g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GMatchInfo) match = NULL;
	const Tokens tokens = {words, ends};
	GString *out = g_string_new(NULL);
	int end = 0;

	for (g_regex_match(pattern(TOKEN), source, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_match_info_fetch_pos(match, 0, NULL, &end);
		g_ptr_array_add(words, g_match_info_fetch(match, 0));
		g_array_append_val(ends, end);
	}
	end = 0;
	for (unsigned at = 0; at < words->len;) {
		Declaration declaration = {end, end, g_ptr_array_new(), g_ptr_array_new()};

		at = read_declaration(&tokens, at, &declaration);
		end = declaration.end;
		g_array_append_val(declarations, declaration);
	}
	g_hash_table_add(needed, (char *)identifier);
	if (and_users)
		follow(declarations, needed, true);
	follow(declarations, needed, false);
	for (unsigned i = 0; i < declarations->len; i++) {
		const Declaration *each = &g_array_index(declarations, Declaration, i);
		int start = each->start + (out->len ? 0 : (int)strspn(source + each->start, " \n"));

		if (has_any(each->declares, needed))
			g_string_append_len(out, source + start, each->end - start);
		g_ptr_array_unref(each->declares);
		g_ptr_array_unref(each->mentions);
	}
	return g_string_free(g_string_append_c(out, '\n'), false);
}
