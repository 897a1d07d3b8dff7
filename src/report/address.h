/* How a reader gets from a report to its page, its files and its reproduction. Results are freed.
 */
#pragma once

#include "report/render.h"

/* On the job's dashboard; NULL if it names none. */
char *address_of_page(const ReportHunt *hunt, const char *commit);
char *address_of_file(const ReportHunt *hunt, const char *path);

/* For the state folder that found it, which with NULL is the reader's usual one. */
char *address_reproduce_here(const ReportFinding *finding, const char *state);

/* A command that reproduces the finding where its reader is. */
char *address_reproduce(const ReportFinding *finding, const RenderOptions *options);

/* What that reader must do first, or know; NULL if there is nothing to add. Not to be freed. */
const char *address_reproduce_note(const ReportFinding *finding, const RenderOptions *options);
