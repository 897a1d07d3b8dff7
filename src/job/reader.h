/* Reads JSON into the structs of job/keys.h, and goes on after a mistake to find the others. */
#pragma once

#include "job/keys.h"

typedef struct {
	Position position;
	char *message;
} Mistake;

struct Reader {
	const char *origin; /* names the document in messages */
	const char *folder; /* that relative paths start from */
	const char *text;   /* of a file, for positions; NULL for a snapshot */
	GArray *mistakes;
	Job *job;  /* being read; NULL in a site file, whose boards cannot be named ones */
	Job *site; /* loaded when a board is first named */
	bool site_tried;
};

void mistake_clear(void *mistake);
void reader_report_mistakes(Reader *reader, GError **error);
void reader_mistake(Reader *reader, const Place *place, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* `section` is job_section or site_section. */
Job *reader_read_file(const char *path, const Section *section, GError **error);
Job *reader_read_snapshot(const json_t *snapshot, GError **error);
