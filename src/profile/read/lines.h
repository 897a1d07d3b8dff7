/* Lines of text, and the numbers in them. */
#pragma once

#include "profile/read/input.h"

enum { LINE_LIMIT = 16 << 20 };

typedef struct {
	Input *input;
	GString *text;   /* the current line, which its reader may change */
	unsigned number; /* from 1 */
	bool unfinished; /* the input ended before the line did */
	bool verbatim;   /* set this to keep colours and trailing space */
	char separator;
} Lines;

Lines lines_from(Input *input);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/*
 * The next line, without byte order mark, terminal colours or trailing space. NULL at the end;
 * also at a line that is too long or not text, which sets the input's error.
 */
char *lines_next(Lines *lines);

/* Passes over the "> " with which mail quotes a line. */
char *line_unquote(char *line);

char *skip_space(const char *text);

/* Each reads a number and passes over it. False, without moving, if there is none that fits. */
bool scan_decimal(char **text, uint64_t *value);
bool scan_hexadecimal(char **text, uint64_t *value);

/* Digits, perhaps with a decimal point or comma. */
bool scan_real(char **text, double *value);
