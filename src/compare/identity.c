#include "compare/identity.h"

#include "compare/stem.h"
#include "stats/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The names of one payload while they are matched. */
typedef struct {
	Catalog *catalog;
	Mention *mentions;
	Name *spelled; /* by mention */
	size_t count;
	size_t known; /* Names from this one on are new */
	bool *taken;  /* by function */
} Matching;

static Name add_key(Catalog *catalog, char *key)
{
	Name name = names_add(&catalog->keys, key);

	free(key);
	return name;
}

static Name add_spelling(Catalog *catalog, const char *text)
{
	size_t count = catalog->names.count;
	Name name = names_add(&catalog->names, text);

	if (name == count) {
		Spelling spelling = {name, add_key(catalog, name_stem(text)), 0};

		spelling.leaf = add_key(catalog, name_leaf(catalog->keys.texts[spelling.stem]));
		APPEND(catalog->spellings, count, spelling);
	}
	return name;
}

/* Where the function with a fingerprint is remembered. A new place is given `first`. */
static Name *function_with_code(Catalog *catalog, uint64_t fingerprint, Name first)
{
	char text[17];
	size_t count = catalog->fingerprints.count;

	snprintf(text, sizeof text, "%" PRIx64, fingerprint);

	Name index = first == NO_NAME ? names_find(&catalog->fingerprints, text)
				      : names_add(&catalog->fingerprints, text);

	if (index == count)
		APPEND(catalog->by_code, count, first);
	return index == NO_NAME ? NULL : &catalog->by_code[index];
}

static void claim(Matching *matching, size_t mention, Name function)
{
	if (matching->mentions[mention].function == NO_NAME && function < matching->known &&
	    !matching->taken[function]) {
		matching->mentions[mention].function = function;
		matching->taken[function] = true;
	}
}

/* Two functions that swap their bodies do not swap their identities, unless they are siblings. */
static void match_by_code(Matching *matching, bool siblings)
{
	for (size_t i = 0; i < matching->count; i++) {
		uint64_t code = matching->mentions[i].fingerprint;
		Name *function = code ? function_with_code(matching->catalog, code, NO_NAME) : NULL;
		Name name = matching->spelled[i];

		if (function && *function != NO_NAME &&
		    (siblings ? catalog_are_siblings(matching->catalog, name, *function)
			      : name >= matching->known))
			claim(matching, i, *function);
	}
}

/* A function's first spelling has the first claim on it. */
static void match_by_name(Matching *matching)
{
	for (int first = 1; first >= 0; first--) {
		for (size_t i = 0; i < matching->count; i++) {
			Name name = matching->spelled[i];
			Name usual = matching->catalog->spellings[name].usual;

			if (!first || usual == name)
				claim(matching, i, usual);
		}
	}
}

static Name key_of(const Matching *matching, Name name, bool leaf)
{
	return leaf ? matching->catalog->spellings[name].leaf
		    : matching->catalog->spellings[name].stem;
}

static void match_by_key(Matching *matching, bool leaf)
{
	struct Rivals {
		unsigned old, new;
		Name function;
	} *by_key = NEW(struct Rivals, matching->catalog->keys.count);

	for (Name name = 0; name < matching->known; name++) {
		if (matching->catalog->spellings[name].usual == name && !matching->taken[name]) {
			by_key[key_of(matching, name, leaf)].old++;
			by_key[key_of(matching, name, leaf)].function = name;
		}
	}
	for (size_t i = 0; i < matching->count; i++)
		by_key[key_of(matching, matching->spelled[i], leaf)].new +=
			matching->mentions[i].function == NO_NAME;
	for (size_t i = 0; i < matching->count; i++) {
		struct Rivals rivals = by_key[key_of(matching, matching->spelled[i], leaf)];

		if (matching->mentions[i].solid && rivals.old == 1 && rivals.new == 1)
			claim(matching, i, rivals.function);
	}
	free(by_key);
}

