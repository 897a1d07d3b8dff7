#include "cli/options.h"

#include "sys/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

/* What getopt_long() gives for a word that is no option, and for the first long option. */
enum { ARGUMENT = 1, FIRST_LONG = 256 };

typedef struct {
	GPtrArray *entries, *names;
	GArray *longs;
	GString *shorts;
} Table;

static void table_clear(Table *table)
{
	g_ptr_array_unref(table->entries);
	g_ptr_array_unref(table->names);
	g_array_unref(table->longs);
	g_string_free(table->shorts, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static void table_add(Table *table, const GOptionEntry *entry)
{
	for (; entry && entry->long_name; entry++) {
		bool has_value = entry->arg != G_OPTION_ARG_NONE;
		struct option option = {entry->long_name, has_value, NULL,
					FIRST_LONG + (int)table->entries->len};

		g_ptr_array_add(table->entries, (void *)entry);
		g_ptr_array_add(table->names, (void *)entry->long_name);
		g_array_append_val(table->longs, option);
		if (entry->short_name)
			g_string_append_printf(table->shorts, "%c%s", entry->short_name,
					       has_value ? ":" : "");
	}
}

/* NULL for an abbreviation too, which the next new option might make ambiguous. */
static const GOptionEntry *table_find(const Table *table, int code, const char *word)
{
	for (unsigned i = 0; i < table->entries->len; i++) {
		const GOptionEntry *entry = table->entries->pdata[i];

		if (code == FIRST_LONG + (int)i)
			return strcspn(word + 2, "=") == strlen(entry->long_name) ? entry : NULL;
		if (code && code == entry->short_name)
			return entry;
	}
	return NULL;
}

static void print_help(const CliSyntax *syntax, const GOptionEntry *common)
{
	g_autofree char *program = g_strconcat("bisect ", syntax->command->name, NULL);
	g_autoptr(GOptionContext) context = g_option_context_new(syntax->command->arguments);

	g_set_prgname(program);
	g_option_context_set_summary(context, syntax->command->summary);
	g_option_context_set_description(context, syntax->details);
	if (syntax->options)
		g_option_context_add_main_entries(context, syntax->options, NULL);
	g_option_context_add_main_entries(context, common, NULL);

	g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
	g_print("%s", help);
}

static void append(char ***strings, const char *string)
{
	unsigned count = *strings ? g_strv_length(*strings) : 0;

	*strings = g_renew(char *, *strings, count + 2);
	(*strings)[count] = g_strdup(string);
	(*strings)[count + 1] = NULL;
}

static bool set_number(const GOptionEntry *entry, const char *value, GError **error)
{
	bool is_real = entry->arg == G_OPTION_ARG_DOUBLE;
	char *end;

	errno = 0;
	if (is_real) {
		*(double *)entry->arg_data = g_ascii_strtod(value, &end);
	} else if (entry->arg == G_OPTION_ARG_INT64) {
		*(gint64 *)entry->arg_data = g_ascii_strtoll(value, &end, 0);
	} else {
		gint64 wide = g_ascii_strtoll(value, &end, 0);

		*(int *)entry->arg_data = (int)wide;
		if (wide != (int)wide)
			errno = ERANGE;
	}
	if (!*value || *end)
		return error_set(error, "--%s takes a %snumber, not \"%s\"", entry->long_name,
				 is_real ? "" : "whole ", value);
	return errno != ERANGE ||
	       error_set(error, "--%s %s is out of range", entry->long_name, value);
}

static bool set_value(const GOptionEntry *entry, const char *value, GError **error)
{
	bool is_text = entry->arg == G_OPTION_ARG_STRING || entry->arg == G_OPTION_ARG_STRING_ARRAY;

	if (is_text && !g_utf8_validate(value, -1, NULL))
		return error_set(error, "the value of --%s is not UTF-8", entry->long_name);
	switch (entry->arg) {
	case G_OPTION_ARG_NONE:
		*(gboolean *)entry->arg_data = TRUE;
		return true;
	case G_OPTION_ARG_STRING:
	case G_OPTION_ARG_FILENAME:
		g_free(*(char **)entry->arg_data);
		*(char **)entry->arg_data = g_strdup(value);
		return true;
	case G_OPTION_ARG_STRING_ARRAY:
	case G_OPTION_ARG_FILENAME_ARRAY:
		append(entry->arg_data, value);
		return true;
	case G_OPTION_ARG_INT:
	case G_OPTION_ARG_INT64:
	case G_OPTION_ARG_DOUBLE:
		return set_number(entry, value, error);
	case G_OPTION_ARG_CALLBACK:
		break;
	}
	g_assert_not_reached();
}

/* `code` is from getopt_long(), which was reading `word`. */
static bool take_option(const Table *table, int code, const char *word, const char *command,
			GError **error)
{
	bool is_refused = code == ':' || code == '?';
	const GOptionEntry *entry = table_find(table, is_refused ? optopt : code, word);
	g_autoptr(GError) cause = NULL;

	if (entry && !is_refused && set_value(entry, optarg, &cause))
		return true;
	if (!entry) {
		g_autofree char *typed = g_strndup(word + 2, strcspn(word + 2, "="));
		const char *nearest =
			word[1] == '-'
				? text_nearest(typed, (const char *const *)table->names->pdata)
				: NULL;

		if (nearest)
			return error_set(error, "%s: unknown option %s (did you mean --%s?)",
					 command, word, nearest);
		error_set(&cause, "unknown option %s", word);
	} else if (is_refused) {
		error_set(&cause, "--%s %s value", entry->long_name,
			  code == ':' ? "needs a" : "takes no");
	}
	return error_set(error, "%s: %s; see \"bisect %s --help\"", command, cause->message,
			 command);
}

bool options_parse(const CliSyntax *syntax, const GOptionEntry *common, int argc, char **argv,
		   char ***arguments, GError **error)
{
	gboolean wants_help = FALSE;
	const GOptionEntry help[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help},
				     {"help-all", 0, 0, G_OPTION_ARG_NONE, &wants_help},
				     {0}};
	/* "-" keeps the words in order, and ":" tells a missing value from an unknown option. */
	g_auto(Table) table = {g_ptr_array_new(), g_ptr_array_new(),
			       g_array_new(TRUE, TRUE, sizeof(struct option)), g_string_new("-:")};

	table_add(&table, syntax->options);
	table_add(&table, common);
	table_add(&table, help);
	g_ptr_array_add(table.names, NULL);
	*arguments = g_new0(char *, 1);

	optind = 0; /* starts afresh */
	for (;;) {
		const char *word = argv[MAX(optind, 1)];
		int code = getopt_long(argc, argv, table.shorts->str,
				       (const struct option *)table.longs->data, NULL);

		if (code == ARGUMENT)
			append(arguments, optarg);
		if (code == -1 || (code == ARGUMENT && syntax->ends_in_command))
			break;
		if (code == '?' && optopt == '?')
			wants_help = TRUE;
		else if (code != ARGUMENT &&
			 !take_option(&table, code, word, syntax->command->name, error))
			return false;
		if (wants_help) {
			print_help(syntax, common);
			exit(EXIT_OK);
		}
	}
	for (; optind < argc; optind++)
		append(arguments, argv[optind]);
	return true;
}
