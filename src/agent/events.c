#include "agent/events.h"

#include "agent/host.h"
#include "agent/leaf.h"
#include "agent/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	RING_SIZE = 512 << 10, /* what any user may lock for each processor */
	SMALLEST_RING = 16 << 10,
	LARGEST_RECORD = 4200, /* a mapping with the longest path */
	/* At the default periods; the fastest processors take this many samples a second. */
	FASTEST_CLOCK_RATE = 4000,
	FASTEST_COUNTER_RATE = 12000,
};

static int open_event(const struct perf_event_attr *attributes, int pid, int cpu)
{
	int fd = (int)syscall(SYS_perf_event_open, attributes, pid, cpu, -1, 0UL);
	if (fd >= 0)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

static bool is_denial(int cause)
{
	return cause == EACCES || cause == EPERM;
}

static _Noreturn void explain_refusal(const char *event, uint64_t target, int pid)
{
	int cause = errno;
	long long paranoid = 0, needed = target == WIRE_TARGET_SYSTEM ? 0 : 2;
	base_read_number("/proc/sys/kernel/perf_event_paranoid", &paranoid);
	if (cause == ESRCH && target == WIRE_TARGET_PROCESS)
		host_fail(FAULT_LASTING, "there is no process %d", pid);
	if (cause == EACCES && paranoid > needed && getenv("ANDROID_ROOT"))
		host_fail(FAULT_LASTING,
			  "sampling is forbidden; on Android, run `setprop "
			  "security.perf_harden 0` in adb's shell, which needs no root");
	if (cause == EACCES && paranoid > needed)
		host_fail(FAULT_LASTING,
			  "sampling%s is forbidden: kernel.perf_event_paranoid is %lld; as root, "
			  "run `sysctl kernel.perf_event_paranoid=%lld`",
			  needed ? "" : " the whole system", paranoid, needed);
	if (is_denial(cause) && target == WIRE_TARGET_PROCESS)
		host_fail(FAULT_LASTING,
			  "process %d may not be sampled: it belongs to another user or has "
			  "changed its privileges; record as that user or as root",
			  pid);
	if (is_denial(cause))
		host_fail(FAULT_LASTING,
			  "sampling is forbidden by a security policy, not by "
			  "kernel.perf_event_paranoid; in a container, allow "
			  "perf_event_open (docker run --cap-add PERFMON, or SYS_ADMIN "
			  "before Linux 5.8 or with a seccomp profile from before August 2022)");
	if (cause == ENOSYS)
		host_fail(FAULT_LASTING, "there is no perf_event_open here: it needs a kernel with "
					 "CONFIG_PERF_EVENTS, and no user-mode emulator");
	if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV)
		host_fail(FAULT_LASTING,
			  "the event %s cannot be sampled here; choose cpu-clock, or pin to "
			  "processors that have it",
			  event);
	errno = cause;
	host_fail_errno("cannot sample %s", event);
}

/* The kernel lowers its limit when interrupts are slow, and throttles what exceeds it. */
static uint64_t default_period(const WireEventKind *kind)
{
	long long rate =
		kind->type == PERF_TYPE_SOFTWARE ? FASTEST_CLOCK_RATE : FASTEST_COUNTER_RATE;
	long long limit;
	if (!base_read_number("/proc/sys/kernel/perf_event_max_sample_rate", &limit) || limit < 1)
		return kind->default_period;
	return kind->default_period * (2 * rate / (limit + 1) + 1);
}

static struct perf_event_attr describe_event(const char *name, const WireSample *wish)
{
	WireEventKind kind;
	if (!wire_parse_event(name, &kind))
		host_fail(FAULT_LASTING, "there is no event \"%s\"; try cycles or cpu-clock", name);
	return (struct perf_event_attr){
		.type = kind.type,
		.size = sizeof(struct perf_event_attr),
		.config = kind.config,
		.sample_period = wish->period ? wish->period : default_period(&kind),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (wish->call_chains ? PERF_SAMPLE_CALLCHAIN : 0),
		.disabled = 1,
		.pinned = kind.type != PERF_TYPE_SOFTWARE, /* never shares its counter */
		.exclude_kernel = wish->kernel != WIRE_KERNEL_TOO,
		.exclude_callchain_kernel = wish->kernel != WIRE_KERNEL_TOO,
		.exclude_hv = 1,
		.exclude_guest = 1,
		.exclude_idle = kind.type == PERF_TYPE_SOFTWARE,
		.mmap = 1,
		.mmap2 = 1,
		.task = 1,
		.sample_id_all = 1,
	};
}

