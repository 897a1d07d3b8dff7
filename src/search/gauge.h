/* Reads off a duel how much a group of functions changed, as the log of a ratio. */
#pragma once

#include "search/group.h"
#include "stats/evidence.h"

typedef enum {
	GAUGE_SLOWER, /* the slowdown that is the group's own, and not shared by all functions */
	GAUGE_FASTER, /* the same for a speed-up, which then reads as positive */
	GAUGE_PLAIN,  /* the best guess at the change, shared or not */
	GAUGE_RAW,    /* with no allowance for the board's speed */
	GAUGE_OTHERS, /* the change of the reference, without the group */
} GaugeMode;

/* Some of a duel's rows. */
typedef struct {
	const Duel *duel;
	bool fresh; /* only those that may confirm, between `from` and `to` */
	size_t from, to;
} Rows;

#define ALL_ROWS(of) ((Rows){.duel = (of)})

bool rows_include(Rows rows, size_t row);

/* How much rows scattered, in units of what the noise model expected: `dof` if it is right. */
typedef struct {
	double squares, dof;
} Scatter;

typedef struct {
	double mean, count;
	double variance; /* of the mean, by the noise model; infinite without rows */
	Scatter scatter;
	double shared; /* the chance that the other functions' cost changed */
	bool whole;
} Reading;

/* Costs far below `hot_share` all read alike, so that a function that appears has a ratio. */
Reading gauge_read(Rows rows, const Group *group, GaugeMode mode, double hot_share);

/* Corrects the model's variance by the reading's scatter and by that seen `elsewhere`. */
Estimate gauge_estimate(Reading reading, Scatter elsewhere);
