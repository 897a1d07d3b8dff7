/* Holds a search's findings against the truth. */
#pragma once

#include "sim/history.h"

typedef struct {
	unsigned long histories, planted, found, builds, runs;
	unsigned long wrong;  /* an innocent commit was confirmed */
	unsigned long alarms; /* a stretch without a culprit was called narrowed or gradual */
	unsigned long open;   /* something was inconclusive */
	/* In random worlds: the functions that found culprits plainly slowed, those that are
	 * listed, those whose interval holds the truth, and those where it is within 0.3 of the
	 * truth. */
	unsigned long functions, listed, covered, sharp;
} Score;

Score score_hunt(const History *history, const SearchResults *results, SearchProgress progress);
void score_add(Score *sum, Score more);
