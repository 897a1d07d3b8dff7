#include "compare/scalar.h"

#include "stats/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Chosen: it keeps a threshold of zero from asking for endless runs. */
static const double LEAST_THRESHOLD = 1e-4;

Name scalars_add(Scalars *scalars, const ObservedValue *value)
{
	const char *metric = value->metric->name, *score = value->score ? value->score : "";
	size_t count = scalars->keys.count, size = strlen(metric) + strlen(score) + 2;
	char *key = NEW(char, size);

	snprintf(key, size, "%s/%s", metric, score);

	Name index = names_add(&scalars->keys, key);

	free(key);
	if (index == count)
		APPEND(scalars->all, count,
		       ((Scalar){value->metric,
				 value->score ? scalars->keys.texts[index] + strlen(metric) + 1
					      : NULL}));

	Scalar *scalar = &scalars->all[index];

	if (scalar->threshold == 0 && value->value > 0) {
		double least = fmax(LEAST_THRESHOLD, value->metric->least_change / value->value);

		scalar->threshold = log1p(fmax(value->threshold, least));
		scalar->higher_is_better = value->higher_is_better;
		scalar->sampled_part =
			value->sampled > 0 ? fmin(value->sampled / value->value, 1) : 1;
	}
	return index | SCALAR_BIT;
}

void scalars_deinit(Scalars *scalars)
{
	names_deinit(&scalars->keys);
	free(scalars->all);
}
