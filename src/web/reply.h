/* The answer to a request, apart from how it is sent. */
#pragma once

#include "sys/file.h"

typedef struct {
	unsigned status;
	const char *type;
	GString *body;
	Fd file; /* sent instead of the body, unless it is -1 */
	uint64_t file_size;
	char *disposition, *location; /* headers, or NULL */
	bool is_constant;             /* may be cached */
} Reply;

#define TYPE_TEXT "text/plain; charset=utf-8"
#define TYPE_HTML "text/html; charset=utf-8"
#define TYPE_JSON "application/json"
