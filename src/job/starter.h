/* The first job file of a project. */
#pragma once

#include "sys/json.h"

typedef struct {
	const char *repo;   /* a URL or an absolute path */
	const char *branch; /* or NULL */
	const char *name;   /* NULL: the repository's */
	const char *run;    /* NULL: a guess */
	const char *folder; /* where the job file will be; absolute */
} Starter;

/* The file's text. The build command suits the build system that the repository seems to use. */
char *starter_make(const Starter *starter, GError **error);

/* Its name, or NULL if none is recognised, as for a URL or a bare repository. */
const char *starter_build_system(const char *repo);

/* The top of the git checkout that holds the folder, or NULL. */
char *starter_find_checkout(const char *folder);
