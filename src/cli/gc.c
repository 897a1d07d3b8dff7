#include "hunt/gc.h"
#include "cli/cli.h"
#include "job/value.h"
#include "state/gc.h"
#include "state/locks.h"
#include "sys/log.h"

#include <stdio.h>
#include <time.h>

typedef struct {
	gboolean dry_run, all;
	json_int_t limit; /* negative: the jobs' */
} Options;

static bool read_limit(const char *text, Options *options, GError **error)
{
	g_autoptr(json_t) number = json_loads(text, JSON_DECODE_ANY, NULL);
	g_autoptr(json_t) string = json_text(text);
	double size = value_size(json_is_number(number) ? number : string);

	if (options->all)
		return error_set(error, "--all keeps to no limit; leave out --limit");
	if (!(size >= 0 && size < (double)INT64_MAX))
		return error_set(error, "--limit: \"%s\" is not a size such as 500M or 20G", text);
	options->limit = (json_int_t)size;
	return true;
}

static json_t *ask_database(const char *state, StoreMode mode, GError **error)
{
	g_autoptr(Store) store = store_open(state, mode, error);

	if (!store)
		return NULL;
	store_begin(store);
	g_autoptr(json_t) request = sweep_request(store, (double)time(NULL));
	return store_commit(store, error) ? g_steal_pointer(&request) : NULL;
}

static json_t *collect(const char *state, const Options *options, GError **error)
{
	g_autoptr(json_t) request = ask_database(state, STORE_WRITE, error);

	if (!request && error_is(*error, ERROR_TRANSIENT)) {
		g_clear_error(error);
		request = ask_database(state, STORE_ALONE, error);
	}
	if (!request || !state_prepare_locks(state, error))
		return NULL;
	if (options->all || options->limit >= 0)
		json_object_set_new(request, "limit", json_integer(MAX(options->limit, 0)));
	json_object_set_new(request, "caches", json_boolean(options->all));
	json_object_set_new(request, "dry_run", json_boolean(options->dry_run));
	return sweep_state(state, request, error);
}

static char *size_of(const json_t *tally, const char *key)
{
	char *text = g_format_size_full(json_get_integer(tally, key), G_FORMAT_SIZE_IEC_UNITS);
	GString *plain = g_string_new(text);

	/* GLib's no-break space would put the columns out of line. */
	g_string_replace(plain, "\u00a0", " ", 0);
	g_free(text);
	return g_string_free(plain, FALSE);
}

static void print_row(const char *name, const json_t *tally)
{
	g_autofree char *removed = size_of(tally, "removed_bytes");
	g_autofree char *kept = size_of(tally, "kept_bytes");
	g_autofree char *needed = size_of(tally, "needed_bytes");

	printf("%-10s %12s %12s %12s\n", name, removed, kept, needed);
}

static void print_result(const json_t *result, const Options *options)
{
	const json_t *folders = json_object_get(result, "folders");
	g_autofree char *limit = size_of(result, "limit");

	printf("%-10s %12s %12s %12s\n", "", options->dry_run ? "would free" : "freed", "kept",
	       "in use");
	for (size_t i = 0; i < json_array_size(folders); i++)
		print_row(json_get_text(json_array_get(folders, i), "name"),
			  json_array_get(folders, i));
	print_row("total", result);
	if (!options->all)
		printf("\nThe limit is %s.\n", limit);
}

static int run_gc(int argc, char **argv)
{
	g_autofree char *limit = NULL;
	Options options = {.limit = -1};
	const GOptionEntry entries[] = {
		{"limit", 0, 0, G_OPTION_ARG_STRING, &limit,
		 "Keep this much (default: the jobs' keep_limit, else 20G)", "SIZE"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &options.all,
		 "Remove all that is not in use, with build trees and installed components", NULL},
		{"dry-run", 'n', 0, G_OPTION_ARG_NONE, &options.dry_run,
		 "Only say what would be freed; --verbose names each file", NULL},
		{0},
	};
	const CliSyntax syntax = {
		&gc_command, entries,
		"Removes the payloads, artifacts, logs and profiles used longest ago, as the "
		"daemon\n"
		"does by itself. Reports and the database stay. So does all that is in use: by an\n"
		"open finding, an unfinished hunt or a baseline, or within the last minute."};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    (limit && !read_limit(limit, &options, &error)))
		return cli_fail(&cli, error);

	g_autoptr(json_t) result = collect(cli.state, &options, &error);
	if (!result)
		return cli_fail(&cli, error);
	json_object_set_new(result, "dry_run", json_boolean(options.dry_run));
	if (cli.json)
		cli_print_json(result);
	else
		print_result(result, &options);
	if (json_get_integer(result, "limit") > 0 &&
	    json_get_integer(result, "needed_bytes") > json_get_integer(result, "limit"))
		log_warning("more than the limit is in use; `bisect triage` and `bisect cancel` "
			    "release what findings and hunts hold");
	return EXIT_OK;
}

const CliCommand gc_command = {"gc", "", "Free disk space in the state folder", run_gc};
