#include "report/address.h"

#include "sys/text.h"

char *address_of_page(const ReportHunt *hunt, const char *commit)
{
	g_autofree char *job = g_uri_escape_string(hunt->job, NULL, FALSE);
	g_autofree char *page = g_strconcat("finding/", commit, "?job=", job, NULL);

	return hunt->dashboard_url ? g_build_path("/", hunt->dashboard_url, page, NULL) : NULL;
}

static char *file_under(const char *site, const char *path)
{
	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);

	return site ? g_build_path("/", site, "file", escaped, NULL) : NULL;
}

char *address_of_file(const ReportHunt *hunt, const char *path)
{
	return file_under(hunt->dashboard_url, path);
}

typedef enum { FROM_STATE, FROM_UPLOAD, FROM_READER, FROM_DASHBOARD, FROM_DOWNLOAD } Source;

static Source source_of(const ReportFinding *finding, const RenderOptions *options)
{
	if (options->state && !options->travels)
		return FROM_STATE;
	if (finding->manifest_url)
		return FROM_UPLOAD;
	if (options->from)
		return FROM_READER;
	if (finding->manifest && !options->has_login &&
	    (finding->hunt->dashboard_url || options->site))
		return FROM_DASHBOARD;
	return finding->manifest && !options->state ? FROM_DOWNLOAD : FROM_STATE;
}

static void append_option(GString *command, const char *option, const char *value)
{
	g_autofree char *quoted = value ? text_shell_word(value) : NULL;

	if (quoted)
		g_string_append_printf(command, " %s %s", option, quoted);
}

static GString *start_command(const ReportFinding *finding)
{
	GString *command = g_string_new(NULL);

	g_string_printf(command, "bisect reproduce %.*s", REPORT_SHORT_ID, finding->first_bad.id);
	return command;
}

char *address_reproduce_here(const ReportFinding *finding, const char *state)
{
	GString *command = start_command(finding);

	append_option(command, "--state", state);
	append_option(command, "--job", finding->hunt->job);
	return g_string_free(command, FALSE);
}

char *address_reproduce(const ReportFinding *finding, const RenderOptions *options)
{
	const char *site = finding->hunt->dashboard_url;
	Source source = source_of(finding, options);
	g_autofree char *served = source == FROM_DASHBOARD ? file_under(site ? site : options->site,
									finding->manifest)
							   : NULL;
	const char *const from[] = {[FROM_UPLOAD] = finding->manifest_url,
				    [FROM_READER] = options->from,
				    [FROM_DASHBOARD] = served,
				    [FROM_DOWNLOAD] = "manifest.json"};

	if (source == FROM_STATE)
		return address_reproduce_here(finding, options->state);

	GString *command = start_command(finding);
	append_option(command, "--from", from[source]);
	return g_string_free(command, FALSE);
}

const char *address_reproduce_note(const ReportFinding *finding, const RenderOptions *options)
{
	Source source = source_of(finding, options);

	if (source == FROM_DASHBOARD)
		return "If that address needs a login, download the manifest and give the file.";
	if (source == FROM_DOWNLOAD)
		return options->root
			       ? "Download the manifest first."
			       : "The manifest is in this report's folder, and on its page of "
				 "the dashboard.";
	if (source == FROM_STATE && !options->state)
		return "No manifest is kept, so this works only on the machine that found it.";
	return NULL;
}
