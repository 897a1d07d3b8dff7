/* Where along a line a cost jumps, given noisy differences between points of it.
 *
 * The line is cut into gaps. The belief weighs four accounts of the data: no jump, one, two, or a
 * change in every gap. The last is the catch-all that many steps and slow creep end up in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The gaps from `from` up to, but without, `to`. */
typedef struct {
	size_t from, to;
} Span;

typedef struct {
	Span span;
	double mean, variance; /* of the sum of the span's jumps */
} Measurement;

typedef struct {
	double prior; /* its share of a jump's prior chance; the shares add up to at most 1 */
	bool settled; /* its jump is accounted for, and only disturbs the sums */

	/* The chance that its jump exceeds half the cut, the cut, and the cut by far. */
	double some, passes, clear;
	double mean; /* of its jump */
} Odds;

typedef struct {
	size_t gaps;
	Odds *odds;
	double *covariance; /* of the jumps, at [g * gaps + h] */
} Belief;

/* The caller then sets each gap's `prior` and `settled`. */
void belief_init(Belief *belief, size_t gaps);
void belief_deinit(Belief *belief);

/* `cut` is the size of jump that matters; `none` the prior odds of there being no jump at all. */
void belief_update(Belief *belief, const Measurement *measurements, size_t count, double cut,
		   double none);

/* How far a gap is from being ruled out, from 0 to 1. */
double belief_doubt(const Odds *odds);

/* The span whose next measurement, of the given variance, would tell most once those of the
 * `pending` spans are in. It crosses no settled gap. At least one gap must be open. */
Span belief_best_span(const Belief *belief, double variance, const Span *pending, size_t count);
