#include "agent/threads.h"

#include "agent/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
	LOOK_MS = 20,
	REST_PER_LOOK = 50,      /* so that looking takes at most 2% of a processor */
	WORTH_SUMMING = 4 << 20, /* bytes beside the largest process: more than a shell or two */
};

struct Thread {
	int id;
	ThreadTimes first, last;
	uint64_t first_seen, last_seen;
};

typedef struct {
	Threads *threads;
	size_t known; /* those before this look, which are in order */
	uint64_t now;
	int *processes;
	size_t process_count, process_capacity;
} Look;

ThreadTimes thread_times(int thread)
{
	AUTO_FREE char *path = base_format("/proc/%d/task/%d/schedstat", thread, thread);
	AUTO_FREE char *line = base_read_line(path);
	char *rest;
	if (!line)
		return (ThreadTimes){0};
	uint64_t running = strtoull(line, &rest, 10);
	return (ThreadTimes){running, strtoull(rest, NULL, 10)};
}

static int compare_threads(const void *left, const void *right)
{
	return ((const Thread *)left)->id - ((const Thread *)right)->id;
}

static void see_thread(Look *look, int id)
{
	Threads *threads = look->threads;
	ThreadTimes times = thread_times(id);
	Thread *thread = look->known ? bsearch(&(Thread){id}, threads->threads, look->known,
					       sizeof *thread, compare_threads)
				     : NULL;
	if (!thread) {
		threads->threads = base_grow(threads->threads, &threads->capacity, threads->count,
					     sizeof *thread);
		thread = &threads->threads[threads->count++];
		*thread = (Thread){id, .first = times, .first_seen = look->now};
	}
	if (times.running >= thread->last.running && times.queued >= thread->last.queued) {
		thread->last = times;
		thread->last_seen = look->now;
	}
}

static void add_children(Look *look, int thread)
{
	AUTO_FREE char *path = base_format("/proc/%d/task/%d/children", thread, thread);
	FILE *list = fopen(path, "re");
	AUTO_FREE char *word = NULL;
	if (!list)
		return;
	for (size_t room = 0; getdelim(&word, &room, ' ', list) > 1;) {
		look->processes = base_grow(look->processes, &look->process_capacity,
					    look->process_count, sizeof *look->processes);
		look->processes[look->process_count++] = (int)strtol(word, NULL, 10);
	}
	fclose(list);
}

static void visit_thread(int id, void *look)
{
	see_thread(look, id);
	add_children(look, id);
}

/* Two lines, such as "VmRSS:  12 kB", of a file about a process; in bytes. */
static void read_sizes(int pid, const char *name, const char *const keys[2], uint64_t sizes[2])
{
	AUTO_FREE char *path = base_format("/proc/%d/%s", pid, name);
	FILE *file = fopen(path, "re");
	sizes[0] = sizes[1] = 0;
	if (!file)
		return;
	for (char line[256]; fgets(line, sizeof line, file);)
		for (int i = 0; i < 2; i++)
			if (strncmp(line, keys[i], strlen(keys[i])) == 0)
				sizes[i] = strtoull(line + strlen(keys[i]), NULL, 10) << 10;
	fclose(file);
}

/* Proportional sizes count a page that processes share once, but are dear to read. */
static uint64_t sum_memory(const Look *look)
{
	uint64_t sizes[2], sum = 0;
	for (size_t i = 0; i < look->process_count; i++) {
		read_sizes(look->processes[i], "smaps_rollup",
			   (const char *[]){"Pss_Anon:", "Pss_Shmem:"}, sizes);
		sum += sizes[0] + sizes[1];
	}
	return sum;
}

static void weigh(const Look *look)
{
	Threads *threads = look->threads;
	uint64_t sizes[2], sum = 0, most = 0;
	for (size_t i = 0; i < look->process_count; i++) {
		read_sizes(look->processes[i], "status", (const char *[]){"VmRSS:", "VmHWM:"},
			   sizes);
		sum += sizes[0];
		most = MAX(most, sizes[0]);
		threads->largest = MAX(threads->largest, sizes[1]);
	}
	uint64_t together = sum - most > WORTH_SUMMING ? sum_memory(look) : 0;
	/* It must last for two looks: just after a vfork(), the same memory shows twice. */
	threads->together = MAX(threads->together, MIN(together, threads->last_together));
	threads->last_together = together;
}

static void retire(Threads *threads, const Thread *thread)
{
	uint64_t ready = thread->last.running - thread->first.running + thread->last.queued -
			 thread->first.queued;
	uint64_t watched = thread->last_seen - thread->first_seen;

	threads->sum.running += thread->last.running;
	threads->sum.queued += thread->last.queued;
	threads->longest = MAX(threads->longest, thread->last.running);
	if (watched > ready)
		threads->blocked += (double)(watched - ready) * (double)thread->last.running;
}

static void sort(Threads *threads)
{
	if (threads->count)
		qsort(threads->threads, threads->count, sizeof(Thread), compare_threads);
}

static uint64_t own_processor_time(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 * NANOSECONDS_PER_MS + now.tv_nsec;
}

void threads_look(Threads *threads)
{
	Look look = {threads, threads->count, host_now()};
	uint64_t before = own_processor_time();

	add_children(&look, getpid());
	for (size_t i = 0; i < look.process_count; i++) {
		AUTO_FREE char *folder = base_format("/proc/%d/task", look.processes[i]);
		base_each_pid(folder, visit_thread, &look);
	}
	weigh(&look);
	free(look.processes);

	/* A list of children can miss one, so only a thread that is gone is counted up. */
	size_t kept = 0;
	for (size_t i = 0; i < threads->count; i++) {
		const Thread *thread = &threads->threads[i];
		if (thread->last_seen == look.now || thread_times(thread->id).running)
			threads->threads[kept++] = *thread;
		else
			retire(threads, thread);
	}
	threads->count = kept;
	sort(threads);

	uint64_t cost = own_processor_time() - before;
	threads->next_look = look.now + MAX(LOOK_MS * NANOSECONDS_PER_MS, REST_PER_LOOK * cost);
}

void threads_see_end(Threads *threads, int child)
{
	see_thread(&(Look){threads, threads->count, host_now()}, child);
	sort(threads);
}

void threads_finish(Threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		retire(threads, &threads->threads[i]);
	free(threads->threads);
	threads->threads = NULL;
	threads->count = threads->capacity = 0;
}