/* Tries the event on the agent itself, and gives up what this kernel lacks or forbids. */
static bool try_event(struct perf_event_attr *attributes, int cpu)
{
	for (;;) {
		int fd = open_event(attributes, 0, cpu);
		if (fd >= 0)
			return close(fd) == 0;
		if (is_denial(errno) && !attributes->exclude_kernel)
			attributes->exclude_kernel = attributes->exclude_callchain_kernel = 1;
		else if (errno == EINVAL && attributes->mmap2)
			attributes->mmap2 = 0;
		else if (errno == EINVAL && attributes->exclude_guest)
			attributes->exclude_guest = 0;
		else if (!((errno == EINVAL || errno == ENOSYS) && leaf_give_up(attributes)))
			return false;
	}
}

static bool choose_event(const char *name, const WireSample *wish, EventChoice *choice)
{
	snprintf(choice->name, sizeof choice->name, "%s", name);
	choice->attributes = describe_event(name, wish);
	if (wish->call_chains)
		leaf_ask(&choice->attributes);
	if (choice->attributes.type == PERF_TYPE_SOFTWARE)
		return try_event(&choice->attributes, -1);
	/* Cores of different kinds have different counters. */
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, machine_run_cpus()) && !try_event(&choice->attributes, cpu))
			return false;
	return true;
}

/* Its records go to the same rings, so they have the same members. */
static bool choose_kernel_clock(EventChoice *choice)
{
	WireEventKind kind;
	struct perf_event_attr *clock = &choice->kernel_clock;
	wire_parse_event("cpu-clock", &kind);
	*clock = choice->attributes;
	clock->type = kind.type;
	clock->config = kind.config;
	/* Less often than user code is sampled, and out of step with it and with the tick. */
	clock->sample_period = default_period(&kind) * 41 / 10;
	clock->pinned = clock->mmap = clock->mmap2 = clock->task = clock->exclude_kernel = 0;
	clock->exclude_user = clock->exclude_callchain_user = 1;
	int fd = open_event(clock, 0, -1);
	return fd >= 0 && close(fd) == 0;
}

void events_choose(const WireSample *wish, EventChoice *choice)
{
	if ((*wish->event || !choose_event("cycles", wish, choice)) &&
	    !choose_event(*wish->event ? wish->event : "cpu-clock", wish, choice))
		explain_refusal(choice->name, WIRE_TARGET_COMMAND, 0);
	choice->has_kernel_clock = wish->kernel == WIRE_KERNEL_APART && choose_kernel_clock(choice);
}

static void add_ring(Events *events, int fd, int cpu)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	for (size_t size = RING_SIZE; size >= SMALLEST_RING && size >= page_size; size /= 2) {
		void *page =
			mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (page == MAP_FAILED)
			continue;
		events->rings = base_grow(events->rings, &events->ring_capacity, events->ring_count,
					  sizeof(Ring));
		events->rings[events->ring_count++] = (Ring){fd, cpu, page, size};
		return;
	}
	host_fail(FAULT_TRANSIENT,
		  "no locked memory is left for samples (%s); end other recordings, or raise "
		  "kernel.perf_event_mlock_kb",
		  strerror(errno));
}

static void connect_to_ring(Events *events, int fd, int cpu)
{
	for (size_t i = 0; i < events->ring_count; i++) {
		if (events->rings[i].cpu != cpu)
			continue;
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, events->rings[i].fd) < 0)
			host_fail_errno("cannot gather the samples of several threads");
		events->others = base_grow(events->others, &events->other_capacity,
					   events->other_count, sizeof fd);
		events->others[events->other_count++] = fd;
		return;
	}
	add_ring(events, fd, cpu);
}

typedef struct {
	Events *events;
	EventChoice choice;
	uint64_t target;
	int pid;
	cpu_set_t online;
	int *threads;
	size_t thread_count, thread_capacity;
} Opening;

/* An inherited event can only be mapped if it is bound to one processor. */
static void open_on_each_cpu(Opening *opening, int thread)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &opening->online))
			continue;
		int fd = open_event(&opening->choice.attributes, thread, cpu);
		bool is_needless = fd < 0 && (errno == ENOENT || errno == ENODEV) &&
				   !CPU_ISSET(cpu, machine_run_cpus());
		bool has_ended = fd < 0 && errno == ESRCH && opening->target == WIRE_TARGET_PROCESS;
		if (fd >= 0)
			connect_to_ring(opening->events, fd, cpu);
		else if (!is_needless && !has_ended)
			explain_refusal(opening->choice.name, opening->target, opening->pid);
	}
}

static void add_thread(int thread, void *data)
{
	Opening *opening = data;
	opening->threads = base_grow(opening->threads, &opening->thread_capacity,
				     opening->thread_count, sizeof thread);
	opening->threads[opening->thread_count++] = thread;
}

