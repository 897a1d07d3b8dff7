/* A benchmark whose costs are set by variables of its environment. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static long setting(const char *name)
{
	const char *value = getenv(name);

	return value ? strtol(value, NULL, 10) : 0;
}

static __attribute__((noinline)) void compute(long steps)
{
	unsigned long x = 1;

	while (steps-- > 0)
		x = x * 31 + (x >> 7);
	sink = x;
}

/* It waits while it holds the lock, so that sharing one costs as much on any number of cores. */
static void *serve(void *lock)
{
	pthread_mutex_lock(lock);
	usleep(setting("HOLD_MS") * 1000);
	pthread_mutex_unlock(lock);
	return NULL;
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void)
{
	size_t size = setting("MEGABYTES") << 20;
	volatile char *memory = malloc(size + 1);
	double end = seconds() + (double)setting("FIXED_MS") / 1000;
	pthread_t threads[2];

	for (size_t i = 0; i < size; i += 512)
		memory[i] = 1;
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, serve, &locks[setting("ONE_LOCK") ? 0 : i]);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	compute(setting("STEPS"));
	while (seconds() < end)
		compute(100000);
	usleep(setting("SLEEP_MS") * 1000);
	free((char *)memory);
	return 0;
}
