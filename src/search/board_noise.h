/* Learns each board's noise from the pairs of a hunt. */
#pragma once

#include "search/state.h"

/* The board's index, which is made on first sight. */
size_t board_noise_board(Search *search, int64_t id);
void board_noise_add_known(Search *search, const SearchBoardNoise *known);

/* What is believed of a board's noise under one benchmark, for the difference of two runs. */
Variances board_noise_variances(const Search *search, const Benchmark *benchmark, size_t board);

/* Takes in the benchmark's newest pair, and brings the noise of all its pairs up to date. */
void board_noise_update(const Search *search, Benchmark *benchmark);

/* What this hunt's own runs showed. False if they showed nothing. */
bool board_noise_learned(const Search *search, size_t board, Noise *noise);
