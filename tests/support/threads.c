/*
 * A program to sample: two threads, a forked child and a loop in libc, each busy for its share of
 * the seconds in the first argument. Time is the processor's, so load does not change the shares.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))

enum { STEPS = 200000 };

static double seconds;
static volatile unsigned long sink;

static void spend(double share, void (*work)(void))
{
	struct timespec now;

	do {
		work();
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((double)now.tv_sec + (double)now.tv_nsec / 1e9 < share * seconds);
}

static SEPARATE void in_main(void)
{
	for (volatile int i = 0; i < STEPS; i++)
		sink += 1;
}

static SEPARATE void in_thread(void)
{
	for (volatile int i = 0; i < STEPS; i++)
		sink += 2;
}

static SEPARATE void in_child(void)
{
	for (volatile int i = 0; i < STEPS; i++)
		sink += 3;
}

static SEPARATE void call_libc(void)
{
	unsigned seed = 1;

	for (int i = 0; i < STEPS; i++)
		rand_r(&seed);
}

static SEPARATE void *first_thread(void *unused)
{
	spend(0.3, in_thread);
	return unused;
}

static SEPARATE void *second_thread(void *unused)
{
	spend(0.1, call_libc);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t first, second;

	seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
	if (fork() == 0) {
		spend(0.2, in_child);
		return 0;
	}
	pthread_create(&first, NULL, first_thread, NULL);
	pthread_create(&second, NULL, second_thread, NULL);
	puts("started");
	fflush(stdout);
	spend(0.4, in_main);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	wait(NULL);
	return 0;
}
