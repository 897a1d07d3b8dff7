#include "compare/scalar.h"

#include "compare/thresholds.h"
#include "stats/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *new_key(const Metric *metric, const char *score)
{
	size_t size = strlen(metric->name) + (score ? strlen(score) : 0) + 2;
	char *key = NEW(char, size);

	snprintf(key, size, "%s/%s", metric->name, score ? score : "");
	return key;
}

Name scalars_find(const Scalars *scalars, const Metric *metric, const char *score)
{
	char *key = new_key(metric, score);
	Name index = names_find(&scalars->keys, key);

	free(key);
	return index == NO_NAME ? NO_NAME : index | SCALAR_BIT;
}

Name scalars_add(Scalars *scalars, const ObservedValue *value)
{
	size_t count = scalars->keys.count;
	char *key = new_key(value->metric, value->score);
	Name index = names_add(&scalars->keys, key);
	const char *score = scalars->keys.texts[index] + strlen(value->metric->name) + 1;

	free(key);
	if (index == count)
		APPEND(scalars->all, count, ((Scalar){value->metric, value->score ? score : NULL}));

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
