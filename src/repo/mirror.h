/*
 * A private copy of a repository, under STATE/mirrors. The original is only ever read.
 * Commits are passed as full ids. Any number of processes may use a mirror at once, but one that
 * is open must not be used on both sides of a fork.
 */
#pragma once

#include "sys/error.h"

typedef struct Mirror Mirror;

/* `url` is a URL or an absolute path. Creates an empty mirror if need be, and fetches nothing. */
Mirror *mirror_open(const char *state, const char *url, GError **error);

/* For readers, who must create nothing: fails if the repository was never fetched. */
Mirror *mirror_open_existing(const char *state, const char *url, GError **error);

/* Where its objects are, whether or not it exists. */
char *mirror_objects_folder(const char *state, const char *url);

void mirror_free(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_free)

/* Seconds that each fetch may take. The default is an hour. */
void mirror_set_time_limit(Mirror *mirror, double seconds);

/*
 * Follows the original's branches and tags, through force-pushes too. Refuses a shallow, partial or
 * SHA-256 repository. A remote that cannot be reached is ERROR_TRANSIENT. May block.
 */
bool mirror_fetch(Mirror *mirror, GError **error);

/*
 * The full id of a revision or branch, as git reads it in the original (as of the last fetch, for a
 * remote). That commit and its history then stay in the mirror for good. May block.
 */
char *mirror_resolve(Mirror *mirror, const char *revision, GError **error);

/* The same for a commit that has not landed, whose .mailmap must not say where mail goes. */
char *mirror_resolve_unlanded(Mirror *mirror, const char *revision, GError **error);

/* For readers: the id of a revision, or NULL. It fetches nothing and keeps nothing. */
char *mirror_look_up(Mirror *mirror, const char *revision);

/* The same in every mirror of a state folder, as of its last fetch. The vector ends with NULL. */
char **mirrors_look_up(const char *state, const char *revision);

bool mirror_has_commit(Mirror *mirror, const char *commit);
