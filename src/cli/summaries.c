#include "cli/summaries.h"

#include "cli/output.h"
#include "export/summary.h"
#include "sys/log.h"

void summaries_clear(Summaries *summaries)
{
	g_free(summaries->junit);
	g_free(summaries->markdown);
}

bool summaries_check(const Summaries *summaries, GError **error)
{
	return (!summaries->junit || output_check(summaries->junit, error)) &&
	       (!summaries->markdown || output_check(summaries->markdown, error));
}

/* Takes the text. */
static bool save(const char *path, char *text)
{
	g_autoptr(GError) error = NULL;

	if (!output_write_text(path, text, &error))
		log_error("%s", error->message);
	g_free(text);
	return !error;
}

bool summaries_write(const Summaries *summaries, const Reports *reports)
{
	bool has_junit = !summaries->junit || save(summaries->junit, export_junit(reports));

	return (!summaries->markdown || save(summaries->markdown, export_markdown(reports))) &&
	       has_junit;
}

void summaries_write_trouble(const Summaries *summaries, const char *job_path, const GError *why)
{
	g_autofree char *job = g_path_get_basename(job_path);

	if (summaries->junit)
		save(summaries->junit, export_junit_trouble(job, why->message));
	if (summaries->markdown)
		save(summaries->markdown, export_markdown_trouble(job, why->message));
}
