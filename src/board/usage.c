#include "board/usage.h"

#include <math.h>

static double seconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / 1e9;
}

/* For how long, summed, the threads were ready and did not run. */
static double time_held_up(const WireUsage *told, double elapsed, double running)
{
	double queued = seconds(told->queued), seen = seconds(told->seen);
	double steal = seconds(told->steal), busy = seconds(told->busy);

	/* What ended between two looks fared as the rest did, as far as there was time for that. */
	if (seen > 0 && running > seen)
		queued +=
			fmin(queued * (running - seen) / seen, fmax(elapsed - running - queued, 0));
	/* A hypervisor takes from all that run alike. */
	return busy > steal ? queued + steal * fmin(running / (busy - steal), 1) : queued;
}

/*
 * Threads that are held up side by side lose that time once, so the sum is divided by the number
 * that were ready at a time. Those beyond the processors would have queued on an empty board too.
 */
void usage_add(Usage *sum, const WireEnded *ended)
{
	const WireUsage *told = &ended->usage;
	double elapsed = fmax(seconds(ended->nanoseconds), 1e-9);
	double running = seconds(told->user) + seconds(told->kernel);
	double ready = running + time_held_up(told, elapsed, running);
	double width = fmax(ready / elapsed, 1), active = ready / width;
	/*
	 * Threads that take turns are blocked while the other queues, which is stolen. The more
	 * they are ready side by side, the more their being blocked is their own doing.
	 */
	double critical = seconds(told->longest) + seconds(told->blocked) * fmin(width - 1, 1);
	double needed = fmax(running / fmin(width, fmax((double)told->processors, 1)), critical);
	/* Threads that only stood in each other's way were robbed by nobody. */
	double others = seconds(told->busy) - running;
	double stolen = running > 0 ? fmax(fmin(active - needed, others), 0) : 0;

	sum->user_seconds += seconds(told->user);
	sum->kernel_seconds += seconds(told->kernel);
	sum->stolen_seconds += stolen;
	sum->waiting_seconds +=
		fmin(fmax(elapsed - active, seconds(told->blocked)), elapsed - stolen);
	sum->page_faults += told->page_faults;
	sum->context_switches += told->context_switches;
	if (told->peak_memory > sum->peak_memory)
		sum->peak_memory = told->peak_memory;
}
