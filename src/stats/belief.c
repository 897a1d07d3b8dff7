#include "stats/belief.h"

#include <math.h>
#include <stdlib.h>

#include "stats/evidence.h"
#include "stats/memory.h"
#include "sys/array.h"

/* All are tuned in tests/sim. Prior odds against a single jump: */
static const double TWO_JUMPS = 0.15;
static const double MANY_JUMPS = 0.03;
/* Jumps from this many cuts up must not be overlooked. */
static const double CLEAR_MULTIPLE = 1.3;
static const double SETTLED_PRECISION = 0.01;
/* Accounts less likely than the best by this log are left out. */
static const double NEGLIGIBLE = 14;

/* The normal equations of the open gaps: the log likelihood is score . x - x . precision . x / 2.
 */
typedef struct {
	size_t n;
	double *precision, *score;
	double size; /* of a typical jump */
	double cut;
} Equations;

/* An account with jumps in up to two gaps. */
typedef struct {
	size_t jumps, gap[2];
	double log_weight, mean[2], covariance[2][2];
} Sparse;

typedef struct {
	double log_weight, *mean, *covariance;
} Dense;

void belief_init(Belief *belief, size_t gaps)
{
	*belief = (Belief){gaps, NEW(Odds, gaps), NEW(double, gaps *gaps)};
}

void belief_deinit(Belief *belief)
{
	free(belief->odds);
	free(belief->covariance);
	*belief = (Belief){0};
}

/* The sweep operator: Gauss-Jordan on pivot k. Swept rows end up holding the solution and the
 * negated inverse; the others, the equations with that unknown integrated out. */
static void sweep(double *matrix, double *vector, size_t n, size_t k)
{
	double pivot = matrix[k * n + k];

	for (size_t i = 0; i < n; i++) {
		double factor = matrix[i * n + k] / pivot;

		if (i == k || factor == 0)
			continue;
		for (size_t j = 0; j < n; j++)
			matrix[i * n + j] -= factor * matrix[k * n + j];
		matrix[i * n + k] = factor;
		vector[i] -= factor * vector[k];
	}
	for (size_t j = 0; j < n; j++)
		matrix[k * n + j] /= pivot;
	matrix[k * n + k] = -1 / pivot;
	vector[k] /= pivot;
}

static Equations set_up(const Belief *belief, const Measurement *measurements, size_t count,
			double cut)
{
	size_t n = belief->gaps;
	Equations e = {n, NEW(double, n *n), NEW(double, n), 2 * cut, cut};

	for (const Measurement *s = measurements; s < ARRAY_END(measurements, count); s++) {
		double precision = 1 / s->variance;

		for (size_t g = s->span.from; g < s->span.to; g++) {
			e.score[g] += precision * s->mean;
			for (size_t h = s->span.from; h < s->span.to; h++)
				e.precision[g * n + h] += precision;
		}
	}
	for (size_t g = 0; g < n; g++) {
		if (belief->odds[g].settled) {
			e.precision[g * n + g] += SETTLED_PRECISION;
			sweep(e.precision, e.score, n, g);
		}
	}
	for (size_t g = 0; g < n; g++) {
		double diagonal = e.precision[g * n + g];

		if (!belief->odds[g].settled && diagonal > 1e-9)
			e.size = fmax(e.size, fabs(e.score[g]) / diagonal - 1 / sqrt(diagonal));
	}
	return e;
}

/* Bayesian linear regression with a normal prior, whose evidence has a closed form.
 * Completes an account whose `jumps`, `gap` and prior `log_weight` are set. */
