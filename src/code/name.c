#include "code/name.h"

#include "elf/tables.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#define CLONE_MARK " [clone "

typedef struct {
	GString *text;
	jmp_buf too_long;
} Demangling;

/* Back references let a short symbol spell a name of any length, so the demangler is cut off. */
static void collect(const char *text, size_t length, void *data)
{
	Demangling *demangling = data;

	if (demangling->text->len + length > ELF_NAME_LIMIT)
		longjmp(demangling->too_long, 1);
	g_string_append_len(demangling->text, text, length);
}

static bool demangle(GString *text, const char *symbol)
{
	Demangling demangling = {.text = text};

	if (setjmp(demangling.too_long))
		return false;
	/* Rust's older mangling is also valid C++, so Rust is asked first. */
	if (rust_demangle_callback(symbol, DMGL_PARAMS, collect, &demangling))
		return true;
	g_string_truncate(text, 0);
	return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI, collect, &demangling);
}

/* The start of a last " [...]", or the end of the text. */
static const char *last_bracket(const char *text, const char *end)
{
	const char *bracket = end > text && end[-1] == ']' ? memrchr(text, '[', end - text) : NULL;

	return bracket && bracket - text > 1 && bracket[-1] == ' ' ? bracket - 1 : end;
}

/* Where the " [clone .part.0] [clone .cold]" of a demangled name starts, or its end. */
static const char *clone_marks(const char *name, const char *end)
{
	for (;;) {
		const char *mark = last_bracket(name, end);

		if (mark == end || !g_str_has_prefix(mark, CLONE_MARK))
			return end;
		/* The space before the suffix stands in for a stem. */
		const char *stem = mark + strlen(CLONE_MARK) - 1;
		if (elf_name_stem_length(stem, end - 1 - stem) != 1)
			return end;
		end = mark;
	}
}

/* "@plt" is no version, and neither is the "@" of a C++ module's "f@module()". */
static const char *version_start(const char *name, const char *end)
{
	const char *at = memchr(name, '@', end - name);

	if (!at || at == name)
		return end;
	for (const char *c = at; c < end; c++)
		if (!g_ascii_isalnum(*c) && !strchr("@_.-", *c))
			return end;
	return at;
}

/*
 * Other demanglers keep what Rust derives from a crate's metadata, and so from its version: the
 * "::h0123456789abcdef" that ends an older name, and the "crate[0123456789abcdef]" of a newer one.
 */
static void drop_rust_hashes(GString *name)
{
	enum { DIGITS = 16, FEWEST_DIGITS = 12 }; /* the second kind loses its leading zeros */
	size_t hash = name->len - strlen("::h") - DIGITS;

	if (name->len > strlen("::h") + DIGITS && g_str_has_prefix(name->str + hash, "::h") &&
	    strspn(name->str + hash + strlen("::h"), "0123456789abcdef") == DIGITS)
		g_string_truncate(name, hash);

	char *to = name->str;
	for (const char *from = name->str; *from;) {
		size_t digits = *from == '[' ? strspn(from + 1, "0123456789abcdef") : 0;

		if (digits >= FEWEST_DIGITS && digits <= DIGITS &&
		    g_str_has_prefix(from + 1 + digits, "]::"))
			from += digits + strlen("[]");
		else
			*to++ = *from++;
	}
	g_string_truncate(name, to - name->str);
}

static char *spell(const char *symbol, bool keep_clones)
{
	const char *end = symbol + strlen(symbol);
	const char *qualifier = last_bracket(symbol, end);

	if (g_str_has_prefix(qualifier, CLONE_MARK))
		qualifier = end;
	if (qualifier == end && end - symbol > 4 && g_str_has_suffix(symbol, "@plt"))
		qualifier = end - strlen("@plt");

	const char *version = version_start(symbol, qualifier);
	size_t stem_length = elf_name_stem_length(symbol, clone_marks(symbol, version) - symbol);
	g_autofree char *stem = g_strndup(symbol, stem_length);
	GString *name = g_string_new(NULL);
	bool is_mangled = g_str_has_prefix(stem, "_Z") || g_str_has_prefix(stem, "_R");

	if (!is_mangled || !demangle(name, stem))
		g_string_assign(name, stem);
	drop_rust_hashes(name);
	if (keep_clones)
		g_string_append_len(name, symbol + stem_length, version - symbol - stem_length);
	g_string_append(name, qualifier);

	/* JSON and SQLite must hold the very same key. */
	char *valid = g_utf8_make_valid(name->str, name->len);
	g_string_free(name, true);
	return valid;
}

char *name_demangle(const char *symbol)
{
	return spell(symbol, true);
}

char *name_canonical(const char *symbol)
{
	return spell(symbol, false);
}

/* Whether digits at `at` count lambdas, closures or unnamed types: "#2", "$_1" or "'lambda0'". */
static bool is_ordinal(const char *name, const char *at)
{
	static const char *const marks[] = {"#", "$_", "'lambda", "'unnamed"};

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		size_t length = strlen(marks[i]);

		if ((size_t)(at - name) >= length && memcmp(at - length, marks[i], length) == 0)
			return true;
	}
	return false;
}

/* Whether they are the version of a namespace: "v10::", "_V2::", "__1::" or "abi_v3_11_2::". */
static bool is_version(const char *name, const char *at, const char *end)
{
	if (at == name || !g_str_has_prefix(end, "::"))
		return false;
	return at[-1] == '_' ||
	       (g_ascii_tolower(at[-1]) == 'v' && (at - 1 == name || !g_ascii_isalnum(at[-2])));
}

char *name_unnumbered(const char *symbol)
{
	g_autofree char *name = name_canonical(symbol);
	GString *kept = g_string_new(NULL);

	for (const char *at = name; *at;) {
		const char *end = at + (g_ascii_isdigit(*at) ? strspn(at, "0123456789_") : 1);

		if (!g_ascii_isdigit(*at) || !(is_ordinal(name, at) || is_version(name, at, end)))
			g_string_append_len(kept, at, end - at);
		at = end;
	}
	return g_string_free(kept, false);
}
