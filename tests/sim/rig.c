#include "sim/rig.h"

#include <math.h>

static const double DRIFT_MEMORY = 0.9;

const Climate CLIMATE[CLIMATES] = {
	{"steady", 0.004, 0.008, 0.004, 0.005, 0.2, 0.005, 0.2},
	{"shared", 0.06, 0.03, 0.03, 0.03, 0.3, 0.02, 0.2},
	{"stormy", 0.10, 0.05, 0.05, 0.08, 0.6, 0.05, 0.4},
};

Rig rig_new(const Climate *climate, Random *random)
{
	Rig rig = {climate, {random_bits(random)}};

	rig.speed = random_between(random, 0.8, 1.25);
	rig.shift_run = random_below(random, 200);
	rig.shift_function = random_below(random, MAX_FUNCTIONS);
	for (int f = 0; f < MAX_FUNCTIONS; f++)
		rig.temper[f] = exp2(random_between(random, -1, 1));
	return rig;
}

static double wander(Rig *rig, double *drift, double deviation)
{
	/* Uniform steps are cheap to draw, and add up to a drift that is all but normal. */
	double reach = deviation * sqrt(3 * (1 - DRIFT_MEMORY * DRIFT_MEMORY));

	return *drift = DRIFT_MEMORY * *drift + random_between(&rig->random, -reach, reach);
}

SearchOutcome rig_run(Rig *rig, const Program *program, bool first, double *samples)
{
	const Climate *climate = rig->climate;
	Random *random = &rig->random;
	double common = climate->common * random_heavy(random) + (first ? climate->cold_start : 0);

	common += wander(rig, &rig->common_drift, 2 * climate->drift);
	rig->in_burst = random_chance(random, rig->in_burst ? 0.5 : climate->burst_rate);
	rig->runs++;
	for (int f = 0; f < MAX_FUNCTIONS; f++) {
		if (program->functions[f].cost == 0)
			continue;

		double own = climate->own * rig->temper[f] * random_heavy(random);
		double drift = wander(rig, &rig->drift[f], climate->drift);
		double mean = program->functions[f].cost * rig->speed * exp(common + own + drift);

		if (rig->in_burst)
			mean *= 1 + random_between(random, 0, climate->burst_size);
		if (f == rig->shift_function && rig->runs > rig->shift_run)
			mean *= 1 + climate->shift;
		samples[f] += random_count(random, mean);
	}
	return random_chance(random, program->failure_rate) ? program->failure : SEARCH_RAN;
}
