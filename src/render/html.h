/* The one way that text gets into a page. */
#pragma once

#include <glib.h>

/* Like printf(), without "%.*s". The format is markup; whatever an argument holds stays text. */
void html_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A link, or just its label unless the address is http, https or relative. */
void html_link(GString *out, const char *address, const char *label);

/* The same for a name that may have been shortened, with the whole as its tooltip. */
void html_name(GString *out, const char *address, const char *label, const char *whole);

/* Up to the title, with the head left open. Gives `out` back. */
GString *html_start_page(GString *out, const char *title);

/* Light and dark; for the classes of document.h and figure.h. */
const char *html_style_sheet(void);
