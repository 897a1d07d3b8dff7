#include "report/diff_runs.h"

#include "store/measured.h"
#include "sys/array.h"

void diff_runs_add_point(GPtrArray *runs, Store *store, int64_t point, const MeasuredFilter *filter,
			 const char *event)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const ComparedRun *rows = store_compared_runs(store, arena, point, filter, &count);

	for (const ComparedRun *row = rows; row < ARRAY_END(rows, count); row++) {
		if (event && !profile_events_are_alike(event, row->event))
			continue;

		DiffRun *run = diff_run_new(row->event, row->benchmark, row->board);
		run->id = row->id;
		run->pair = row->pair;
		run->repeat = row->repeat;
		g_ptr_array_add(runs, run);
	}
}

static void set_free(void *data)
{
	DiffSet *set = data;

	g_ptr_array_unref(set->runs[0]);
	g_ptr_array_unref(set->runs[1]);
	g_free(set);
}

static gboolean belongs(const void *to, const void *candidate)
{
	const DiffSet *set = to;
	const DiffRun *run = candidate, *model = set->model;

	return g_strcmp0(model->benchmark, run->benchmark) == 0 &&
	       (!run->id || (profile_events_are_alike(model->event, run->event) &&
			     (set->paired || g_str_equal(model->board, run->board))));
}

/* The set to which a run belongs; a new one is `paired` or not. */
static DiffSet *find_set(GPtrArray *sets, const DiffRun *run, bool paired)
{
	unsigned index;

	if (g_ptr_array_find_with_equal_func(sets, run, belongs, &index))
		return sets->pdata[index];

	DiffSet set = {{g_ptr_array_new(), g_ptr_array_new()}, paired, run};
	g_ptr_array_add(sets, g_memdup2(&set, sizeof set));
	return sets->pdata[sets->len - 1];
}

static void match_pairs(GPtrArray *sets, GPtrArray *const sides[2])
{
	g_autoptr(GHashTable) by_pair = g_hash_table_new(g_int64_hash, g_int64_equal);

	for (unsigned i = 0; i < sides[0]->len; i++) {
		DiffRun *run = sides[0]->pdata[i];

		if (run->pair)
			g_hash_table_insert(by_pair, &run->pair, run);
	}
	for (unsigned i = 0; i < sides[1]->len; i++) {
		DiffRun *after = sides[1]->pdata[i];
		DiffRun *before = g_hash_table_lookup(by_pair, &after->pair);

		/* Equal payloads share their runs, and a run is no pair with itself. */
		if (!before || before->id == after->id)
			continue;

		DiffSet *set = find_set(sets, after, true);
		g_ptr_array_add(set->runs[0], before);
		g_ptr_array_add(set->runs[1], after);
	}
}

/* `stored` runs go to their own set. Files go to all, so they come second. */
static void match_unpaired(GPtrArray *sets, GPtrArray *const sides[2], bool stored)
{
	for (unsigned side = 0; side < 2; side++) {
		for (unsigned i = 0; i < sides[side]->len; i++) {
			DiffRun *run = sides[side]->pdata[i];

			if ((run->id != 0) != stored)
				continue;

			DiffSet *own = stored || !sets->len ? find_set(sets, run, false) : NULL;
			if (stored && !own->paired)
				g_ptr_array_add(own->runs[side], run);
			for (unsigned n = 0; !stored && n < sets->len; n++)
				g_ptr_array_add(((DiffSet *)sets->pdata[n])->runs[side], run);
		}
	}
}

static int compare_sets(const void *first, const void *second)
{
	const DiffRun *a = (*(DiffSet *const *)first)->model,
		      *b = (*(DiffSet *const *)second)->model;
	int order = g_strcmp0(a->benchmark, b->benchmark);

	return order ? order : g_strcmp0(a->board, b->board);
}

GPtrArray *diff_runs_match(GPtrArray *const sides[2], bool by_pairs)
{
	GPtrArray *sets = g_ptr_array_new_with_free_func(set_free);

	if (by_pairs)
		match_pairs(sets, sides);
	match_unpaired(sets, sides, true);
	match_unpaired(sets, sides, false);
	for (unsigned i = sets->len; i-- > 0;) {
		const DiffSet *set = sets->pdata[i];

		if (!set->runs[0]->len || !set->runs[1]->len)
			g_ptr_array_remove_index(sets, i);
	}
	g_ptr_array_sort(sets, compare_sets);
	return sets;
}

static void load_counts(void *data, void *store)
{
	DiffRun *run = data;
	g_autoptr(Arena) arena = arena_new();
	size_t count = 0;
	const ComparedCount *rows =
		run->id ? store_compared_counts(store, arena, run->id, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		diff_run_add(run, rows[i].name, rows[i].object, rows[i].samples, rows[i].weight);
}

Diff *diff_runs_compare(Store *store, const DiffSet *set, Thresholds thresholds, GError **error)
{
	g_ptr_array_foreach(set->runs[0], load_counts, store);
	g_ptr_array_foreach(set->runs[1], load_counts, store);
	return diff_new(set, thresholds, error);
}
