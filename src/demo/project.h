/* The small project that `bisect demo` hunts in: a history from tag v1 to tag v2, and its job. */
#pragma once

#include "sys/error.h"

typedef struct {
	char *job_path;
	char *culprit;    /* the commit that was made slow */
	char *tests_only; /* the next one */
} DemoProject;

void demo_project_clear(DemoProject *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DemoProject, demo_project_clear)

/* Replaces an earlier demo in `folder`, and refuses to replace anything else. */
bool demo_project_make(DemoProject *project, const char *folder, GError **error);
