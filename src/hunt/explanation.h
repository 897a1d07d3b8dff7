/*
 * Gathers what a hunt's reports show beyond the numbers. The request is
 *
 *   {"upload": true, "reports": [{"sha", "component", "folder", "is_confirmed",
 *      "manifest": from report_to_manifest(),
 *      "findings": [{"id", "function", "group",
 *         "before" and "after": {"identity", "runs"}, as why_side_load() takes them; optional
 *         "files": [{"side", "kind", "from": a path, "name": for the report's folder}]}]}]}
 *
 * and the result is
 *
 *   {"warnings": [...], "reports": [{the columns of the report table,
 *      "findings": [{"id", "why", "files"}, as the dossier table has them]}]}
 */
#pragma once

#include "job/job.h"

/* A part that cannot be had is a warning. Fails only if interrupted, or if it cannot write. */
json_t *dossier_make(const Job *job, const char *state, const json_t *request, GError **error);
