#include "search/weather.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"

/* A first guess of 2% a run, which the first few pairs outweigh. */
static const Tally UNKNOWN_BOARD = {0.5 * 8e-4, 0.5, 3 * 8e-4, 3};
/* Benchmarks differ and weather changes, so what was seen elsewhere counts for only so much. */
static const double BORROWED_DOF = 8;

size_t weather_board(Search *search, int64_t id)
{
	for (size_t i = 0; i < search->n_boards; i++)
		if (search->boards[i].id == id)
			return i;
	return APPEND(search->boards, search->n_boards, (Board){.id = id});
}

void weather_add_known(Search *search, const SearchBoardNoise *known)
{
	size_t board = weather_board(search, known->board);
	Noise noise = known->noise;
	double dof = noise.runs / 2;

	search->boards[board].known = (Tally){2 * noise.common * noise.common * dof, dof,
					      2 * noise.own * noise.own * dof, dof};
}

static Tally tally_of(const Benchmark *benchmark, size_t board)
{
	return board < benchmark->n_tallies ? benchmark->tallies[board] : (Tally){0};
}

Variances weather_variances(const Search *search, const Benchmark *benchmark, size_t board)
{
	Tally tally = UNKNOWN_BOARD, on_board = {0}, on_others = {0};

	tally_add(&tally, tally_of(benchmark, board), INFINITY);
	tally_add(&on_board, search->boards[board].known, BORROWED_DOF);
	for (size_t b = 0; b < search->settings.benchmarks; b++)
		if (b != benchmark->index)
			tally_add(&on_board, tally_of(&search->benchmarks[b], board), INFINITY);
	tally_add(&tally, on_board, BORROWED_DOF);
	for (size_t other = 0; other < benchmark->n_tallies; other++)
		if (other != board)
			tally_add(&on_others, benchmark->tallies[other], INFINITY);
	tally_add(&tally, on_others, BORROWED_DOF / 2);
	return tally_variances(tally);
}

static void sum_tallies(const Benchmark *benchmark, bool with_earlier, Tally *by_board)
{
	for (size_t d = 0; d < benchmark->n_duels; d++) {
		const Duel *duel = benchmark->duels[d];

		for (size_t r = 0; r < duel->n_rows && !duel->exact; r++)
			if (with_earlier || !duel->rows[r].earlier)
				tally_add(&by_board[duel->rows[r].board], duel->rows[r].tally,
					  INFINITY);
	}
}

void weather_update(const Search *search, Benchmark *benchmark)
{
	Variances *noise = NEW(Variances, search->n_boards);

	free(benchmark->tallies);
	benchmark->tallies = NEW(Tally, search->n_boards);
	benchmark->n_tallies = search->n_boards;
	sum_tallies(benchmark, true, benchmark->tallies);
	for (size_t board = 0; board < search->n_boards; board++)
		noise[board] = weather_variances(search, benchmark, board);
	for (size_t d = 0; d < benchmark->n_duels; d++)
		for (size_t r = 0; r < benchmark->duels[d]->n_rows; r++)
			benchmark->duels[d]->rows[r].noise =
				noise[benchmark->duels[d]->rows[r].board];
	free(noise);
}

bool weather_learned(const Search *search, size_t board, Noise *noise)
{
	Tally *tallies = NEW(Tally, search->n_boards);

	for (size_t b = 0; b < search->settings.benchmarks; b++)
		sum_tallies(&search->benchmarks[b], false, tallies);

	Variances variances = tally_variances(tallies[board]);

	*noise = (Noise){sqrt(variances.common / 2), sqrt(variances.own / 2),
			 2 * tallies[board].common_dof};
	free(tallies);
	return noise->runs > 0;
}
