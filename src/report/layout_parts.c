/* The small parts that sections share. */
#include "report/layout.h"
#include "report/phrase.h"

void layout_link_commit(Table *table, const ReportCommit *commit, const RenderOptions *options)
{
	g_autofree char *page =
		options->root ? g_strconcat(options->root, "commit/", commit->id, NULL) : NULL;

	table_link(table, commit->url ? commit->url : page);
}

void layout_link_file(Table *table, const char *path, const RenderOptions *options)
{
	if (!options->root || !path)
		return;

	g_autofree char *whole = g_build_filename(options->served, path, NULL);
	if (!g_file_test(whole, G_FILE_TEST_EXISTS)) {
		table_append(table, " (its file has been removed)");
		return;
	}

	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
	g_autofree char *address = g_strconcat(options->root, "file/", escaped, NULL);
	table_link(table, address);
}

void layout_place(Table *table, const ReportFinding *finding)
{
	g_autofree char *place = phrase_place(finding);

	if (finding->function)
		table_add(table, CELL_SYMBOL, finding->function);
	else
		table_add(table, CELL_CODE, place ? place : "(whole)");
}

bool layout_is_brief(const Document *document, const RenderOptions *options)
{
	return !options->evidence && !document->format->has_figures;
}
