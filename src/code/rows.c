#include "code/rows.h"

#include "code/operands.h"

#include <git2.h>

#define NEIGHBOURS 2

typedef struct {
	ListingLine *lines;
	size_t count;
} Stretch;

/* Lines are matched by their whole text, and those left over by their mnemonic. */
typedef enum { BY_TEXT, BY_MNEMONIC } Matching;

typedef struct {
	size_t before_start, before_count, after_start, after_count;
} Hunk;

static GString *join_keys(Stretch stretch, Matching matching)
{
	GString *keys = g_string_new(NULL);

	for (size_t i = 0; i < stretch.count; i++) {
		const char *text = stretch.lines[i].text;

		g_string_append_len(keys, text, strcspn(text, matching == BY_TEXT ? "\n" : " \n"));
		g_string_append_c(keys, '\n');
	}
	return keys;
}

/* A hunk starts at its first line, counted from 1, or if it has none at the line before. */
static int collect_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
			void *hunks)
{
	Hunk result = {hunk->old_start - (hunk->old_lines > 0), hunk->old_lines,
		       hunk->new_start - (hunk->new_lines > 0), hunk->new_lines};

	g_array_append_val(hunks, result);
	return 0;
}

static GArray *find_hunks(Stretch before, Stretch after, Matching matching)
{
	g_autoptr(GString) one = join_keys(before, matching);
	g_autoptr(GString) two = join_keys(after, matching);
	GArray *hunks = g_array_new(false, false, sizeof(Hunk));
	git_diff_options options;

	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_FORCE_TEXT;
	options.context_lines = 0;
	if (!before.count || !after.count ||
	    git_diff_buffers(one->str, one->len, NULL, two->str, two->len, NULL, &options, NULL,
			     NULL, collect_hunk, NULL, hunks) < 0) {
		g_array_set_size(hunks, 1);
		g_array_index(hunks, Hunk, 0) = (Hunk){0, before.count, 0, after.count};
	}
	return hunks;
}

static void add_row(GArray *rows, ListingLine *before, ListingLine *after)
{
	g_array_append_val(rows, ((Row){.before = before, .after = after}));
}

static Stretch cut(Stretch stretch, size_t start, size_t count)
{
	return (Stretch){count ? stretch.lines + start : NULL, count};
}

static void align(GArray *rows, Stretch before, Stretch after, Matching matching)
{
	g_autoptr(GArray) hunks = find_hunks(before, after, matching);
	size_t left = 0, right = 0;

	for (size_t i = 0; i < hunks->len; i++) {
		Hunk hunk = g_array_index(hunks, Hunk, i);

		while (left < hunk.before_start)
			add_row(rows, &before.lines[left++], &after.lines[right++]);

		Stretch removed = cut(before, left, hunk.before_count);
		Stretch added = cut(after, right, hunk.after_count);
		left += removed.count;
		right += added.count;
		if (matching == BY_TEXT) {
			align(rows, removed, added, BY_MNEMONIC);
			continue;
		}
		for (size_t n = 0; n < removed.count; n++)
			add_row(rows, &removed.lines[n], NULL);
		for (size_t n = 0; n < added.count; n++)
			add_row(rows, NULL, &added.lines[n]);
	}
	while (left < before.count)
		add_row(rows, &before.lines[left++], &after.lines[right++]);
}

static void number_backwards(GPtrArray *targets, unsigned last)
{
	while (targets->len)
		((ListingLine *)g_ptr_array_steal_index(targets, targets->len - 1))->label = last--;
}

/* Targets that lead to the same pair of lines share a number, even if one has gained code. */
static void number_labels(GArray *rows)
{
	g_autoptr(GPtrArray) before = g_ptr_array_new();
	g_autoptr(GPtrArray) after = g_ptr_array_new();
	unsigned count = 0;

	for (size_t i = 0; i < rows->len; i++) {
		const Row *row = &g_array_index(rows, Row, i);

		if (row->before && row->before->is_target)
			g_ptr_array_add(before, row->before);
		if (row->after && row->after->is_target)
			g_ptr_array_add(after, row->after);
		if ((row->before && row->after) || i + 1 == rows->len) {
			count += MAX(before->len, after->len);
			number_backwards(before, count);
			number_backwards(after, count);
		}
	}
}

