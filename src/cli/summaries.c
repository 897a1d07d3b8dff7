#include "cli/summaries.h"

#include "cli/output.h"
#include "export/summary.h"
#include "sys/log.h"

void summaries_clear(Summaries *summaries)
{
	g_free(summaries->junit);
	g_free(summaries->markdown);
}

static bool check(const Cli *cli, const char *path, GError **error)
{
	return !path || (output_leaves_json_alone(cli, path, error) && output_check(path, error));
}

bool summaries_check(const Cli *cli, const Summaries *summaries, GError **error)
{
	return check(cli, summaries->junit, error) && check(cli, summaries->markdown, error);
}

bool summaries_take_output(const Summaries *summaries)
{
	return (summaries->junit && output_is_standard(summaries->junit)) ||
	       (summaries->markdown && output_is_standard(summaries->markdown));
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
