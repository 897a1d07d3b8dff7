#include "store/backup.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "state/locks.h"
#include "sys/interrupt.h"
#include "sys/log.h"

static bool restore(const char *state, const char *path, char **replaced, GError **error)
{
	g_autofree char *lock_path = state_engine_lock(state);

	if (!state_prepare_locks(state, error))
		return false;
	g_auto(Fd) lock = lock_try(lock_path, error);
	if (lock < 0 && *error)
		return false;
	if (lock < 0 || state_has_daemon(state) || state_has_worker(state))
		return error_set(error, "a daemon, a hunt or a worker is using %s; stop it first",
				 state);
	return store_restore(state, path, replaced, error);
}

static int run_backup(int argc, char **argv)
{
	gboolean restores = FALSE;
	const GOptionEntry entries[] = {
		{"restore", 0, 0, G_OPTION_ARG_NONE, &restores,
		 "Make FILE the database, and keep the present one beside it", NULL},
		{0},
	};
	const CliSyntax syntax = {&backup_command, entries,
				  "The copy holds all measurements, findings and unsent mail, and "
				  "is checked before it\n"
				  "replaces FILE. The daemon may go on meanwhile; stop it and "
				  "`bisect web` to restore.",
				  1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;
	g_autofree char *replaced = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	const char *path = cli.arguments[0];
	interrupt_catch();
	if (output_is_standard(path) || !*path)
		error_set(&error, "a backup is a file, and cannot be piped; give its name");
	if (error || !(restores ? restore(cli.state, path, &replaced, &error)
				: store_backup(cli.state, path, &error)))
		return cli_fail(&cli, error);
	log_info(restores ? "restored %s" : "wrote %s", path);
	if (replaced)
		log_info("the database that it replaces is now %s", replaced);
	if (cli.json)
		cli_print_json(json_pack("{s:o, s:b, s:o}", "file", json_text(path), "restored",
					 restores, "replaced", json_text(replaced)));
	return EXIT_OK;
}

const CliCommand backup_command = {"backup", "[--restore] FILE",
				   "Copy the database while it is in use, or restore a copy",
				   run_backup};
