#include "report/layout.h"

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

	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
	g_autofree char *address = g_strconcat(options->root, "file/", escaped, NULL);
	table_link(table, address);
}
