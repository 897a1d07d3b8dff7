/* Tests of a mean that stay valid when they are looked at after every observation. */
#pragma once

#include <stddef.h>

typedef struct {
	double mean;
	double error; /* standard error; 0 for an exact value */
	double dof;   /* degrees of freedom behind `error` */
	double count; /* observations behind `mean` */
} Estimate;

/* The e-value of a sequential t-test, or 0 unless the mean is positive. Where the true mean is
 * zero and the noise normal, the chance that it ever reaches E is at most 1 / (2 E). */
double evidence_above_zero(Estimate estimate);

/* Half the width of the interval that excludes zero just when that e-value passes `level`. */
double evidence_margin(Estimate estimate, double level);

/* The log of the likelihood ratio of a true mean of `size` to one of zero: Wald's test. */
double evidence_for_size(Estimate estimate, double size);

/* The chance that a standard normal value exceeds `z`. */
double normal_tail(double z);

/* The value that Student's t exceeds with chance `tail`, to a few percent from 3 `dof` on. */
double student_quantile(double tail, double dof);

/* Pulls values far from the median in, so that one burst does not carry a mean. "Far" is judged
 * by the values' own spread, or by `least_deviation` if that is more. */
void clip_outliers(double *values, size_t count, double least_deviation);
