#include "report/folder.h"

#include "report/render.h"
#include "state/paths.h"
#include "sys/file.h"

char *report_folder_name(const ReportHunt *hunt, const char *commit)
{
	return state_entry(NULL, STATE_REPORTS, "%s/%" G_GINT64_FORMAT "-%.*s", hunt->job, hunt->id,
			   REPORT_SHORT_ID, commit);
}

static bool write_text(const char *folder, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return file_write_atomic(path, text, strlen(text), error);
}

bool report_folder_write(Store *store, const char *state, int64_t hunt, const char *commit,
			 GError **error)
{
	const ReportQuery query = {
		.hunt = hunt, .commit = commit, .only_real = true, .depth = REPORT_FULL};
	const RenderOptions options = {.evidence = true};
	g_autoptr(Reports) reports = reports_load(store, state, &query, error);

	if (!reports)
		return false;

	g_autofree char *name = report_folder_name(reports->hunts[0], commit);
	g_autofree char *folder = g_build_filename(state, name, NULL);
	g_autofree char *text = reports_to_text(reports, &options);
	g_autofree char *page = reports_to_html(reports, &options);
	g_autoptr(json_t) document = reports_to_json(reports);
	g_autofree char *json = json_to_text(document);

	return file_make_folder(folder, error) && write_text(folder, "report.txt", text, error) &&
	       write_text(folder, "report.html", page, error) &&
	       write_text(folder, "report.json", json, error);
}
