#include "render/short_name.h"

#include <stdbool.h>
#include <string.h>

/* In bytes. A name of the first length leaves a subject line room for the slowdown. */
enum { SHORT_ENOUGH = 56, LONGEST = 96, MOST_ALIKE = 200 };

#define ELLIPSIS "..."
#define ANONYMOUS "(anonymous namespace)::"

/* What becomes of each byte of a name. A run of elided ones leaves an ellipsis. */
typedef enum { KEPT, ELIDED, DROPPED } Fate;

typedef struct {
	size_t start, end;
} Span;

typedef struct {
	const char *name;
	size_t length, shown;
	guint8 *fates;
	GArray *lists;  /* the insides of the outermost brackets, as Span */
	GArray *scopes; /* the offset after each "::" up to the parameters */
	size_t start;   /* after the return type */
} Outline;

static bool is_word(char character)
{
	return g_ascii_isalnum(character) || character == '_' || (character & 0x80);
}

/* The length of "operator<<" or the like, whose brackets open nothing; else 0. */
static size_t operator_length(const char *name, size_t at)
{
	const char *sign = name + at;

	if (*sign != 'o' || strncmp(sign, "operator", strlen("operator")) != 0 ||
	    (at && is_word(sign[-1])))
		return 0;
	sign += strlen("operator");
	if (is_word(*sign))
		return 0;
	return strlen("operator") +
	       (strncmp(sign, "()", 2) == 0 ? 2 : strspn(sign, "<>=-+*/%^&|~!,"));
}

/* The offset of the bracket that closes the one at `open`, or of the end. */
static size_t closing(const char *name, size_t open)
{
	size_t at = open, angles = 0, rounds = 0;

	for (; name[at]; at++) {
		at += MAX(operator_length(name, at), 1) - 1;
		/* Within round brackets, "<" may be a comparison. */
		if (name[at] == '(' || (name[at] == ')' && rounds))
			rounds += name[at] == '(' ? 1 : -1;
		else if (!rounds && (name[at] == '<' || name[at] == '>'))
			angles += name[at] == '<' ? 1 : -1;
		if (!angles && !rounds)
			break;
	}
	return at;
}

static void set_fate(Outline *outline, size_t start, size_t end, Fate fate)
{
	for (size_t at = start; at < end; at++) {
		outline->shown -= outline->fates[at] == KEPT;
		outline->fates[at] = fate;
	}
	outline->shown += fate == ELIDED ? strlen(ELLIPSIS) : 0;
}

static void read_outline(Outline *outline)
{
	const char *name = outline->name;
	bool has_parameters = false, in_operator = false;
	size_t last_word = 0;

	for (size_t at = 0; at < outline->length; at++) {
		size_t sign = operator_length(name, at);
		bool follows_name = at && (in_operator || name[at - 1] != ' ');

		if (sign) {
			in_operator = true;
			at += sign - 1;
		} else if (strncmp(name + at, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
			set_fate(outline, at, at + strlen(ANONYMOUS), DROPPED);
			at += strlen(ANONYMOUS) - 1;
		} else if (name[at] == '(' || (name[at] == '<' && follows_name)) {
			/* Rust's "<Type as Trait>" and objdump's "<name>" follow none, and stay. */
			Span list = {at + 1, closing(name, at)};

			if (name[at] == '(' && follows_name && !has_parameters) {
				has_parameters = true;
				outline->start = last_word;
			}
			g_array_append_val(outline->lists, list);
			at = list.end;
		} else if (!has_parameters && !in_operator && name[at] == ' ') {
			last_word = at + 1;
		} else if (!has_parameters && !in_operator && strncmp(name + at, "::", 2) == 0) {
			g_array_append_val(outline->scopes, (size_t){at + 2});
		}
	}
	if (!has_parameters && strchr(name, '<') == name)
		g_array_set_size(outline->scopes, 0);
}

static int compare_longest_first(const void *one, const void *other)
{
	const Span *a = one, *b = other;
	size_t first = a->end - a->start, second = b->end - b->start;

	return (first < second) - (first > second);
}

static void elide_lists(Outline *outline, size_t start)
{
	g_array_sort(outline->lists, compare_longest_first);
	for (guint i = 0; i < outline->lists->len && outline->shown > SHORT_ENOUGH; i++) {
		Span list = g_array_index(outline->lists, Span, i);

		if (list.start > start && list.end - list.start > strlen(ELLIPSIS))
			set_fate(outline, list.start, list.end, ELIDED);
	}
}

/* A method keeps its class. */
static void drop_scopes(Outline *outline)
{
	for (guint i = 0; i + 1 < outline->scopes->len && outline->shown > SHORT_ENOUGH; i++)
		set_fate(outline, 0, g_array_index(outline->scopes, size_t, i), DROPPED);
}

static bool is_inside_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void elide_middle(Outline *outline)
{
	size_t start = 0, end = outline->length;

	for (size_t kept = 0; start < end && kept < LONGEST / 2; start++)
		kept += outline->fates[start] == KEPT;
	for (size_t kept = 0; start < end && kept < LONGEST / 3; end--)
		kept += outline->fates[end - 1] == KEPT;
	while (start < end && is_inside_character(outline->name[start]))
		start++;
	while (start < end && is_inside_character(outline->name[end]))
		end--;
	set_fate(outline, start, end, ELIDED);
}

/* Keeps the word in which the name parts from another, or the sign and the word after it. */
static void keep_difference(Outline *outline, const char *other)
{
	const char *name = outline->name;
	size_t start = 0;

	while (name[start] && name[start] == other[start])
		start++;

	size_t end = start + strspn(name + start, ",*&< ");
	while (start && (is_word(name[start - 1]) || name[start - 1] == ':'))
		start--;
	while (is_word(name[end]) || name[end] == ':')
		end++;
	memset(outline->fates + start, KEPT, end - start);
}

static char *spell(const Outline *outline)
{
	GString *text = g_string_new(NULL);

	for (size_t at = 0; at < outline->length; at++) {
		Fate fate = outline->fates[at], before = at ? outline->fates[at - 1] : DROPPED;
		bool ends_word = before == KEPT && is_word(outline->name[at - 1]);

		if (fate == KEPT)
			g_string_append_c(text, outline->name[at]);
		else if (fate == ELIDED ? before != ELIDED : ends_word)
			g_string_append(text, ELLIPSIS);
	}
	return g_string_free(text, FALSE);
}

static char *shorten(const char *name, ShortenWhat what, const GPtrArray *alike)
{
	size_t length = strlen(name);

	if (length <= SHORT_ENOUGH)
		return g_strdup(name);

	g_autofree guint8 *fates = g_malloc0(length);
	g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(Span));
	g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(size_t));
	Outline outline = {name, length, length, fates, lists, scopes};

	read_outline(&outline);

	size_t start = what == SHORTEN_NAMES ? outline.start : 0;
	set_fate(&outline, 0, start, DROPPED);
	elide_lists(&outline, start);
	if (what == SHORTEN_NAMES)
		drop_scopes(&outline);
	if (outline.shown > LONGEST)
		elide_middle(&outline);
	for (guint i = 0; alike && i < alike->len; i++)
		if (!g_str_equal(name, alike->pdata[i]))
			keep_difference(&outline, alike->pdata[i]);
	return spell(&outline);
}

