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
