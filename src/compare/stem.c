#include "compare/stem.h"

#include "stats/memory.h"

#include <ctype.h>
#include <stdbool.h>

/* Of Go's closures, of OpenMP's regions and of Java's lambdas. */
static bool follows_a_counted_word(const char *name, const char *at)
{
	static const char *const words[] = {".func", ".gowrap", ".deferwrap", "._omp_fn.", "$"};

	for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
		size_t length = strlen(words[i]);

		if ((size_t)(at - name) >= length && memcmp(at - length, words[i], length) == 0)
			return true;
	}
	return false;
}

/* How many characters from `at` on are a version or an ordinal. */
static size_t variable_part(const char *name, const char *at)
{
	size_t digits = strspn(at, "0123456789_");

	if (at[0] == ' ' && at[1] == '[')
		return 1;
	if (*at == '[')
		return at[1] == ']' ? 0 : strcspn(at, "]") + (strchr(at, ']') != NULL);
	/* A Go module has no version in its path until its second. */
	if (at[0] == '/' && at[1] == 'v' && isdigit((unsigned char)at[2])) {
		size_t length = 2 + strspn(at + 2, "0123456789");

		return at[length] == '.' || at[length] == '/' ? length : 0;
	}
	if (at == name || !isdigit((unsigned char)*at))
		return 0;

	bool starts_word = at - name < 2 || !isalnum((unsigned char)at[-2]);

	if (at[-1] == '#' || (at[-1] == '_' && at - name >= 2 && at[-2] == '$'))
		return digits;
	if (follows_a_counted_word(name, at))
		return isalpha((unsigned char)at[digits]) ? 0 : digits;
	/* The line in "parse (lexer.py:12)". */
	if (at[-1] == ':' && strcmp(at + digits, ")") == 0)
		return digits;
	if (at[-1] == '_' || (tolower((unsigned char)at[-1]) == 'v' && starts_word))
		return strncmp(at + digits, "::", 2) == 0 ? digits : 0;
	return 0;
}

char *name_stem(const char *name)
{
	char *stem = NEW(char, strlen(name) + 1), *end = stem;

	for (const char *at = name; *at;) {
		size_t skipped = variable_part(name, at);

		if (!skipped)
			*end++ = *at++;
		at += skipped;
	}
	return stem;
}

char *name_leaf(const char *name)
{
	char *leaf = NEW(char, strlen(name) + 1), *end = leaf;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += strchr("<({[", *at) != NULL;
		if (depth == 0 && *at == ':')
			end = leaf;
		else if (depth == 0)
			*end++ = *at;
		depth -= depth > 0 && strchr(">)}]", *at);
	}
	*end = 0;
	return leaf;
}
