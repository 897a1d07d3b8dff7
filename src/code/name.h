/* The names under which functions are shown, counted and fingerprinted. */
#pragma once

/*
 * A C++ or Rust symbol as its source spells it; any other name is copied. C++ keeps its parameter
 * types, so that overloads differ, and Rust loses its hashes, demangled or not. Clone suffixes,
 * "@plt" and the " [file.c]" of a static function are kept, and "@VERSION" is dropped. Free with
 * g_free().
 */
char *name_demangle(const char *symbol);

/*
 * The same without clone suffixes (.part, .cold, .isra, .constprop, .llvm and the like, or a
 * demangler's " [clone .cold]"): the one key of a function in profiles, the database and code
 * maps. A canonical name is its own canonical name.
 */
char *name_canonical(const char *symbol);

/* The canonical name without the numbers of its lambdas and the versions of its namespaces. */
char *name_unnumbered(const char *symbol);