static void write_labels(Stretch stretch)
{
	for (size_t i = 0; i < stretch.count; i++) {
		ListingLine *line = &stretch.lines[i];
		char *text = line->text;
		const char *mark = line->target ? strstr(text, LOCAL_LABEL) : NULL;

		if (!mark)
			continue;
		line->text = g_strdup_printf("%.*s.L%u%s", (int)(mark - text), text,
					     line->target->label, mark + strlen(LOCAL_LABEL));
		g_free(text);
	}
}

GArray *rows_align(Listing *before, Listing *after)
{
	GArray *rows = g_array_new(false, false, sizeof(Row));
	Stretch left = {(void *)before->lines->data, before->lines->len};
	Stretch right = {(void *)after->lines->data, after->lines->len};

	git_libgit2_init();
	align(rows, left, right, BY_TEXT);
	git_libgit2_shutdown();
	number_labels(rows);
	write_labels(left);
	write_labels(right);
	return rows;
}

RowKind row_kind(const Row *row)
{
	if (!row->before || !row->after)
		return row->before ? ROW_REMOVED : ROW_ADDED;
	return strcmp(row->before->text, row->after->text) ? ROW_CHANGED : ROW_SAME;
}

static double row_samples(const Row *row)
{
	return (row->before ? row->before->samples : 0) + (row->after ? row->after->samples : 0);
}

static int compare_heat(const void *left, const void *right)
{
	const Row *a = *(Row *const *)left, *b = *(Row *const *)right;

	if (row_samples(a) != row_samples(b))
		return row_samples(a) > row_samples(b) ? -1 : 1;
	return (a > b) - (a < b);
}

static bool is_sampled(const Row *row)
{
	return row_samples(row) > 0;
}

static bool differs(const Row *row)
{
	return row_kind(row) != ROW_SAME;
}

/* Shows wanted rows and their neighbours, hottest first. Returns how many it added. */
static unsigned show(GArray *rows, const GPtrArray *by_heat, bool (*is_wanted)(const Row *),
		     unsigned limit)
{
	Row *all = (void *)rows->data;
	unsigned added = 0;

	for (size_t i = 0; i < by_heat->len; i++) {
		const Row *centre = by_heat->pdata[i];

		for (size_t n = 0; n <= 2 * NEIGHBOURS && added < limit && is_wanted(centre); n++) {
			size_t index = (size_t)(centre - all) + (n % 2 ? -((n + 1) / 2) : n / 2);

			if (index < rows->len && !all[index].is_shown) {
				all[index].is_shown = true;
				added++;
			}
		}
	}
	return added;
}

/* To say that a row or two were left out takes about as much room as to show them. */
static void close_short_gaps(GArray *rows, unsigned limit)
{
	Row *all = (Row *)rows->data;

	for (size_t start = 0, end = 0; start < rows->len; start = end + 1) {
		for (end = start; end < rows->len && !all[end].is_shown;)
			end++;
		if (end - start > MIN(limit, 2))
			continue;
		limit -= end - start;
		while (start < end)
			all[start++].is_shown = true;
	}
}

void rows_choose(GArray *rows, unsigned limit)
{
	g_autoptr(GPtrArray) by_heat = g_ptr_array_sized_new(rows->len);

	for (size_t i = 0; i < rows->len; i++) {
		g_array_index(rows, Row, i).is_shown = rows->len <= limit;
		g_ptr_array_add(by_heat, &g_array_index(rows, Row, i));
	}
	g_ptr_array_sort(by_heat, compare_heat);
	/* A flat profile must leave room for the differences. */
	limit -= show(rows, by_heat, is_sampled, (limit + 1) / 2);
	limit -= show(rows, by_heat, differs, limit);
	limit -= show(rows, by_heat, is_sampled, limit);
	close_short_gaps(rows, limit);
}
