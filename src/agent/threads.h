/* Looks now and then at the threads of a command, for what the kernel forgets when one ends. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In nanoseconds: on a processor, and ready but waiting for one. */
typedef struct {
	uint64_t running, queued;
} ThreadTimes;

/* Zero if the thread is gone, or if the kernel keeps no such times. */
ThreadTimes thread_times(int thread);

typedef struct Thread Thread;

/* All zero is a new one. Times are in nanoseconds, and whole after threads_finish(). */
typedef struct {
	ThreadTimes sum;
	uint64_t longest;  /* that one of them ran */
	double blocked;    /* the time that each was blocked, times the time that it ran */
	uint64_t largest;  /* bytes: the peak of one process */
	uint64_t together; /* bytes: the most that several processes held at once */
	uint64_t next_look;

	Thread *threads; /* those of the last look, by id */
	size_t count, capacity;
	uint64_t last_together;
} Threads;

/* Looks at all descendants of the agent. */
void threads_look(Threads *threads);

/* The last look at a child that has ended, before it is reaped. */
void threads_see_end(Threads *threads, int child);

void threads_finish(Threads *threads);
