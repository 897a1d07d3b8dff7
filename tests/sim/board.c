#include "sim/board.h"

#include <math.h>

static const double DRIFT_MEMORY = 0.9;

const BoardModel BOARD_MODELS[N_BOARD_MODELS] = {
	{"steady", 0.004, 0.008, 0.004, 0.005, 0.2, 0.005, 0.2},
	{"shared", 0.06, 0.03, 0.03, 0.03, 0.3, 0.02, 0.2},
	{"stormy", 0.10, 0.05, 0.05, 0.08, 0.6, 0.05, 0.4},
	{"exact", .exact = true},
};

SimBoard sim_board_new(const BoardModel *model, Random *random)
{
	SimBoard board = {model, {random_bits(random)}};

	board.speed = random_between(random, 0.8, 1.25);
	board.shift_run = random_below(random, 200);
	board.shift_function = random_below(random, MAX_FUNCTIONS);
	for (int f = 0; f < MAX_FUNCTIONS; f++)
		board.own_scale[f] = exp2(random_between(random, -1, 1));
	return board;
}

static double wander(SimBoard *board, double *drift, double deviation)
{
	/* Uniform steps are cheap to draw, and add up to a drift that is all but normal. */
	double reach = deviation * sqrt(3 * (1 - DRIFT_MEMORY * DRIFT_MEMORY));

	return *drift = DRIFT_MEMORY * *drift + random_between(&board->random, -reach, reach);
}

SearchOutcome sim_board_run(SimBoard *board, const Program *program, bool first, double *samples)
{
	const BoardModel *model = board->model;
	Random *random = &board->random;
	double common = model->common * random_heavy(random) + (first ? model->cold_start : 0);

	common += wander(board, &board->common_drift, 2 * model->drift);
	board->in_burst = random_chance(random, board->in_burst ? 0.5 : model->burst_rate);
	board->runs++;
	for (int f = 0; f < MAX_FUNCTIONS; f++) {
		if (program->functions[f].cost == 0)
			continue;

		double own = model->own * board->own_scale[f] * random_heavy(random);
		double drift = wander(board, &board->drift[f], model->drift);
		double mean = program->functions[f].cost * board->speed * exp(common + own + drift);

		if (board->in_burst)
			mean *= 1 + random_between(random, 0, model->burst_size);
		if (f == board->shift_function && board->runs > board->shift_run)
			mean *= 1 + model->shift;
		if (model->aliasing > 0)
			mean += sqrt(model->aliasing * mean) * random_normal(random);
		samples[f] += model->exact ? round(mean) : random_count(random, mean);
	}
	return random_chance(random, program->failure_rate) ? program->failure : SEARCH_RAN;
}
