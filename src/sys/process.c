#include "sys/process.h"

#include "sys/file.h"
#include "sys/interrupt.h"
#include "sys/reaper.h"
#include "sys/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_OUTPUT_LIMIT = 256 << 20, QUOTED_ERROR_LIMIT = 2000 };

/* Our ends of the channels to a running command. */
typedef struct {
	pid_t reaper;
	Fd output, errors, stop, report;
} Child;

static void child_clear(Child *child)
{
	fd_close(&child->output);
	fd_close(&child->errors);
	fd_close(&child->stop);
	fd_close(&child->report);
	if (child->reaper > 0)
		TEMP_FAILURE_RETRY(waitpid(child->reaper, NULL, 0));
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

void command_result_clear(CommandResult *result)
{
	if (result->output)
		g_string_free(result->output, TRUE);
	if (result->errors)
		g_string_free(result->errors, TRUE);
	*result = (CommandResult){0};
}

static char **make_environment(const char *const *changes)
{
	char **environment = g_get_environ();

	for (; changes && *changes; changes++) {
		g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);

		environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
				       : g_environ_unsetenv(environment, parts[0]);
	}
	return environment;
}

static bool open_pipe(Fd *read_end, Fd *write_end)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	*read_end = ends[0];
	*write_end = ends[1];
	return true;
}

/* A file in memory, so that a command that does not read cannot block us. */
static Fd open_input(GBytes *input)
{
	if (!input)
		return open("/dev/null", O_RDONLY | O_CLOEXEC);

	Fd fd = memfd_create("input", MFD_CLOEXEC);
	if (!file_write_all(fd, g_bytes_get_data(input, NULL), g_bytes_get_size(input)) ||
	    lseek(fd, 0, SEEK_SET) != 0)
		fd_close(&fd);
	return fd;
}

static bool start(const Command *command, Child *child, GError **error)
{
	g_auto(GStrv) environment = make_environment(command->env);
	g_auto(Fd) input = open_input(command->input), output = -1, errors = -1;
	g_auto(Fd) stop = -1, report = -1;
	bool ready = input >= 0;

	if (command->log_path) {
		output = open(command->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
		if (output < 0)
			return error_set_errno(error, "cannot write %s", command->log_path);
	} else {
		ready = ready && open_pipe(&child->output, &output) &&
			open_pipe(&child->errors, &errors);
	}
	if (ready && open_pipe(&stop, &child->stop) && open_pipe(&child->report, &report))
		child->reaper = fork();
	if (child->reaper < 0)
		return error_set_errno(error, "cannot start %s", command->argv[0]);
	if (child->reaper == 0) {
		const ReaperChannels channels = {
			{input, output, errors < 0 ? output : errors}, stop, report};

		reaper_run(command, environment, &channels);
	}
	return true;
}

/* Reads what is there, up to the limit; closes the descriptor at its end. False past the limit. */
static bool collect(Fd *fd, GString *text, size_t limit)
{
	char chunk[1 << 16];
	ssize_t count = TEMP_FAILURE_RETRY(read(*fd, chunk, sizeof chunk));

	if (count <= 0) {
		fd_close(fd);
		return true;
	}
	size_t room = limit - text->len;
	g_string_append_len(text, chunk, MIN((size_t)count, room));
	return (size_t)count <= room;
}

static void supervise(const Command *command, Child *child, CommandResult *result, GString *reports)
{
	size_t limit = command->output_limit ? command->output_limit : DEFAULT_OUTPUT_LIMIT;
	g_autoptr(GTimer) timer = g_timer_new();

	for (;;) {
		bool running = child->stop >= 0, ended = child->report < 0;
		double left = command->time_limit - g_timer_elapsed(timer, NULL);
		bool timed = running && command->time_limit > 0;
		int timeout = timed ? (int)CLAMP(left * 1000 + 1, 0, G_MAXINT) : -1;
		struct pollfd watched[] = {{child->output, POLLIN},
					   {child->errors, POLLIN},
					   {child->report, POLLIN},
					   {running ? interrupt_fd() : -1, POLLIN}};

		if (poll(watched, G_N_ELEMENTS(watched), ended ? 0 : timeout) == 0 && ended)
			break;
		if (watched[0].revents && !collect(&child->output, result->output, limit))
			result->truncated = true;
		if (watched[1].revents && !collect(&child->errors, result->errors, limit))
			result->truncated = true;
		if (watched[2].revents)
			collect(&child->report, reports, SIZE_MAX);
		result->timed_out |= timed && left <= 0 && reports->len == 0;
		if (result->truncated || result->timed_out || interrupt_signal() || ended)
			fd_close(&child->stop);
	}
	result->seconds = g_timer_elapsed(timer, NULL);
}

bool command_run(const Command *command, CommandResult *result, GError **error)
{
	g_auto(Child) child = {-1, -1, -1, -1, -1};
	g_autoptr(GString) reports = g_string_new(NULL);
	ReaperReport report;

	*result = (CommandResult){
		.exit_status = -1, .output = g_string_new(NULL), .errors = g_string_new(NULL)};
	if (!interrupt_check(error) || !start(command, &child, error))
		return false;
	supervise(command, &child, result, reports);
	if (!interrupt_check(error))
		return false;
	if (reports->len < sizeof report)
		return error_set_code(error, ERROR_TRANSIENT,
				      "the process that watched %s was killed", command->argv[0]);

	memcpy(&report, reports->str, sizeof report);
	if (report.start_errno) {
		errno = report.start_errno;
		return error_set_errno(error, "cannot start %s%s%s", command->argv[0],
				       command->folder ? " in " : "",
				       command->folder ? command->folder : "");
	}
	if (WIFSIGNALED(report.wait_status))
		result->signal = WTERMSIG(report.wait_status);
	else if (!result->timed_out)
		result->exit_status = WEXITSTATUS(report.wait_status);
	return true;
}

bool command_succeeded(const CommandResult *result)
{
	return result->exit_status == 0 && !result->truncated;
}

char *command_describe_end(const CommandResult *result)
{
	if (result->timed_out)
		return g_strdup_printf("ran out of time after %.0f s", result->seconds);
	if (result->truncated)
		return g_strdup("wrote more than the limit on its output");
	if (result->signal)
		return g_strdup_printf("was killed by signal %d (%s)", result->signal,
				       g_strsignal(result->signal));
	return g_strdup_printf("exited with status %d", result->exit_status);
}

char *command_capture(const Command *command, GError **error)
{
	g_auto(CommandResult) result = {0};

	if (!command_run(command, &result, error))
		return NULL;
	if (command_succeeded(&result))
		return g_string_free(g_steal_pointer(&result.output), FALSE);

	g_autofree char *end = command_describe_end(&result);
	g_autofree char *redacted = text_redact(g_strstrip(result.errors->str));
	g_autofree char *said = text_clean_line(redacted, QUOTED_ERROR_LIMIT);
	error_set(error, "%s %s%s%s", command->argv[0], end, *said ? ": " : "", said);
	return NULL;
}