static void fit_sparse(const Equations *e, Sparse *account)
{
	double centre = 0.5 * e->size, precision = 1 / (0.5 * e->size * e->size);
	size_t g = account->gap[0], h = account->gap[1];
	bool two = account->jumps == 2;

	/* A single jump is fitted as a pair whose second the data do not touch. */
	double a = e->precision[g * e->n + g] + precision;
	double b = two ? e->precision[g * e->n + h] : 0;
	double d = (two ? e->precision[h * e->n + h] : 0) + precision;
	double u = e->score[g] + precision * centre;
	double v = (two ? e->score[h] : 0) + precision * centre;
	double determinant = a * d - b * b;

	account->covariance[0][0] = d / determinant;
	account->covariance[1][1] = a / determinant;
	account->covariance[0][1] = account->covariance[1][0] = -b / determinant;
	account->mean[0] = (d * u - b * v) / determinant;
	account->mean[1] = (a * v - b * u) / determinant;
	account->log_weight += (u * account->mean[0] + v * account->mean[1]) / 2 -
			       precision * centre * centre -
			       log(determinant / (precision * precision)) / 2;
}

static size_t list_sparse(const Belief *belief, const Equations *e, Sparse *accounts)
{
	size_t count = 0;

	for (size_t g = 0; g < e->n; g++) {
		for (size_t h = g; h < e->n && !belief->odds[g].settled; h++) {
			double prior = belief->odds[g].prior;

			if (belief->odds[h].settled)
				continue;
			if (h != g)
				prior *= 2 * TWO_JUMPS * belief->odds[h].prior;
			accounts[count] = (Sparse){h == g ? 1 : 2, {g, h}, log(prior)};
			fit_sparse(e, &accounts[count++]);
		}
	}
	return count;
}

static Dense fit_dense(const Belief *belief, const Equations *e)
{
	size_t n = e->n;
	Dense dense = {log(MANY_JUMPS), COPY(e->score, n), COPY(e->precision, n * n)};

	for (size_t g = 0; g < n; g++) {
		if (belief->odds[g].settled)
			continue;

		double share = belief->odds[g].prior, centre = e->size * share;
		double variance = 0.3 * e->size * e->size * share + 0.1 * e->cut * e->cut;
		double pivot = dense.covariance[g * n + g] += 1 / variance;
		double score = dense.mean[g] += centre / variance;

		dense.log_weight += (score * score / pivot - centre * centre / variance -
				     log(pivot * variance)) /
				    2;
		sweep(dense.covariance, dense.mean, n, g);
	}
	for (size_t i = 0; i < n * n; i++)
		dense.covariance[i] = -dense.covariance[i];
	return dense;
}

static void add_odds(Odds *odds, double weight, double mean, double variance, double cut)
{
	double deviation = sqrt(fmax(variance, 1e-18));

	odds->some += weight * normal_tail((cut / 2 - mean) / deviation);
	odds->passes += weight * normal_tail((cut - mean) / deviation);
	odds->clear += weight * normal_tail((CLEAR_MULTIPLE * cut - mean) / deviation);
}

/* These two add an account to the odds, the means and the second moments. */
static void add_sparse(Belief *belief, double *means, const Sparse *account, double weight,
		       double cut)
{
	for (size_t i = 0; i < account->jumps; i++) {
		size_t g = account->gap[i];

		add_odds(&belief->odds[g], weight, account->mean[i], account->covariance[i][i],
			 cut);
		means[g] += weight * account->mean[i];
		for (size_t j = 0; j < account->jumps; j++)
			belief->covariance[g * belief->gaps + account->gap[j]] +=
				weight *
				(account->covariance[i][j] + account->mean[i] * account->mean[j]);
	}
}

static void add_dense(Belief *belief, double *means, const Dense *dense, double weight, double cut)
{
	size_t n = belief->gaps;

	for (size_t g = 0; g < n; g++) {
		if (belief->odds[g].settled)
			continue;
		add_odds(&belief->odds[g], weight, dense->mean[g], dense->covariance[g * n + g],
			 cut);
		means[g] += weight * dense->mean[g];
		for (size_t h = 0; h < n; h++)
			if (!belief->odds[h].settled)
				belief->covariance[g * n + h] +=
					weight * (dense->covariance[g * n + h] +
						  dense->mean[g] * dense->mean[h]);
	}
}

