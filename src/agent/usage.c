#include "agent/usage.h"

#include "agent/host.h"
#include "agent/machine.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* Bytes by which the child may yet grow between noting its size and its exec. */
enum { LAUNCH_GROWTH = 256 << 10 };

/* proc(5): "cpu3 USER NICE SYSTEM IDLE IOWAIT IRQ SOFTIRQ STEAL ...", in clock ticks. */
static ProcessorTimes read_processors(void)
{
	enum { NUMBER, IDLE = 4, IOWAIT, STEAL = 8, COLUMNS };
	uint64_t tick = 1000 * NANOSECONDS_PER_MS / sysconf(_SC_CLK_TCK);
	ProcessorTimes times = {0};
	FILE *file = fopen("/proc/stat", "re");
	if (!file)
		return times;
	for (char line[512]; fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0;) {
		uint64_t columns[COLUMNS];
		char *rest = line + 3;
		for (int i = 0; i < COLUMNS; i++)
			columns[i] = strtoull(rest, &rest, 10);
		if (isdigit(line[3]) && CPU_ISSET(columns[NUMBER], machine_run_cpus())) {
			times.idle += (columns[IDLE] + columns[IOWAIT]) * tick;
			times.steal += columns[STEAL] * tick;
		}
	}
	fclose(file);
	return times;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static uint64_t nanoseconds(struct timeval time)
{
	return (time.tv_sec * UINT64_C(1000000) + time.tv_usec) * 1000;
}

void usage_start(Usage *usage)
{
	*usage = (Usage){.launch = mmap(NULL, sizeof(Launch), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0),
			 .processors = read_processors(),
			 .start = host_now()};
	if (usage->launch == MAP_FAILED)
		host_fail(FAULT_TRANSIENT, OUT_OF_MEMORY);
	usage->launch->time = usage->start;
	getrusage(RUSAGE_CHILDREN, &usage->before);
}

void usage_launch(const Usage *usage)
{
	struct rusage own;
	uint64_t queued = thread_times(getpid()).queued;
	getrusage(RUSAGE_SELF, &own);
	*usage->launch = (Launch){host_now(), queued, (uint64_t)own.ru_maxrss << 10};
}

int usage_reap(Usage *usage, int command, int *status)
{
	siginfo_t ended = {0};
	struct rusage used;
	if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || !ended.si_pid)
		return 0;
	threads_see_end(&usage->threads, ended.si_pid);
	if (wait4(ended.si_pid, status, 0, &used) < 0)
		return 0;
	/* A peak outlives an exec, so one that is no more than the agent's says nothing. */
	uint64_t peak = (uint64_t)used.ru_maxrss << 10;
	if (ended.si_pid != command || peak > usage->launch->peak_memory + LAUNCH_GROWTH)
		usage->peak_memory = MAX(usage->peak_memory, peak);
	return ended.si_pid;
}

void usage_stop(Usage *usage)
{
	ProcessorTimes now = read_processors();
	uint64_t count = CPU_COUNT(machine_run_cpus());
	uint64_t idle = growth(usage->processors.idle, now.idle);

	usage->told.processors = count;
	usage->told.busy = growth(idle, count * (host_now() - usage->start));
	usage->told.steal = growth(usage->processors.steal, now.steal);
}

WireUsage usage_finish(Usage *usage)
{
	const Threads *threads = &usage->threads;
	const struct rusage *before = &usage->before;
	struct rusage after;
	WireUsage told = usage->told;

	getrusage(RUSAGE_CHILDREN, &after);
	threads_finish(&usage->threads);
	told.user = growth(nanoseconds(before->ru_utime), nanoseconds(after.ru_utime));
	told.kernel = growth(nanoseconds(before->ru_stime), nanoseconds(after.ru_stime));
	told.page_faults =
		after.ru_minflt + after.ru_majflt - before->ru_minflt - before->ru_majflt;
	told.context_switches = after.ru_nvcsw - before->ru_nvcsw;
	told.peak_memory = MAX(usage->peak_memory, MAX(threads->largest, threads->together));
	told.seen = threads->sum.running;
	told.queued = growth(usage->launch->queued, threads->sum.queued);
	told.longest = threads->longest;
	told.blocked = told.seen ? (uint64_t)(threads->blocked / (double)told.seen) : 0;
	munmap(usage->launch, sizeof(Launch));
	return told;
}
