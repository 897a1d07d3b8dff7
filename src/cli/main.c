#include "cli/cli.h"
#include "sys/error.h"
#include "sys/log.h"
#include "sys/text.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const CliCommand *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
	NULL,
};

static void print_usage(FILE *out)
{
	fputs("Usage: bisect COMMAND [OPTION...]\n\n"
	      "Finds the commit that made a function slower, and proves it.\n\nCommands:\n",
	      out);
	for (const CliCommand *const *command = commands; *command; command++)
		fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
	fputs("\n\"bisect COMMAND --help\" lists a command's options.\n", out);
}

static int refuse_command(const char *name, bool json)
{
	g_autoptr(GError) error = NULL;
	const char *names[G_N_ELEMENTS(commands)] = {0};

	for (size_t i = 0; commands[i]; i++)
		names[i] = commands[i]->name;
	const char *nearest = text_nearest(name, names);
	if (nearest)
		error_set(&error, "unknown command \"%s\" (did you mean \"%s\"?)", name, nearest);
	else
		error_set(&error, "unknown command \"%s\"; \"bisect --help\" lists them", name);
	return cli_fail(&(Cli){.json = json}, error);
}

/* The index of the command's name: the common options may come before it. */
static int find_name(int argc, char **argv)
{
	static const char *const flags[] = {"--json", "--quiet", "-q", "--verbose", "-v", NULL};
	int at = 1;

	while (at < argc) {
		if (g_str_equal(argv[at], "--state"))
			at += 2;
		else if (g_str_has_prefix(argv[at], "--state=") || g_strv_contains(flags, argv[at]))
			at++;
		else
			break;
	}
	return at;
}

static int dispatch(int argc, char **argv)
{
	static char help_option[] = "--help";
	int at = find_name(argc, argv);

	if (at >= argc) {
		print_usage(stderr);
		return EXIT_TROUBLE;
	}
	char *name = argv[at];
	if (g_str_equal(name, "--version")) {
		puts(PACKAGE_STRING);
		return EXIT_OK;
	}
	if (g_str_equal(name, "help") && at + 1 < argc) {
		name = argv[at + 1];
		argv[at + 1] = help_option;
	} else if (g_str_equal(name, "help") || g_str_equal(name, "--help") ||
		   g_str_equal(name, "-h")) {
		print_usage(stdout);
		return EXIT_OK;
	}
	memmove(argv + 2, argv + 1, (at - 1) * sizeof *argv);
	argv[1] = name;
	for (const CliCommand *const *command = commands; *command; command++)
		if (g_str_equal(name, (*command)->name))
			return (*command)->run(argc - 1, argv + 1);
	return refuse_command(name, cli_asks_for_json(argc, argv));
}

/* Or a file opened later would get its number, and with it what is printed. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == STDERR_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
	occupy_closed_streams();
	/* Text is UTF-8 and numbers have a decimal point, whatever cron or the user has set. */
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "");

	int status = dispatch(argc, argv);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		log_error("cannot write to standard output: %s", g_strerror(errno));
		return EXIT_TROUBLE;
	}
	return status;
}
