/*
 * Linked into an agent with --wrap=syscall and --wrap=open, to show it a kernel that is not at
 * hand. $PRETEND_KERNEL says which, and $PRETEND_ROOT holds its /sys and some of its /proc/sys.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

long real_syscall(long number, ...) __asm__("__real_syscall");
int real_open(const char *path, int flags, ...) __asm__("__real_open");
long pretend_syscall(long number, ...) __asm__("__wrap_syscall");
int pretend_open(const char *path, int flags, ...) __asm__("__wrap_open");

static bool pretends(const char *kernel)
{
	const char *chosen = getenv("PRETEND_KERNEL");

	return chosen && strcmp(chosen, kernel) == 0;
}

/* Linux 3.10 knows the attributes up to PERF_ATTR_SIZE_VER3, and 23 of their flags. */
static bool is_too_new(const struct perf_event_attr *attributes, unsigned long call_flags)
{
	struct perf_event_attr known = *attributes;
	unsigned long long flags;

	memset((char *)&known + PERF_ATTR_SIZE_VER3, 0, sizeof known - PERF_ATTR_SIZE_VER3);
	memcpy(&flags, &attributes->read_format + 1, sizeof flags);
	return flags >> 23 || call_flags >= PERF_FLAG_FD_CLOEXEC ||
	       attributes->read_format >= 2 * PERF_FORMAT_GROUP ||
	       attributes->sample_type >= 2 * PERF_SAMPLE_DATA_SRC ||
	       memcmp((const char *)&known, (const char *)attributes, sizeof known) != 0;
}

static int refusal(const struct perf_event_attr *attributes, unsigned long flags)
{
	if (pretends("3.10") && is_too_new(attributes, flags))
		return EINVAL;
	if (pretends("without-counters") && attributes->type == PERF_TYPE_HARDWARE)
		return ENOENT;
	if (pretends("paranoid"))
		return EACCES;
	if (pretends("container"))
		return EPERM;
	return pretends("without-perf") ? ENOSYS : 0;
}

long pretend_syscall(long number, ...)
{
	va_list arguments;

	va_start(arguments, number);
	if (number == SYS_flock) {
		int fd = va_arg(arguments, int), operation = va_arg(arguments, int);
		va_end(arguments);
		return real_syscall(number, fd, operation);
	}
	struct perf_event_attr attributes = *va_arg(arguments, const struct perf_event_attr *);
	int pid = va_arg(arguments, int), cpu = va_arg(arguments, int),
	    group = va_arg(arguments, int);
	unsigned long flags = va_arg(arguments, unsigned long);
	va_end(arguments);

	errno = refusal(&attributes, flags);
	if (errno)
		return -1;
	if (pretends("with-counters") && attributes.type == PERF_TYPE_HARDWARE) {
		attributes.type = PERF_TYPE_SOFTWARE;
		attributes.config = PERF_COUNT_SW_TASK_CLOCK;
	}
	return real_syscall(number, &attributes, pid, cpu, group, flags);
}

int pretend_open(const char *path, int flags, ...)
{
	const char *root = getenv("PRETEND_ROOT");
	char hiding[PATH_MAX];
	va_list arguments;

	va_start(arguments, flags);
	int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
	va_end(arguments);
	snprintf(hiding, sizeof hiding, "%s%s", root ? root : "", path);
	bool is_setting = strncmp(path, "/sys/", 5) == 0 || strncmp(path, "/proc/sys/", 10) == 0;
	if (!is_setting || (path[1] == 'p' && access(hiding, F_OK) != 0))
		return real_open(path, flags, mode);
	/* A write to a setting replaces it. */
	return real_open(hiding, flags | (flags & O_WRONLY ? O_TRUNC : 0));
}