void belief_update(Belief *belief, const Measurement *measurements, size_t count, double cut,
		   double none)
{
	size_t n = belief->gaps;
	Equations equations = set_up(belief, measurements, count, cut);
	Sparse *sparse = NEW(Sparse, n * (n + 1) / 2);
	size_t n_sparse = list_sparse(belief, &equations, sparse);
	Dense dense = fit_dense(belief, &equations);
	double *means = NEW(double, n), best = fmax(log(none), dense.log_weight);

	for (size_t i = 0; i < n_sparse; i++)
		best = fmax(best, sparse[i].log_weight);

	double total = exp(log(none) - best) + exp(dense.log_weight - best);

	for (size_t i = 0; i < n_sparse; i++)
		if (sparse[i].log_weight > best - NEGLIGIBLE)
			total += exp(sparse[i].log_weight - best);
	for (size_t i = 0; i < n_sparse; i++)
		if (sparse[i].log_weight > best - NEGLIGIBLE)
			add_sparse(belief, means, &sparse[i],
				   exp(sparse[i].log_weight - best) / total, cut);
	add_dense(belief, means, &dense, exp(dense.log_weight - best) / total, cut);
	for (size_t g = 0; g < n; g++) {
		belief->odds[g].mean = means[g];
		for (size_t h = 0; h < n; h++)
			belief->covariance[g * n + h] -= means[g] * means[h];
	}

	free(means);
	free(dense.mean);
	free(dense.covariance);
	free(sparse);
	free(equations.precision);
	free(equations.score);
}

double belief_doubt(const Odds *odds)
{
	/* A jump that is likely under the cut, and surely not far over, is worth no more runs. */
	return odds->passes < 0.4 ? fmin(odds->passes, 10 * odds->clear) : odds->passes;
}

/* Kalman's update: shrinks the covariance as a measurement of `span` will, whatever it shows. */
static void expect_measurement(double *covariance, size_t n, Span span, double variance)
{
	double *link = NEW(double, n);

	for (size_t g = 0; g < n; g++)
		for (size_t h = span.from; h < span.to; h++)
			link[g] += covariance[g * n + h];
	for (size_t g = span.from; g < span.to; g++)
		variance += link[g];
	for (size_t g = 0; g < n; g++)
		for (size_t h = 0; h < n; h++)
			covariance[g * n + h] -= link[g] * link[h] / variance;
	free(link);
}

Span belief_best_span(const Belief *belief, double variance, const Span *pending, size_t count)
{
	size_t n = belief->gaps;
	double *covariance = COPY(belief->covariance, n * n);
	double *worth = NEW(double, 2 * n), *link = worth + n, most = -1;
	Span best = {0};

	for (size_t i = 0; i < count; i++)
		expect_measurement(covariance, n, pending[i], variance);
	for (size_t g = 0; g < n; g++) {
		double doubt = fmin(belief_doubt(&belief->odds[g]), 1 - 1e-9);

		worth[g] = doubt * (1 - doubt) / (belief->covariance[g * n + g] + 1e-18);
	}

	/* A span scores by how much of each gap's doubt its measurement would take away. */
	for (size_t from = 0; from < n; from++) {
		for (size_t g = 0; g < n; g++)
			link[g] = 0;
		for (size_t last = from; last < n && !belief->odds[last].settled; last++) {
			double score = 0, spread = variance;

			for (size_t g = 0; g < n; g++) {
				link[g] += covariance[last * n + g];
				score += worth[g] * link[g] * link[g];
				spread += g >= from && g <= last ? link[g] : 0;
			}
			if (score / spread > most) {
				most = score / spread;
				best = (Span){from, last + 1};
			}
		}
	}
	free(worth);
	free(covariance);
	return best;
}