/* For a function whose own name stands for another here, as when a lambda is put before others. */
static Name spare_function(Matching *matching, Name name)
{
	while (name < matching->known &&
	       (matching->taken[name] || matching->catalog->spellings[name].usual != name)) {
		const char *text = matching->catalog->names.texts[name];
		Spelling like = matching->catalog->spellings[name];
		char *primed = NEW(char, strlen(text) + 2);

		snprintf(primed, strlen(text) + 2, "%s'", text);
		name = add_spelling(matching->catalog, primed);
		matching->catalog->spellings[name].stem = like.stem;
		free(primed);
	}
	if (name < matching->known)
		matching->taken[name] = true;
	return name;
}

static void remember(Matching *matching, Meanings *meanings, size_t index)
{
	Catalog *catalog = matching->catalog;
	Mention *mention = &matching->mentions[index];
	Name name = matching->spelled[index];

	if (meanings->functions[name] != NO_NAME)
		mention->function = meanings->functions[name];
	if (mention->function == NO_NAME)
		mention->function = spare_function(matching, name);
	if (name >= matching->known)
		catalog->spellings[name].usual = mention->function;
	meanings->functions[name] = mention->function;
	if (mention->fingerprint) {
		Name *owner = function_with_code(catalog, mention->fingerprint, mention->function);

		*owner = *owner == mention->function ? *owner : NO_NAME;
	}
}

static void match(Matching *matching, Meanings *meanings)
{
	size_t count = matching->catalog->names.count;
	Name *functions = NEW(Name, count);

	matching->taken = NEW(bool, count);
	for (Name name = 0; name < count; name++) {
		functions[name] = name < meanings->count ? meanings->functions[name] : NO_NAME;
		if (functions[name] != NO_NAME)
			matching->taken[functions[name]] = true;
	}
	free(meanings->functions);
	*meanings = (Meanings){functions, count};
	match_by_code(matching, true);
	match_by_name(matching);
	match_by_code(matching, false);
	match_by_key(matching, false);
	match_by_key(matching, true);
	for (size_t i = 0; i < matching->count; i++)
		remember(matching, meanings, i);
	free(matching->taken);
}

void catalog_identify(Catalog *catalog, Meanings *meanings, Mention *mentions, size_t count)
{
	Matching matching = {catalog, mentions, NEW(Name, count), count, catalog->names.count};
	bool has_news = false;

	for (size_t i = 0; i < count; i++) {
		Name name = matching.spelled[i] = add_spelling(catalog, mentions[i].text);

		mentions[i].function = name < meanings->count ? meanings->functions[name] : NO_NAME;
		has_news |= mentions[i].function == NO_NAME;
	}
	if (has_news)
		match(&matching, meanings);
	free(matching.spelled);
}

void catalog_deinit(Catalog *catalog)
{
	names_deinit(&catalog->names);
	names_deinit(&catalog->keys);
	names_deinit(&catalog->fingerprints);
	scalars_deinit(&catalog->scalars);
	free(catalog->spellings);
	free(catalog->by_code);
}

Name catalog_find(const Catalog *catalog, const char *text)
{
	Name name = names_find(&catalog->names, text);

	return name == NO_NAME ? NO_NAME : catalog->spellings[name].usual;
}

Name catalog_meaning(const Catalog *catalog, const Meanings *meanings, const char *text)
{
	Name name = names_find(&catalog->names, text);

	return name < meanings->count ? meanings->functions[name] : NO_NAME;
}

const char *catalog_spelling(const Catalog *catalog, const Meanings *meanings, Name function)
{
	if (function < meanings->count && meanings->functions[function] == function)
		return catalog->names.texts[function];
	for (Name name = 0; name < meanings->count; name++)
		if (meanings->functions[name] == function)
			return catalog->names.texts[name];
	return NULL;
}

bool catalog_are_siblings(const Catalog *catalog, Name one, Name other)
{
	return catalog->spellings[one].stem == catalog->spellings[other].stem;
}
