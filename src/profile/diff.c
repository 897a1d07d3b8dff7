#include "profile/diff.h"

#include "profile/summary.h"

#include <string.h>

/* The event of a format that names none. */
#define ANY_EVENT "samples"

typedef struct {
	const char *name, *object;
	double samples, weight;
	unsigned row;
} Count;

DiffRun *diff_run_new(const char *event, const char *benchmark, const char *board)
{
	DiffRun run = {g_strdup(event),
		       g_strdup(benchmark),
		       g_strdup(board),
		       0,
		       0,
		       1,
		       g_array_new(FALSE, FALSE, sizeof(Count)),
		       g_string_chunk_new(4096)};
	return g_memdup2(&run, sizeof run);
}

void diff_run_add(DiffRun *run, const char *name, const char *object, double samples, double weight)
{
	Count count = {g_string_chunk_insert(run->names, name),
		       g_string_chunk_insert_const(run->names, object), samples, weight};

	if (weight > 0)
		g_array_append_val(run->counts, count);
}

DiffRun *diff_run_of(const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_CANONICAL_NAME);
	DiffRun *run = diff_run_new(event->name, NULL, NULL);

	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *row = summary->functions->pdata[i];
		diff_run_add(run, row->name, row->object, (double)row->self.samples,
			     (double)row->self.weight);
	}
	diff_run_add(run, "[not listed]", "", (double)event->omitted.samples,
		     (double)event->omitted.weight);
	return run;
}

void diff_run_free(DiffRun *run)
{
	g_free(run->event);
	g_free(run->benchmark);
	g_free(run->board);
	g_array_unref(run->counts);
	g_string_chunk_free(run->names);
	g_free(run);
}

static Count *count_at(const DiffRun *run, unsigned index)
{
	return &g_array_index(run->counts, Count, index);
}

static bool has_samples(const DiffRun *run)
{
	for (unsigned i = 0; i < run->counts->len; i++)
		if (count_at(run, i)->samples > 0)
			return true;
	return false;
}

/* Weights are comparable only within one event. Without its name, samples have to do. */
static bool choose_measure(Diff *diff, const GPtrArray *runs, bool *by_samples, GError **error)
{
	const char *named = NULL;
	bool unnamed = false;

	diff->knows_samples = true;
	for (unsigned i = 0; i < runs->len; i++) {
		const DiffRun *run = runs->pdata[i];

		diff->knows_samples &= has_samples(run);
		if (g_str_equal(run->event, ANY_EVENT))
			unnamed = true;
		else if (!named)
			named = run->event;
		else if (!profile_events_are_alike(named, run->event))
			return error_set(error,
					 "%s cannot be compared with %s; record one event, or "
					 "choose it with --event",
					 named, run->event);
	}
	diff->event = named ? named : ANY_EVENT;
	*by_samples = named && unnamed && diff->knows_samples;
	return true;
}

/* The names that one run has in several objects. */
static GHashTable *find_ambiguous(const GPtrArray *runs)
{
	GHashTable *ambiguous = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned r = 0; r < runs->len; r++) {
		const DiffRun *run = runs->pdata[r];
		g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

		for (unsigned i = 0; i < run->counts->len; i++)
			if (!g_hash_table_add(seen, (void *)count_at(run, i)->name))
				g_hash_table_add(ambiguous, (void *)count_at(run, i)->name);
	}
	return ambiguous;
}

/* The name alone decides where it can, as two builds of a program are often named differently. */
static void assign_rows(Diff *diff, const GPtrArray *runs)
{
	g_autoptr(GHashTable) ambiguous = find_ambiguous(runs);
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned r = 0; r < runs->len; r++) {
		const DiffRun *run = runs->pdata[r];

		for (unsigned i = 0; i < run->counts->len; i++) {
			Count *count = count_at(run, i);
			bool by_object = g_hash_table_contains(ambiguous, count->name);
			char *key = g_strconcat(count->name, "\n", by_object ? count->object : "",
						NULL);
			unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));

			if (number == 0)
				number = g_array_set_size(diff->rows, diff->rows->len + 1)->len;
			g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
			count->row = number - 1;
			g_array_index(diff->rows, DiffRow, count->row) =
				(DiffRow){count->name, count->object};
		}
	}
}

static void scale_costs(Difference *comparison, double factor)
{
	comparison->before *= factor;
	comparison->after *= factor;
}

/*
 * The estimator weighs counts by their size, so those of a pair stay summed over their passes.
 * Unpaired runs are cut down to the fewest passes that any has.
 */
