/* Learns each board's noise from the pairs of a hunt. */
#pragma once

#include "search/hunt.h"

/* The board's index, which is made on first sight. */
size_t weather_board(Search *search, int64_t id);
void weather_add_known(Search *search, const SearchBoardNoise *known);

/* What is believed of a board's noise under one benchmark, for the difference of two runs. */
Variances weather_variances(const Search *search, const Benchmark *benchmark, size_t board);

/* Takes in the benchmark's newest row, and brings the noise of all its rows up to date. */
void weather_update(const Search *search, Benchmark *benchmark);

/* What this hunt's own runs showed. False if they showed nothing. */
bool weather_learned(const Search *search, size_t board, Noise *noise);
