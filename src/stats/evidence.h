/* Tests of a mean that stay valid when they are looked at after every observation. */
#pragma once

#include <stddef.h>

typedef struct {
	double mean;
	double error; /* standard error; 0 for an exact value */
	double dof;   /* degrees of freedom behind `error` */
	double count; /* observations behind `mean` */
} Estimate;

/*
 * The e-value of a sequential t-test, or 0 unless the mean is positive. It is the Bayes factor of
 * a normal prior on the standardised effect, with density 1 / s for the deviation s: the ratio of
 * the density of t, widened by k = 1 + count * the prior's variance, to its plain density.
 *
 *	((1 + t^2 / dof) / (1 + t^2 / (k dof))) ^ ((dof + 1) / 2) / sqrt(k)
 *
 * For independent normal values of mean zero that is a martingale, so by Ville's inequality it
 * ever reaches E with a chance of 1 / E at most, half of it with a positive mean. Callers clip
 * outliers and borrow degrees of freedom, so for them that figure is calibrated, not proved.
 */
double evidence_above_zero(Estimate estimate);

/* Half the width of the interval that excludes zero just when that e-value passes `level`. */
double evidence_margin(Estimate estimate, double level);

/* The log of the likelihood ratio of a true mean of `size` to one of zero: Wald's test.
 * For normal values it is size (mean - size / 2) / error^2. */
double evidence_for_size(Estimate estimate, double size);

/* The chance that a standard normal value exceeds `z`. */
double normal_tail(double z);

/* The value that Student's t exceeds with chance `tail`, to a few percent from 3 `dof` on. It
 * inverts the normalising transform z = sqrt((dof - 1/2) log(1 + t^2 / dof)). */
double student_quantile(double tail, double dof);

/* Pulls values far from the median in, so that one burst does not carry a mean. "Far" is judged
 * by the values' own spread, or by `least_deviation` if that is more: winsorising, at Hampel's
 * limits. */
void clip_outliers(double *values, size_t count, double least_deviation);
