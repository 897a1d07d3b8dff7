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

static bool ask_database(const char *state, StoreMode mode, Arena *arena, GcRequest *request,
			 GError **error)
{
	g_autoptr(Store) store = store_open(state, mode, error);

	if (!store)
		return false;
	store_begin(store);
	*request = gc_request(store, arena, (double)time(NULL));
	return store_commit(store, error);
}

static GcResult *collect(const char *state, const Options *options, Arena *arena, GError **error)
{
	GcRequest request;
	bool asked = ask_database(state, STORE_WRITE, arena, &request, error);

	if (!asked && error_is(*error, ERROR_TRANSIENT)) {
		g_clear_error(error);
		asked = ask_database(state, STORE_ALONE, arena, &request, error);
	}
	if (!asked || !state_prepare_locks(state, error))
		return NULL;
	if (options->all || options->limit >= 0)
		request.limit = MAX(options->limit, 0);
	request.caches = options->all;
	request.dry_run = options->dry_run;
	return gc_collect(state, &request, arena, error);
}

static char *size_of(uint64_t bytes)
{
	char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
	GString *plain = g_string_new(text);

	/* GLib's no-break space would put the columns out of line. */
	g_string_replace(plain, "\u00a0", " ", 0);
	g_free(text);
	return g_string_free(plain, FALSE);
}

static void print_row(const GcFolder *folder)
{
	g_autofree char *removed = size_of(folder->removed_bytes);
	g_autofree char *kept = size_of(folder->kept_bytes);
	g_autofree char *needed = size_of(folder->needed_bytes);

	printf("%-10s %12s %12s %12s\n", folder->name, removed, kept, needed);
}

static void print_result(const GcResult *result, const Options *options)
{
	g_autofree char *limit = size_of(result->limit);

	printf("%-10s %12s %12s %12s\n", "", options->dry_run ? "would free" : "freed", "kept",
	       "in use");
	for (size_t i = 0; i < result->folder_count; i++)
		print_row(&result->folders[i]);
	print_row(&(GcFolder){"total", result->removed, result->removed_bytes, result->kept_bytes,
			      result->needed_bytes});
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

	g_autoptr(Arena) arena = arena_new();
	const GcResult *result = collect(cli.state, &options, arena, &error);
	if (!result)
		return cli_fail(&cli, error);

	if (cli.json) {
		json_t *document = record_to_json(RECORD(GcResult), result);

		json_object_set_new(document, "dry_run", json_boolean(options.dry_run));
		cli_print_json(document);
	} else {
		print_result(result, &options);
	}
	if (result->limit > 0 && result->needed_bytes > result->limit)
		log_warning("more than the limit is in use; `bisect triage` and `bisect cancel` "
			    "release what findings and hunts hold");
	return EXIT_OK;
}

const CliCommand gc_command = {"gc", "", "Free disk space in the state folder", run_gc};
