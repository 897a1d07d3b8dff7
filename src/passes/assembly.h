/* Functions in a compiler's assembly. A function is a canonical name, and includes its clones. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The symbols under which the file defines the function. */
GPtrArray *assembly_symbols(const char *assembly, const char *function);

/* Its instructions, alignments and the labels that they use, cleaned; "" if it is not there. */
char *assembly_function(const char *assembly, const char *function);

/* Whether two files have the same code for it, but for the numbers of labels. */
bool assembly_same(const char *one, const char *two, const char *function);

/* The other functions that mention it. */
GPtrArray *assembly_callers(const char *assembly, const char *function);

bool symbol_is_of(const char *symbol, const char *function);

/* The last word of a function's name, which its symbol has too; "" for an operator. */
char *function_identifier(const char *function);
