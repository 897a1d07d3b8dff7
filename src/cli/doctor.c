#include "doctor/doctor.h"
#include "cli/cli.h"
#include "sys/interrupt.h"
#include "sys/log.h"
#include "sys/text.h"

#include <stdio.h>

static const char *const status_names[] = {"ok", "warning", "problem"};
static const char *const status_colors[] = {"\033[32m", "\033[33m", "\033[1;31m"};

typedef struct {
	json_t *checks; /* NULL: they are printed as they come */
	unsigned problems;
} Results;

static void print_check(const Check *check, const char *subject, const char *detail)
{
	g_autoptr(GString) text = g_string_new(detail);
	bool color = cli_wants_color();

	g_string_replace(text, "\n", "\n         ", 0);
	log_progress(NULL);
	printf("%s%-8s%s %s: %s\n", color ? status_colors[check->status] : "",
	       status_names[check->status], color ? "\033[0m" : "", subject, text->str);
	fflush(stdout);
}

static void take_check(const Check *check, void *data)
{
	Results *results = data;
	g_autofree char *subject = text_clean_line(check->subject, 0);
	g_autofree char *detail = text_clean(check->detail);

	results->problems += check->status == CHECK_PROBLEM;
	if (results->checks)
		json_array_append_new(results->checks,
				      json_pack("{s:s, s:s, s:s}", "status",
						status_names[check->status], "subject", subject,
						"detail", detail));
	else
		print_check(check, subject, g_strchomp(detail));
}

static int run_doctor(int argc, char **argv)
{
	g_autofree char *board = NULL;
	gboolean build = FALSE;
	const GOptionEntry options[] = {
		{"build", 0, 0, G_OPTION_ARG_NONE, &build,
		 "Also build the tips and run each benchmark once", NULL},
		{"board", 0, 0, G_OPTION_ARG_FILENAME, &board, "Check no other board", "NAME"},
		{0},
	};
	const CliSyntax syntax = {
		&doctor_command, options,
		"Without a job, it checks this machine and the site's boards. It fetches the\n"
		"repositories and measures each board's noise, but sends no mail.\n"
		"The exit status is 2 if there is a problem, and 0 with warnings alone.",
		0, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	if (build && !cli.arguments[0]) {
		error_set(&error, "--build needs a job");
		return cli_fail(&cli, error);
	}

	g_autoptr(json_t) checks = json_array();
	Results results = {cli.json ? checks : NULL};
	interrupt_catch();
	doctor_examine(&(Doctor){cli.state, cli.arguments[0], board, build, take_check, &results});
	log_progress(NULL);
	if (!interrupt_check(&error))
		return cli_fail(&cli, error);
	if (cli.json)
		cli_print_json(
			json_pack("{s:b, s:O}", "ok", results.problems == 0, "checks", checks));
	return results.problems ? EXIT_TROUBLE : EXIT_OK;
}

const CliCommand doctor_command = {
	"doctor", "[JOB]", "Check a job, its boards, its mail server and its forge", run_doctor};
