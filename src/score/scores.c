#include "score/scores.h"

#include "sys/text.h"

#include <math.h>

static void score_free(void *data)
{
	Score *score = data;

	g_free(score->name);
	g_array_unref(score->values);
	g_free(score);
}

Scores *scores_new(void)
{
	Scores *scores = g_new0(Scores, 1);

	scores->all = g_ptr_array_new_with_free_func(score_free);
	scores->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	return scores;
}

void scores_free(Scores *scores)
{
	if (!scores)
		return;
	g_hash_table_unref(scores->by_name);
	g_ptr_array_unref(scores->all);
	g_free(scores);
}

bool scores_add(Scores *scores, const char *name, double value, const char *unit,
		bool higher_is_better, GError **error)
{
	g_autofree char *clean = text_clean_line(name ? name : "", 0);
	Score *score = g_hash_table_lookup(scores->by_name, clean);

	if (!*clean)
		return error_set(error, "an entry has no name");
	if (g_utf8_strlen(clean, -1) > SCORE_NAME_LIMIT)
		return error_set(error, "a name is above the limit of %d characters",
				 SCORE_NAME_LIMIT);
	if (!isfinite(value))
		return error_set(error, "the number of \"%s\" is missing or unreadable", clean);
	if (value <= 0)
		return error_set(error,
				 "\"%s\" is %g, and only a number above zero can be compared",
				 clean, value);
	if (score &&
	    (score->higher_is_better != higher_is_better || g_strcmp0(score->unit, unit) != 0))
		return error_set(error, "two different scores are named \"%s\"", clean);
	if (!score) {
		if (scores->all->len == SCORES_LIMIT)
			return error_set(error, "there are more than %d scores, which is the limit",
					 SCORES_LIMIT);
		score = g_new(Score, 1);
		*score = (Score){g_steal_pointer(&clean), unit, higher_is_better,
				 g_array_new(FALSE, FALSE, sizeof(double))};
		g_ptr_array_add(scores->all, score);
		g_hash_table_insert(scores->by_name, score->name, score);
	}
	g_array_append_val(score->values, value);
	return true;
}

static int compare_values(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double score_value(const Score *score)
{
	g_autoptr(GArray) sorted = g_array_copy(score->values);

	g_array_sort(sorted, compare_values);
	return g_array_index(sorted, double, (sorted->len - 1) / 2) / 2 +
	       g_array_index(sorted, double, sorted->len / 2) / 2;
}
