/* Numbers that a benchmark gives about itself, gathered by name. */
#pragma once

#include "sys/error.h"

enum { SCORES_LIMIT = 10000, SCORE_NAME_LIMIT = 1000 /* characters */ };

typedef struct {
	char *name;       /* one clean line */
	const char *unit; /* static, or NULL */
	bool higher_is_better;
	GArray *values; /* of double: one for each time that it was given */
} Score;

typedef struct {
	GPtrArray *all; /* of Score, as they were first given */
	GHashTable *by_name;
	bool is_fixed_in_time; /* their harness fits its rounds to a set time */
} Scores;

Scores *scores_new(void);
void scores_free(Scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scores, scores_free)

/* Fails, naming the score, unless the value is a finite number above zero. */
bool scores_add(Scores *scores, const char *name, double value, const char *unit,
		bool higher_is_better, GError **error);

/* The median, so that a stall in one repetition does not count. */
double score_value(const Score *score);
