/* A report's layout is written once, against these blocks; each format draws them its own way. */
#pragma once

#include "render/table.h"

typedef struct Document Document;

typedef struct {
	/* `status` is a finding's, and picks the colour of the badge that shows it. */
	void (*title)(Document *document, const char *status, const char *text);
	void (*heading)(Document *document, const char *text);
	void (*paragraph)(Document *document, const char *text);
	void (*table)(Document *document, const Table *table);
	/* Lines kept as they are, and coloured by a leading +, - or @@. */
	void (*diff)(Document *document, const char *text);
	bool has_figures; /* takes the parts of render/figure.h */
} DocumentFormat;

struct Document {
	const DocumentFormat *format;
	GString *out;
	bool color;       /* for a terminal */
	bool whole_names; /* of functions */
};

extern const DocumentFormat document_text, document_mail, document_page;

void document_heading(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees the text. NULL adds nothing. */
void document_take_paragraph(Document *document, char *text);

/* A table under a heading; neither, if the table is empty. */
void document_section(Document *document, const Table *table, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* On a page, what lies between these two is shown at a click. Other formats just show it. */
void document_fold(Document *document, const char *summary);
void document_fold_end(Document *document);

typedef enum { DIFF_CONTEXT, DIFF_ADDED, DIFF_REMOVED, DIFF_HEADER } DiffLine;

static inline DiffLine diff_line_kind(const char *line)
{
	if (g_str_has_prefix(line, "@@") || g_str_has_prefix(line, "+++ ") ||
	    g_str_has_prefix(line, "--- ") || g_str_has_prefix(line, "diff "))
		return DIFF_HEADER;
	if (*line == '+')
		return DIFF_ADDED;
	return *line == '-' ? DIFF_REMOVED : DIFF_CONTEXT;
}