/* Threads are listed first: one that starts later inherits its event, and must not get two. */
static void open_on_each_thread(Opening *opening)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	AUTO_FREE char *folder = base_format("/proc/%d/task", opening->pid);
	base_each_pid(folder, add_thread, opening);
	for (size_t i = 0; i < opening->thread_count; i++)
		open_on_each_cpu(opening, opening->threads[i]);
	free(opening->threads);
	if (opening->events->ring_count == 0) {
		errno = ESRCH;
		explain_refusal(opening->choice.name, opening->target, opening->pid);
	}
}

/* A run is whole without it, so a refusal is no fault. */
static void open_kernel_clock(Events *events, struct perf_event_attr clock, int pid)
{
	clock.inherit = clock.enable_on_exec = 1;
	for (size_t i = 0; i < events->ring_count; i++) {
		int fd = open_event(&clock, pid, events->rings[i].cpu);
		if (fd >= 0)
			connect_to_ring(events, fd, events->rings[i].cpu);
	}
}

static int open_counter(uint64_t config, int pid)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof attributes,
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.inherit = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	return open_event(&attributes, pid, -1);
}

/*
 * The kernel counts samples against its limit from one timer tick to the next. Where the tick is
 * stopped, it therefore pauses the sampling after a few hundred, whatever their rate. It keeps the
 * tick going while any event with a frequency exists, even one that never counts.
 */
static int hold_tick(void)
{
	const struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof attributes,
		.config = PERF_COUNT_SW_EMULATION_FAULTS,
		.sample_freq = 1,
		.freq = 1,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	return open_event(&attributes, 0, -1);
}

static void control_all(const Events *events, unsigned long request)
{
	for (size_t i = 0; i < events->ring_count; i++)
		ioctl(events->rings[i].fd, request, 0);
	for (size_t i = 0; i < events->other_count; i++)
		ioctl(events->others[i], request, 0);
}

void events_open(Events *events, const EventChoice *choice, uint64_t target, int pid)
{
	*events = (Events){.instructions = -1, .cycles = -1, .tick = -1};
	Opening opening = {events, *choice, target, pid};
	opening.choice.attributes.inherit = target != WIRE_TARGET_SYSTEM;
	opening.choice.attributes.enable_on_exec = target == WIRE_TARGET_COMMAND;
	machine_online_cpus(&opening.online);
	if (machine_has_tickless(target == WIRE_TARGET_COMMAND ? machine_run_cpus()
							       : &opening.online))
		events->tick = hold_tick();
	if (target == WIRE_TARGET_PROCESS)
		open_on_each_thread(&opening);
	else
		open_on_each_cpu(&opening, target == WIRE_TARGET_SYSTEM ? -1 : pid);

	if (target == WIRE_TARGET_COMMAND) {
		if (choice->has_kernel_clock)
			open_kernel_clock(events, choice->kernel_clock, pid);
		events->instructions = open_counter(PERF_COUNT_HW_INSTRUCTIONS, pid);
		events->cycles = open_counter(PERF_COUNT_HW_CPU_CYCLES, pid);
	} else {
		control_all(events, PERF_EVENT_IOC_ENABLE);
	}
}

void events_disable(const Events *events)
{
	control_all(events, PERF_EVENT_IOC_DISABLE);
}

uint64_t events_read_counter(int fd)
{
	struct {
		uint64_t value, enabled, running;
	} count;
	if (fd < 0 || read(fd, &count, sizeof count) != sizeof count)
		return 0;
	return count.running >= count.enabled - count.enabled / 1000 ? count.value : 0;
}

void events_close(Events *events)
{
	for (size_t i = 0; i < events->other_count; i++)
		close(events->others[i]);
	for (size_t i = 0; i < events->ring_count; i++) {
		munmap(events->rings[i].page, sysconf(_SC_PAGESIZE) + events->rings[i].size);
		close(events->rings[i].fd);
	}
	if (events->instructions >= 0)
		close(events->instructions);
	if (events->cycles >= 0)
		close(events->cycles);
	if (events->tick >= 0)
		close(events->tick);
	free(events->rings);
	free(events->others);
	*events = (Events){.instructions = -1, .cycles = -1, .tick = -1};
}

bool ring_drain(const Ring *ring, WireBuffer *records)
{
	const char *data = (const char *)ring->page + sysconf(_SC_PAGESIZE);
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->data_tail;
	size_t size = head - tail, start = tail % ring->size;
	size_t before_end = size < ring->size - start ? size : ring->size - start;
	char *room = base_need(wire_buffer_reserve(records, size));
	memcpy(room, data + start, before_end);
	memcpy(room + before_end, data, size - before_end);
	records->end += size;
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
	return size + LARGEST_RECORD < ring->size;
}