char *name_shorten(const char *name)
{
	return name ? shorten(name, SHORTEN_NAMES, NULL) : NULL;
}

struct ShortNames {
	ShortenWhat what;
	GHashTable *by_name;  /* to its short name */
	GHashTable *by_short; /* to the names that have it alone; NULL once they are told apart */
};

ShortNames *short_names_new(ShortenWhat what)
{
	ShortNames names = {what, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
			    g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_ptr_array_unref)};

	return g_memdup2(&names, sizeof names);
}

void short_names_free(ShortNames *names)
{
	g_hash_table_unref(names->by_name);
	g_clear_pointer(&names->by_short, g_hash_table_unref);
	g_free(names);
}

void short_names_add(ShortNames *names, const char *name)
{
	if (!name || g_hash_table_contains(names->by_name, name))
		return;

	char *alone = shorten(name, names->what, NULL);
	GPtrArray *alike = g_hash_table_lookup(names->by_short, alone);

	if (!alike) {
		alike = g_ptr_array_new();
		g_hash_table_insert(names->by_short, g_strdup(alone), alike);
	}
	g_ptr_array_add(alike, (char *)name);
	g_hash_table_insert(names->by_name, (char *)name, alone);
}

static bool is_taken_alone(const ShortNames *names, const char *shown)
{
	const GPtrArray *alike = g_hash_table_lookup(names->by_short, shown);

	return alike && alike->len == 1;
}

/* Whatever would still look like another name stays whole. */
static void tell_apart(ShortNames *names, const GPtrArray *alike, GHashTable *taken)
{
	for (guint i = 0; alike->len > 1 && i < alike->len; i++) {
		char *name = alike->pdata[i];
		char *own = alike->len <= MOST_ALIKE ? shorten(name, names->what, alike) : NULL;

		if (!own || g_hash_table_contains(taken, own) || is_taken_alone(names, own)) {
			g_free(own);
			own = g_strdup(name);
		}
		g_hash_table_insert(names->by_name, name, own);
		g_hash_table_add(taken, own);
	}
}

const char *short_names_get(ShortNames *names, const char *name)
{
	if (names->by_short) {
		g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
		GHashTableIter groups;
		void *alike;

		g_hash_table_iter_init(&groups, names->by_short);
		while (g_hash_table_iter_next(&groups, NULL, &alike))
			tell_apart(names, alike, taken);
		g_clear_pointer(&names->by_short, g_hash_table_unref);
	}

	const char *known = name ? g_hash_table_lookup(names->by_name, name) : NULL;
	return known ? known : name;
}
