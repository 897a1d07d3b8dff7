#include "profile/summary.h"

#include "code/name.h"

#include <string.h>

typedef struct {
	Summary *summary;
	SummaryGrouping grouping;
	GHashTable *rows; /* a set of SummaryFunction */
} Builder;

static guint name_hash(const void *key)
{
	const SummaryFunction *row = key;
	return g_str_hash(row->name) * 31 + g_str_hash(row->object);
}

static gboolean name_equal(const void *first, const void *second)
{
	const SummaryFunction *a = first, *b = second;
	return g_str_equal(a->name, b->name) && g_str_equal(a->object, b->object);
}

static guint row_hash(const void *key)
{
	const SummaryFunction *row = key;
	return name_hash(row) + g_int64_hash(&row->start) + (row->note ? g_str_hash(row->note) : 0);
}

static gboolean row_equal(const void *first, const void *second)
{
	const SummaryFunction *a = first, *b = second;
	return name_equal(a, b) && a->start == b->start && g_strcmp0(a->note, b->note) == 0;
}

static void row_free(void *data)
{
	SummaryFunction *row = data;

	g_free(row->name);
	g_free(row);
}

static SummaryFunction describe(const ProfileFunction *function, SummaryGrouping grouping)
{
	SummaryFunction row = {.object = function->object->name,
			       .resolved = profile_function_is_named(function)};

	if (grouping == SUMMARY_BY_SYMBOL && function->name) {
		row.name = name_demangle(function->name);
		row.symbol = function->name;
		row.note = function->note;
		row.start = function->start;
	} else {
		row.name =
			row.resolved ? name_canonical(function->name) : g_strdup(PROFILE_UNKNOWN);
	}
	return row;
}

static SummaryFunction *find_row(Builder *builder, const ProfileFunction *function)
{
	Summary *summary = builder->summary;

	if (summary->rows[function->index])
		return summary->rows[function->index];

	SummaryFunction key = describe(function, builder->grouping);
	SummaryFunction *row = g_hash_table_lookup(builder->rows, &key);

	if (row) {
		g_free(key.name);
	} else {
		row = g_memdup2(&key, sizeof key);
		g_hash_table_add(builder->rows, row);
		g_ptr_array_add(summary->functions, row);
	}
	summary->rows[function->index] = row;
	return row;
}

static void add_samples(Builder *builder)
{
	const GArray *samples = builder->summary->event->samples;

	for (unsigned i = 0; i < samples->len; i++) {
		const ProfileSample *sample = &g_array_index(samples, ProfileSample, i);

		for (const ProfileStack *frame = sample->stack; frame; frame = frame->caller) {
			SummaryFunction *row = find_row(builder, frame->location->function);

			if (frame == sample->stack)
				profile_cost_add(&row->self, sample->cost);
			/* Until the rows are sorted, `index` marks the last sample counted. */
			if (row->index != i + 1)
				profile_cost_add(&row->inclusive, sample->cost);
			row->index = i + 1;
		}
	}
}

/* A report's Children column is exact, whereas its call graphs are pruned. */
static void use_stated_inclusive(Builder *builder)
{
	const ProfileEvent *event = builder->summary->event;
	g_autoptr(GHashTable) stated = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	void *function, *weight;

	g_hash_table_iter_init(&each, event->inclusive);
	while (g_hash_table_iter_next(&each, &function, &weight)) {
		SummaryFunction *row = find_row(builder, function);

		if (g_hash_table_add(stated, row))
			row->inclusive.weight = 0;
		profile_cost_add(&row->inclusive, (ProfileCost){.weight = *(uint64_t *)weight});
		row->inclusive.weight = MIN(row->inclusive.weight, event->total.weight);

		double samples = summary_share(builder->summary, row->inclusive) *
				 (double)MIN(event->total.samples, (uint64_t)INT64_MAX);
		row->inclusive.samples = (uint64_t)(samples + 0.5);
	}
}

static int compare_costs(ProfileCost a, ProfileCost b)
{
	if (a.weight != b.weight)
		return a.weight > b.weight ? -1 : 1;
	return (a.samples < b.samples) - (a.samples > b.samples);
}

static int compare_rows(const void *first, const void *second)
{
	const SummaryFunction *a = *(void *const *)first, *b = *(void *const *)second;
	int order = compare_costs(a->self, b->self);

	if (order == 0)
		order = compare_costs(a->inclusive, b->inclusive);
	if (order == 0)
		order = strcmp(a->name, b->name);
	return order != 0 ? order : strcmp(a->object, b->object);
}

static int compare_objects(const void *first, const void *second)
{
	const SummaryObject *a = *(void *const *)first, *b = *(void *const *)second;
	int order = compare_costs(a->self, b->self);

	return order != 0 ? order : strcmp(a->name, b->name);
}

static void rank_rows(Summary *summary)
{
	g_autoptr(GHashTable) names = g_hash_table_new(name_hash, name_equal);

	g_ptr_array_sort(summary->functions, compare_rows);
	for (unsigned i = 0; i < summary->functions->len; i++) {
		SummaryFunction *row = summary->functions->pdata[i];
		SummaryFunction *namesake = g_hash_table_lookup(names, row);

		row->index = i;
		if (namesake)
			namesake->has_namesake = row->has_namesake = true;
		else
			g_hash_table_add(names, row);
	}
}

static void sum_objects(Summary *summary)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *row = summary->functions->pdata[i];
		SummaryObject *object = g_hash_table_lookup(by_name, row->object);

		if (row->self.weight == 0 && row->self.samples == 0)
			continue;
		if (!object) {
			object = g_new0(SummaryObject, 1);
			object->name = row->object;
			g_hash_table_insert(by_name, (void *)object->name, object);
			g_ptr_array_add(summary->objects, object);
		}
		profile_cost_add(&object->self, row->self);
	}
	g_ptr_array_sort(summary->objects, compare_objects);
}

Summary *summary_new(const Profile *profile, const ProfileEvent *event, SummaryGrouping grouping)
{
	Summary *summary = g_new0(Summary, 1);
	g_autoptr(GHashTable) rows = g_hash_table_new(row_hash, row_equal);
	Builder builder = {summary, grouping, rows};

	summary->profile = profile;
	summary->event = event;
	summary->functions = g_ptr_array_new_with_free_func(row_free);
	summary->objects = g_ptr_array_new_with_free_func(g_free);
	summary->rows = g_new0(SummaryFunction *, profile->functions->len);
	add_samples(&builder);
	if (event->inclusive)
		use_stated_inclusive(&builder);
	rank_rows(summary);
	sum_objects(summary);
	return summary;
}

void summary_free(Summary *summary)
{
	if (!summary)
		return;
	g_ptr_array_unref(summary->functions);
	g_ptr_array_unref(summary->objects);
	g_free(summary->rows);
	g_free(summary);
}

SummaryFunction *summary_row(const Summary *summary, const ProfileStack *stack)
{
	return summary->rows[stack->location->function->index];
}

const SummaryFunction *summary_find(const Summary *summary, const char *name, const char *object)
{
	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *row = summary->functions->pdata[i];
		if (g_str_equal(row->name, name) && (!object || g_str_equal(row->object, object)))
			return row;
	}
	return NULL;
}

double summary_share(const Summary *summary, ProfileCost cost)
{
	uint64_t total = summary->event->total.weight;
	return total > 0 ? (double)cost.weight / (double)total : 0;
}
