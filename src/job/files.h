/*
 * The files behind one job: its own and those that it extends. They are merged as JSON, and each
 * value of the result can be traced to the file and the line that gave it.
 */
#pragma once

#include "job/place.h"

enum { JOB_MAX_FILES = 16 };

typedef struct {
	char *path;   /* as messages give it */
	char *folder; /* absolute */
	char *text;
	json_t *document;
	unsigned index; /* 0 for the file that was asked for, 1 for the one that it extends */
} JobFile;

typedef struct JobFiles JobFiles;

/* Unless `may_extend`, only the one file is read. */
JobFiles *job_files_read(const char *path, bool may_extend, GError **error);
void job_files_free(JobFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobFiles, job_files_free)

/* All files merged. It and the next two results live as long as `files`. */
json_t *job_files_document(const JobFiles *files);

/* A new object. Objects merge key by key, null removes a key, and all else replaces. */
json_t *job_files_merge(JobFiles *files, const json_t *base, const json_t *over);

/* A copy of an object or a list whose children may be replaced, and are traced to the old ones. */
json_t *job_files_copy(JobFiles *files, const json_t *container);

/* $BISECT_JOB_DIR: the folder of the file that gives the components. */
const char *job_files_folder(const JobFiles *files);

typedef struct {
	const JobFile *file;
	Position position;
	char *description; /* as place_describe() gives it in that file */
} JobOrigin;

/* Of a place in a merged document. The caller frees the description. */
JobOrigin job_files_trace(const JobFiles *files, const Place *place);

/* The same file, much faster. */
const JobFile *job_files_owner(const JobFiles *files, const Place *place);
