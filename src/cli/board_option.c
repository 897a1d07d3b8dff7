#include "cli/board_option.h"

void board_option_clear(BoardOption *option)
{
	g_free(option->name);
	g_free(option->job_path);
	g_free(option->site_path);
	g_clear_pointer(&option->job, job_free);
}

static const BoardSpec *find_in_job(const Job *job, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (!name && job->board_count == 1)
		return &job->boards[0];
	for (size_t i = 0; i < job->board_count; i++) {
		if (g_strcmp0(job->boards[i].name, name) == 0)
			return &job->boards[i];
		g_string_append_printf(names, "%s%s", i ? ", " : "", job->boards[i].name);
	}
	if (name)
		error_set(error, "there is no board \"%s\"; the boards are: %s", name, names->str);
	else
		error_set(error, "--board must name one of: %s", names->str);
	return NULL;
}

/* The first of a matrix that has the board, or else the first. */
static Job *load_job(const BoardOption *option, const char *state, GError **error)
{
	g_autoptr(GPtrArray) jobs = job_load_all(option->job_path, state, error);

	for (unsigned i = 0; jobs && i < jobs->len; i++)
		if (find_in_job(jobs->pdata[i], option->name, NULL))
			return g_ptr_array_steal_index(jobs, i);
	return jobs ? g_ptr_array_steal_index(jobs, 0) : NULL;
}

const BoardSpec *board_option_find(BoardOption *option, const char *state, GError **error)
{
	static const BoardSpec this_machine = {.kind = BOARD_LOCAL};
	bool has_file = option->job_path || option->site_path;

	if (!has_file && (!option->name || g_str_equal(option->name, "here")))
		return &this_machine;
	if (option->job_path && option->site_path) {
		error_set(error, "give --job or --site, not both");
		return NULL;
	}
	option->job = option->job_path ? load_job(option, state, error)
				       : job_load_site(option->site_path, error);
	if (!option->job && !has_file)
		error_prefix(error, "board %s needs --job, --site or a default site file",
			     option->name);
	return option->job ? find_in_job(option->job, option->name, error) : NULL;
}
