#include "board/board.h"
#include "cli/board_option.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "profile/write.h"
#include "sys/file.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
	char *output, *event;
	BoardOption where;
	int pid;
	gint64 period;
	gboolean call_chains, whole_system;
	double duration;
} RecordOptions;

enum { NO_PID = G_MININT };

static void record_options_clear(RecordOptions *options)
{
	g_free(options->output);
	g_free(options->event);
	board_option_clear(&options->where);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordOptions, record_options_clear)

/* Finding out after an hour of sampling would lose the hour. */
static bool check_output(const char *path, GError **error)
{
	if (!path)
		return error_set(error, "say with -o FILE where to write the recording");
	if (output_is_standard(path))
		return error_set(error,
				 "cannot write %s: standard output is the command's; name a file",
				 path);
	return output_check(path, error);
}

static bool check_options(const Cli *cli, const RecordOptions *options, GError **error)
{
	bool has_pid = options->pid != NO_PID;

	if (!has_pid && !options->whole_system && cli->argument_count == 0)
		return error_set(error, "say what to sample: -- COMMAND, -p PID or -a");
	if (has_pid && options->whole_system)
		return error_set(error, "give -p or -a, not both");
	if (has_pid && options->pid <= 0)
		return error_set(error, "-p: %d is not the id of a process", options->pid);
	if (!(options->duration >= 0) || options->period < 0)
		return error_set(error, "--duration and --period cannot be negative");
	if (options->event && !spec_event_is_valid(options->event))
		return error_set(error, "unknown event \"%s\"; bisect record --help lists them",
				 options->event);
	return check_output(options->output, error);
}

/* Under --json, standard output is for the document alone. */
static bool sample(const Cli *cli, const BoardSpec *board, const RecordOptions *options,
		   RecordResult *result, GError **error)
{
	RecordRequest request = {
		.argv = cli->argument_count > 0 ? (const char *const *)cli->arguments : NULL,
		.pid = MAX(options->pid, 0),
		.whole_system = options->whole_system,
		.duration = options->duration,
		.sampling = {options->event, (uint64_t)options->period, options->call_chains},
	};
	g_auto(Fd) output = cli->json ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;

	interrupt_catch();
	if (!request.argv && request.duration == 0)
		log_info("recording; Ctrl-C ends it");
	if (output >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	bool recorded = board_record(board, &request, result, error);
	if (output >= 0)
		dup2(output, STDOUT_FILENO);
	board_hang_up(board);
	return recorded;
}

static void print_result(const Cli *cli, const char *path, const RecordResult *result)
{
	const ProfileEvent *event = profile_main_event(result->profile);
	uint64_t samples = event ? event->total.samples : 0;

	if (result->signal != 0)
		log_warning("the command was ended by a signal: %s", g_strsignal(result->signal));
	else if (result->exit_status != 0)
		log_warning("the command exited with status %d", result->exit_status);
	if (result->profile->lost > 0)
		log_warning("the kernel lost %" PRIu64 " samples; a longer --period loses fewer",
			    result->profile->lost);
	if (!event)
		log_warning("%s holds no samples: nothing ran for long enough", path);
	else if (!cli->json)
		log_info("wrote %" PRIu64 " sample%s of %s to %s; \"bisect top\" reads it", samples,
			 samples == 1 ? "" : "s", event->name, path);
	if (cli->json)
		cli_print_json(
			json_pack("{s:o, s:o, s:I, s:I, s:o, s:i, s:i}", "file", json_text(path),
				  "event", json_text(event ? event->name : NULL), "samples",
				  (json_int_t)samples, "lost", (json_int_t)result->profile->lost,
				  "seconds", json_finite(result->seconds), "exit_status",
				  result->exit_status, "signal", result->signal));
}

static bool put_recording(FILE *out, void *profile, GError **error G_GNUC_UNUSED)
{
	g_autoptr(GBytes) bytes = profile_to_recording(profile);

	fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), out);
	return true;
}

static bool record(const Cli *cli, RecordOptions *options, GError **error)
{
	const BoardSpec *board = board_option_find(&options->where, cli->state, error);
	g_auto(RecordResult) result = {0};

	if (!board || !sample(cli, board, options, &result, error) ||
	    !output_write(options->output, put_recording, result.profile, error))
		return false;
	print_result(cli, options->output, &result);
	return true;
}

static int run_record(int argc, char **argv)
{
	g_auto(RecordOptions) options = {.pid = NO_PID};
	const GOptionEntry entries[] = {
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
		 "Write the recording here", "FILE"},
		{"pid", 'p', 0, G_OPTION_ARG_INT, &options.pid,
		 "Sample this running process, with all its threads", "PID"},
		{"all", 'a', 0, G_OPTION_ARG_NONE, &options.whole_system, "Sample the whole system",
		 NULL},
		{"call-chains", 'g', 0, G_OPTION_ARG_NONE, &options.call_chains,
		 "Record callers too (needs frame pointers)", NULL},
		{"duration", 'd', 0, G_OPTION_ARG_DOUBLE, &options.duration, "Stop after this long",
		 "SECONDS"},
		{"event", 'e', 0, G_OPTION_ARG_FILENAME, &options.event,
		 "What to count (default: cycles, else cpu-clock)", "NAME"},
		{"period", 'c', 0, G_OPTION_ARG_INT64, &options.period,
		 "Events for each sample (default: about 4,000 samples a second)", "N"},
		BOARD_OPTION_ENTRIES(options.where),
		{0},
	};
	const CliSyntax syntax = {
		&record_command,
		entries,
		"With -p or -a, sampling ends at Ctrl-C, after --duration, or when COMMAND ends.\n"
		"Events: cycles, instructions, cpu-clock, task-clock, cache-misses, "
		"branch-misses,\n"
		"page-faults, or a raw one such as r11.",
		0,
		CLI_ANY_NUMBER,
		true};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !check_options(&cli, &options, &error) || !record(&cli, &options, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand record_command = {"record", "-o FILE [-p PID] [-g] [-- COMMAND]",
				   "Sample a command or a running process", run_record};
