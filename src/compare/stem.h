/* The parts of a demangled name that outlive a rename. Results are to be freed. */
#pragma once

/*
 * Without the versions of namespaces and modules (`v10::`, `icu_72::`, `/v2`), the ordinals of
 * lambdas and closures (`#2`, `$_1`, `.func1`), a line number, and what stands in square brackets,
 * such as ABI tags and the file of a static function.
 */
char *name_stem(const char *name);

/* The last component, without template arguments and parameters: `copy` of `a::copy<b::c>(int)`. */
char *name_leaf(const char *name);
