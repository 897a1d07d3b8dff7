/* Where things are in the state folder. docs/disk.md describes each. All results are owned. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Those up to STATE_BUILDERS are trimmed by gc, which lists them in this order. */
typedef enum {
	STATE_PAYLOADS,
	STATE_ARTIFACTS,
	STATE_LOGS,
	STATE_PROFILES,
	STATE_PREFIXES,
	STATE_BUILDERS,
	STATE_CHECKSUMS,
	STATE_MANIFESTS,
	STATE_MIRRORS,
	STATE_OUTBOX,
	STATE_REPORTS,
	STATE_WORK,
	STATE_WRITTEN,
	STATE_FORGES,
} StateFolder;

const char *state_folder_name(StateFolder folder);
char *state_folder(const char *state, StateFolder folder);

/* An entry of a folder. With a NULL `state` it is relative, as the database keeps paths. */
char *state_entry(const char *state, StateFolder folder, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* From such a relative path to an absolute one. NULL stays NULL. */
char *state_resolve(const char *state, const char *relative);

char *state_database(const char *state);

/* What a board receives of the payload with an identity, and its code map. */
char *state_payload_files(const char *state, const char *identity);
char *state_payload_map(const char *state, const char *identity);

/* A worker's "lock", which holds its pid; its "log"; and, once it is done, its "result". */
char *state_attempt_file(const char *state, int64_t attempt, const char *suffix);

/* Whether an absolute path is in a checkout, a prefix or a payload of the state folder. */
bool state_holds_builds_at(const char *state, const char *path);

#define STATE_OUTSIDE_REMEDY                                                                       \
	"copy it into the payload and reach it by a relative path, as with -Wl,-rpath,'$ORIGIN'"
