#include "cli/profiles.h"

#include "profile/read.h"
#include "profile/symbolize.h"
#include "sys/log.h"

#include <inttypes.h>
#include <unistd.h>

void profile_options_clear(ProfileOptions *options)
{
	g_free(options->symbol_root);
	g_free(options->kallsyms);
	g_free(options->job);
	g_free(options->benchmark);
	g_free(options->board);
}

GOptionEntry cli_text_option(const char *name, char **value, const char *help, const char *what)
{
	return (GOptionEntry){name, 0, 0, G_OPTION_ARG_FILENAME, value, help, what};
}

static void warn(const char *source, const char *text)
{
	log_warning("%s: %s", g_str_equal(source, "-") ? "standard input" : source, text);
}

bool cli_complete_profile(Profile *profile, const char *source, const ProfileOptions *options,
			  GError **error)
{
	g_autoptr(GPtrArray) advice = g_ptr_array_new_with_free_func(g_free);

	if (options->symbol_root && !g_file_test(options->symbol_root, G_FILE_TEST_IS_DIR))
		return error_set(error, "--symbol-root: %s is not a folder", options->symbol_root);
	if (options->kallsyms && access(options->kallsyms, R_OK) != 0)
		return error_set_errno(error, "--kallsyms: %s", options->kallsyms);
	profile_symbolize(profile, &(ProfileSymbolSources){options->symbol_root, options->kallsyms},
			  advice);
	if (profile->lost > 0)
		g_ptr_array_add(advice, g_strdup_printf("the kernel lost %" PRIu64 " samples",
							profile->lost));
	if (profile->throttled > 0)
		g_ptr_array_add(advice,
				g_strdup_printf("the kernel paused the sampling %" PRIu64 " times",
						profile->throttled));
	for (unsigned i = 0; i < profile->warnings->len; i++)
		warn(source, profile->warnings->pdata[i]);
	for (unsigned i = 0; i < advice->len; i++)
		warn(source, advice->pdata[i]);
	return true;
}

Profile *cli_read_profile(const char *path, const ProfileOptions *options, GError **error)
{
	g_autoptr(Profile) profile = options->self_only ? profile_read_self_cost(path, error)
							: profile_read_file(path, error);

	if (!profile || !cli_complete_profile(profile, path, options, error))
		return NULL;
	return g_steal_pointer(&profile);
}
