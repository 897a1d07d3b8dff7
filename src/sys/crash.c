#include "sys/crash.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

/* All that the handler needs is made beforehand, as the heap may be what is broken. */
static struct {
	char path[PATH_MAX];
	int64_t subject;
	bool restarts;
	char *program, *command_line, **arguments;
	struct sigaction old_actions[G_N_ELEMENTS(signals)];
	stack_t old_stack;
	char stack[1 << 16]; /* for when the real one has overflowed */
} watch;

static void on_crash(int signal)
{
	const CrashNote note = {watch.subject, signal};
	int fd = open(watch.path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	/* Without the note, the next process would only crash again. */
	if (fd >= 0 && write(fd, &note, sizeof note) == sizeof note && watch.restarts)
		execv(watch.program, watch.arguments);
	raise(signal);
}

static bool read_own_command(void)
{
	gsize size = 0, count = 0;

	if (watch.arguments)
		return watch.program;
	watch.program = g_file_read_link("/proc/self/exe", NULL);
	g_file_get_contents("/proc/self/cmdline", &watch.command_line, &size, NULL);
	watch.arguments = g_new0(char *, size + 1);
	for (gsize at = 0; at < size; at += strlen(watch.command_line + at) + 1)
		watch.arguments[count++] = watch.command_line + at;
	return watch.program;
}

void crash_watch(const char *path, int64_t subject, bool restarts)
{
	const struct sigaction action = {.sa_handler = on_crash,
					 .sa_flags = SA_RESETHAND | SA_NODEFER | SA_ONSTACK};

	g_strlcpy(watch.path, path, sizeof watch.path);
	watch.subject = subject;
	watch.restarts = restarts && read_own_command();
	sigaltstack(&(stack_t){.ss_sp = watch.stack, .ss_size = sizeof watch.stack},
		    &watch.old_stack);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &action, &watch.old_actions[i]);
}

void crash_unwatch(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaction(signals[i], &watch.old_actions[i], NULL);
	sigaltstack(&watch.old_stack, NULL);
}

GArray *crash_read_notes(const char *path)
{
	g_autofree char *bytes = NULL;
	gsize size = 0;

	g_file_get_contents(path, &bytes, &size, NULL);
	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(CrashNote)), bytes,
				   size / sizeof(CrashNote));
}
