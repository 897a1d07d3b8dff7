/* A job and its builds, for the tests of build/point.h. */
#pragma once

#include "build/point.h"

/*
 * Loads a job whose one component, "cc", is the repository of that name, and whose one benchmark is
 * "b". The last three arguments are JSON members, with ' for ". Its commands can count their runs
 * with `echo >>$LEDGER`.
 */
Job *project_job(const char *name, const char *component, const char *benchmark, const char *more);

/* Builds revisions, separated by spaces. The request needs no state and no commits. */
BuildResult *project_try(BuildRequest request, const char *revisions, GError **error);

/* The same in slot 0, without an error. */
BuildResult *project_build(const Job *job, const char *revisions);

/* Fails the test unless the first benchmark was built, and its payload has this file. */
void assert_payload(const BuildResult *result, const char *name, const char *content);

void assert_ledger(const Job *job, unsigned lines);
