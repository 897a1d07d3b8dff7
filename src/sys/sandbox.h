/*
 * Command lines for bubblewrap. A confined command has no network, sees no other process, and finds
 * only the system's programs, an empty /tmp, and what is mounted for it here.
 */
#pragma once

#include "sys/error.h"

/* Absolute paths. Both vectors end with NULL. */
typedef struct {
	char **readable;
	char **hidden;               /* even within what is readable */
	const char *folder, *target; /* one more that is readable, at another path; or NULL */
} SandboxPaths;

typedef struct Sandbox Sandbox;

/* `paths` must outlive it. */
Sandbox *sandbox_new(const SandboxPaths *paths);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

/* Makes all of a folder appear at `target`. The command cannot replace the folder itself. */
void sandbox_mount(Sandbox *sandbox, const char *folder, const char *target, bool is_writable);

/* What runs `argv` in `folder`. Start it with the environment below. */
char **sandbox_command(const Sandbox *sandbox, const char *folder, const char *const *argv,
		       GError **error);

/*
 * Changes to our environment, as Command has them: all goes but the search path and the locale.
 * They are for bubblewrap itself, whose environment the command can read.
 */
char **sandbox_environment(void);

/* Fails, with the remedy, if no command can be confined here. */
bool sandbox_check(const SandboxPaths *paths, GError **error);
