/* Reads JSON into the structs of job/keys.h, and goes on after a mistake to find the others. */
#pragma once

#include "job/files.h"
#include "job/keys.h"

typedef struct {
	const JobFile *file; /* NULL in a snapshot */
	Position position;
	char *message;
} Mistake;

struct Reader {
	JobFiles *files; /* NULL for a snapshot */
	GArray *mistakes;
	Job *job;  /* being read; NULL in a site file, whose boards cannot be named ones */
	Job *site; /* loaded when a board is first named */
	bool site_tried;
};

GArray *mistakes_new(void);

/* Fails with all of them, one a line. */
bool reader_check_mistakes(Reader *reader, GError **error);
void reader_mistake(Reader *reader, const Place *place, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Its message names the object that holds the key, and its position is the key's. */
void reader_mistake_of_key(Reader *reader, const Place *member, const char *cause);

/* What a relative path at that place starts from: the folder of the file that gave it. */
const char *reader_folder(const Reader *reader, const Place *place);

/* The jobs of a file: one, or one for each member of its matrix. They have no recipes yet. */
GPtrArray *reader_read_jobs(const char *path, GError **error);
Job *reader_read_snapshot(const json_t *snapshot, GError **error);