static void compare(Diff *diff, const GPtrArray *runs, bool by_samples, Thresholds thresholds)
{
	size_t width = diff->rows->len, split = diff->runs_before * width;
	g_autofree double *samples = g_new0(double, runs->len *width + 1);
	g_autofree double *weights = g_new0(double, runs->len *width + 1);
	g_autofree Difference *results = g_new0(Difference, width + 1);
	double fewest = G_MAXUINT, passes = 0;

	for (unsigned r = 0; r < runs->len; r++)
		fewest = MIN(fewest, ((const DiffRun *)runs->pdata[r])->repeat);
	for (unsigned r = 0; r < runs->len; r++) {
		const DiffRun *run = runs->pdata[r];
		double part = diff->paired ? 1 : fewest / run->repeat;

		passes += part * run->repeat;
		for (unsigned i = 0; i < run->counts->len; i++) {
			const Count *count = count_at(run, i);
			size_t cell = r * width + count->row;

			samples[cell] += diff->knows_samples ? part * count->samples : 0;
			weights[cell] += part * (by_samples ? count->samples : count->weight);
		}
	}
	compare_runs(&(RunTable){diff->runs_before, width, samples, weights},
		     &(RunTable){diff->runs_after, width, samples + split, weights + split},
		     diff->paired, thresholds, results, &diff->total);
	scale_costs(&diff->total, runs->len / passes);
	for (size_t i = 0; i < width; i++) {
		scale_costs(&results[i], runs->len / passes);
		g_array_index(diff->rows, DiffRow, i).comparison = results[i];
	}
}

static char *list_boards(const GPtrArray *runs)
{
	g_autoptr(GPtrArray) boards = g_ptr_array_new();

	for (unsigned r = 0; r < runs->len; r++) {
		char *board = ((DiffRun *)runs->pdata[r])->board;

		if (board && !g_ptr_array_find_with_equal_func(boards, board, g_str_equal, NULL))
			g_ptr_array_add(boards, board);
	}
	g_ptr_array_add(boards, NULL);
	return boards->len > 1 ? g_strjoinv(", ", (char **)boards->pdata) : NULL;
}

/* A function that was inlined leaves its cost to its caller, which is no regression. */
static void excuse_moved_cost(GArray *rows, double threshold)
{
	double freed = 0;

	for (unsigned i = 0; i < rows->len; i++) {
		const Difference *row = &g_array_index(rows, DiffRow, i).comparison;
		freed += (row->after == 0 ? row->before : 0) - (row->before == 0 ? row->after : 0);
	}
	for (unsigned i = 0; i < rows->len && freed > 0; i++) {
		DiffRow *row = &g_array_index(rows, DiffRow, i);
		double before = row->comparison.before, growth = row->comparison.after - before;

		row->took_over = row->comparison.verdict == COMPARE_SLOWER &&
				 growth - freed < threshold * before;
		freed -= row->took_over ? growth : 0;
	}
}

static int compare_growth(const void *first, const void *second)
{
	const DiffRow *a = first, *b = second;
	double one = a->comparison.after - a->comparison.before;
	double other = b->comparison.after - b->comparison.before;

	return one != other ? (one < other) - (one > other) : strcmp(a->name, b->name);
}

Diff *diff_new(const DiffSet *set, Thresholds thresholds, GError **error)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new();
	Diff diff = {.benchmark = set->model->benchmark,
		     .runs_before = set->runs[0]->len,
		     .runs_after = set->runs[1]->len,
		     .paired = set->paired};
	bool by_samples = false;

	g_ptr_array_extend(runs, set->runs[0], NULL, NULL);
	g_ptr_array_extend(runs, set->runs[1], NULL, NULL);
	if (!choose_measure(&diff, runs, &by_samples, error))
		return NULL;
	diff.board = list_boards(runs);
	diff.rows = g_array_new(FALSE, TRUE, sizeof(DiffRow));
	assign_rows(&diff, runs);
	compare(&diff, runs, by_samples, thresholds);
	g_array_sort(diff.rows, compare_growth);
	excuse_moved_cost(diff.rows, thresholds.function_threshold);
	return g_memdup2(&diff, sizeof diff);
}

void diff_free(Diff *diff)
{
	g_array_unref(diff->rows);
	g_free(diff->board);
	g_free(diff);
}

bool diff_regressed(const Diff *diff)
{
	for (unsigned i = 0; i < diff->rows->len; i++) {
		const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);

		if (row->comparison.verdict == COMPARE_SLOWER && !row->took_over)
			return true;
	}
	return diff->total.verdict == COMPARE_SLOWER;
}
