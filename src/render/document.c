#include "render/document.h"

#include "render/html.h"

void document_heading(Document *document, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	document->format->heading(document, text);
}

void document_take_paragraph(Document *document, char *text)
{
	if (text)
		document->format->paragraph(document, text);
	g_free(text);
}

void document_section(Document *document, const Table *table, const char *format, ...)
{
	va_list arguments;

	if (table_is_empty(table))
		return;
	va_start(arguments, format);
	g_autofree char *heading = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	document->format->heading(document, heading);
	document->format->table(document, table);
}

void document_fold(Document *document, const char *summary)
{
	if (document->format->has_figures)
		html_add(document->out, "<details><summary>%s</summary>\n", summary);
}

void document_fold_end(Document *document)
{
	if (document->format->has_figures)
		html_add(document->out, "</details>\n");
}
