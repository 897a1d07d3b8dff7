/* Rewrites a job file's JSON so that it means the same when the job's folder is another. */
#pragma once

#include "sys/json.h"

/*
 * Covers $BISECT_JOB_DIR and the patterns that start there. Other paths are made absolute as they
 * are read. Both folders are absolute and without links.
 */
bool relocate_document(json_t *document, const char *own_folder, const char *job_folder,
		       GError **error);
