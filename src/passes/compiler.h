/* One compiler with one preprocessed file. Its strings live in its arena. */
#pragma once

#include "passes/result.h"
#include "sys/process.h"

typedef enum { FAMILY_GCC, FAMILY_CLANG } CompilerFamily;

typedef struct {
	Arena *arena;
	CompilerFamily family;
	const char *const *program; /* with the options that only find its parts on this machine */
	const char *const *options; /* all that bears on the code */
	const char *source;         /* the path of a .i, .ii or .ll file */
	const char *folder;         /* its own, to work in */
	const char *assembly;       /* what it makes of the source, once that is known */
	bool has_dumps;             /* GCC's, in the folder */
} Compiler;

/* Sets `program` and `options` from a driver's arguments, among which are no inputs. */
void compiler_set_command(Compiler *compiler, const char *const *program,
			  const char *const *arguments);

const char *const *compiler_options_but_debug(const Compiler *compiler);

/* For a command that a person gave: finds its family, and preprocesses `file` unless it is so. */
bool compiler_open(Compiler *compiler, const char *command, const char *file, GError **error);

/*
 * Compiles with more options, which may be NULL, and gives the output. What the compiler says goes
 * to COMPILER_LOG in the folder. If it fails, that is ERROR_FAILED.
 */
const char *compiler_run(const Compiler *compiler, const char *const *more, GError **error);
#define COMPILER_LOG "compiler.log"

/* Reads a file of the folder, which the caller frees. */
char *compiler_read(const Compiler *compiler, const char *name, GError **error);

/* NULL if it does not say. */
const char *compiler_version(const Compiler *compiler);

/* The base name of the driver. */
const char *compiler_name(const Compiler *compiler);

/* ".i", ".ii" or ".ll". */
const char *compiler_suffix(const Compiler *compiler);

/* Vectors that end in NULL, or are NULL: one after the other, and as words for a shell. */
const char **words_join(Arena *arena, const char *const *first, const char *const *second);
const char *words_quote(Arena *arena, const char *const *words);
