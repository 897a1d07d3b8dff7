#include "search/board_noise.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"
#include "stats/run_table.h"

/* All constants here are tuned in tests/sim. */

/* A first guess of 2% a run, which the first few pairs outweigh. */
static const SumsOfSquares UNKNOWN_BOARD = {0.5 * 8e-4, 0.5, 3 * 8e-4, 3};

/* Benchmarks differ and conditions change, so what was seen elsewhere counts for only so much. */
static const double BORROWED_DOF = 8;

size_t board_noise_board(Search *search, int64_t id)
{
	for (size_t i = 0; i < search->n_boards; i++)
		if (search->boards[i].id == id)
			return i;
	return APPEND(search->boards, search->n_boards, (Board){.id = id});
}

void board_noise_add_known(Search *search, const SearchBoardNoise *known)
{
	size_t board = board_noise_board(search, known->board);

	search->boards[board].known = noise_squares(known->noise);
}

static SumsOfSquares squares_of(const Benchmark *benchmark, size_t board)
{
	return board < benchmark->n_squares ? benchmark->squares[board] : (SumsOfSquares){0};
}

Variances board_noise_variances(const Search *search, const Benchmark *benchmark, size_t board)
{
	SumsOfSquares squares = UNKNOWN_BOARD, on_board = {0}, on_others = {0};

	double steadiness = squares_steadiness(squares_of(benchmark, board));

	if (steadiness > 0)
		return (Variances){.steadiness = steadiness};
	squares_add(&squares, squares_of(benchmark, board), INFINITY);
	squares_add(&on_board, search->boards[board].known, BORROWED_DOF);
	for (size_t b = 0; b < search->settings.benchmarks; b++)
		if (b != benchmark->index)
			squares_add(&on_board, squares_of(&search->benchmarks[b], board), INFINITY);
	squares_add(&squares, on_board, BORROWED_DOF);
	for (size_t other = 0; other < benchmark->n_squares; other++)
		if (other != board)
			squares_add(&on_others, benchmark->squares[other], INFINITY);
	squares_add(&squares, on_others, BORROWED_DOF / 2);
	return squares_variances(squares);
}

static void sum_by_board(const Benchmark *benchmark, bool with_earlier, SumsOfSquares *by_board)
{
	for (size_t d = 0; d < benchmark->n_sets; d++) {
		const PairSet *set = benchmark->sets[d];

		for (size_t r = 0; r < set->n_pairs && !set->exact; r++)
			if (with_earlier || !set->pairs[r].earlier)
				squares_add(&by_board[set->pairs[r].board], set->pairs[r].squares,
					    INFINITY);
	}
}

/* Pooled over all pair sets, with one degree of freedom for a guess from the threshold. */
static void update_scalar(const Benchmark *benchmark, Name name)
{
	Scalar *scalar = scalars_at(&benchmark->catalog.scalars, name);
	double squares = scalar_first_variance(scalar), dof = 1;

	for (size_t d = 0; d < benchmark->n_sets; d++) {
		const PairSet *set = benchmark->sets[d];
		double count = 0, sum = 0;

		for (size_t r = 0; r < set->n_pairs; r++) {
			double ratio = log(pair_cost(&set->pairs[r], 1, name) /
					   pair_cost(&set->pairs[r], 0, name));

			if (!isfinite(ratio))
				continue;
			count++;
			sum += ratio;
			squares += ratio * ratio;
		}
		squares -= count ? sum * sum / count : 0;
		dof += fmax(count - 1, 0);
	}
	scalar->variance = fmax(squares / dof, 1e-12);
}

void board_noise_update(const Search *search, Benchmark *benchmark)
{
	Variances *noise = NEW(Variances, search->n_boards);

	free(benchmark->squares);
	benchmark->squares = NEW(SumsOfSquares, search->n_boards);
	benchmark->n_squares = search->n_boards;
	sum_by_board(benchmark, true, benchmark->squares);
	for (size_t board = 0; board < search->n_boards; board++)
		noise[board] = board_noise_variances(search, benchmark, board);
	for (size_t d = 0; d < benchmark->n_sets; d++)
		for (size_t r = 0; r < benchmark->sets[d]->n_pairs; r++)
			benchmark->sets[d]->pairs[r].noise =
				noise[benchmark->sets[d]->pairs[r].board];
	for (Name s = 0; s < benchmark->catalog.scalars.keys.count; s++)
		update_scalar(benchmark, s | SCALAR_BIT);
	free(noise);
}

bool board_noise_learned(const Search *search, size_t board, Noise *noise)
{
	SumsOfSquares *squares = NEW(SumsOfSquares, search->n_boards);

	for (size_t b = 0; b < search->settings.benchmarks; b++)
		sum_by_board(&search->benchmarks[b], false, squares);

	Variances variances = squares_variances(squares[board]);

	*noise = (Noise){sqrt(variances.common / 2), sqrt(variances.own / 2),
			 2 * squares[board].common_dof};
	free(squares);
	return noise->runs > 0;
}
