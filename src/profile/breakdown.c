/* The parts of summary.h that look inside a function's cost: its calls, offsets and stacks. */
#include "profile/summary.h"

#include <string.h>

typedef struct {
	int64_t key; /* the two rows' indexes */
	unsigned last_sample;
	SummaryCall call;
} Edge;

static Edge *find_edge(GHashTable *edges, const SummaryFunction *caller,
		       const SummaryFunction *callee)
{
	int64_t key = (int64_t)caller->index << 32 | callee->index;
	Edge *edge = g_hash_table_lookup(edges, &key);

	if (!edge) {
		edge = g_new(Edge, 1);
		*edge = (Edge){.key = key, .call = {caller, callee}};
		g_hash_table_add(edges, edge);
	}
	return edge;
}

static guint edge_hash(const void *edge)
{
	return (guint)((uint64_t)((const Edge *)edge)->key * 0x9e3779b97f4a7c15 >> 32);
}

static int compare_calls(const void *first, const void *second)
{
	const SummaryCall *a = first, *b = second;

	if (a->inclusive.weight != b->inclusive.weight)
		return a->inclusive.weight > b->inclusive.weight ? -1 : 1;
	if (a->caller != b->caller)
		return a->caller->index < b->caller->index ? -1 : 1;
	return (a->callee->index > b->callee->index) - (a->callee->index < b->callee->index);
}

GArray *summary_calls(const Summary *summary, const SummaryFunction *callee)
{
	g_autoptr(GHashTable) edges = g_hash_table_new_full(edge_hash, g_int64_equal, g_free, NULL);
	const GArray *samples = summary->event->samples;

	for (unsigned i = 0; i < samples->len; i++) {
		const ProfileSample *sample = &g_array_index(samples, ProfileSample, i);
		bool innermost = true;

		for (const ProfileStack *frame = sample->stack; frame->caller;
		     frame = frame->caller) {
			const SummaryFunction *to = summary_row(summary, frame);
			const SummaryFunction *from = summary_row(summary, frame->caller);

			if (from == to)
				continue;
			if (!callee || to == callee) {
				Edge *edge = find_edge(edges, from, to);

				if (innermost)
					profile_cost_add(&edge->call.self, sample->cost);
				if (edge->last_sample != i + 1)
					profile_cost_add(&edge->call.inclusive, sample->cost);
				edge->last_sample = i + 1;
			}
			innermost = false;
		}
	}

	GArray *calls = g_array_new(FALSE, FALSE, sizeof(SummaryCall));
	GHashTableIter each;
	void *edge;

	g_hash_table_iter_init(&each, edges);
	while (g_hash_table_iter_next(&each, &edge, NULL))
		g_array_append_val(calls, ((Edge *)edge)->call);
	g_array_sort(calls, compare_calls);
	return calls;
}

static int compare_offsets(const void *first, const void *second)
{
	const SummaryOffset *a = first, *b = second;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

GArray *summary_offsets(const Summary *summary, const SummaryFunction *function)
{
	GArray *offsets = g_array_new(FALSE, FALSE, sizeof(SummaryOffset));
	const GArray *samples = summary->event->samples;

	for (unsigned i = 0; i < samples->len; i++) {
		const ProfileSample *sample = &g_array_index(samples, ProfileSample, i);
		const ProfileLocation *location = sample->stack->location;
		SummaryOffset offset = {location->function, location->offset, sample->cost};

		if (summary_row(summary, sample->stack) == function &&
		    location->offset != PROFILE_NO_OFFSET)
			g_array_append_val(offsets, offset);
	}
	g_array_sort(offsets, compare_offsets);

	SummaryOffset *items = (SummaryOffset *)offsets->data;
	unsigned kept = 0;

	for (unsigned i = 0; i < offsets->len; i++) {
		if (kept > 0 && items[kept - 1].offset == items[i].offset)
			profile_cost_add(&items[kept - 1].self, items[i].self);
		else
			items[kept++] = items[i];
	}
	return g_array_set_size(offsets, kept);
}

static void append_frames(GString *text, const Summary *summary, const ProfileStack *stack)
{
	if (stack->caller) {
		append_frames(text, summary, stack->caller);
		g_string_append_c(text, ';');
	}
	const SummaryFunction *row = summary_row(summary, stack);
	size_t start = text->len;

	if (!g_str_equal(row->name, PROFILE_UNKNOWN) || !row->object[0])
		g_string_append(text, row->name);
	else
		g_string_append_printf(text, row->object[0] == '[' ? "%s" : "[%s]", row->object);
	g_strdelimit(text->str + start, ";", ':');
}

GHashTable *summary_stacks(const Summary *summary)
{
	GHashTable *stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	const GArray *samples = summary->event->samples;
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned i = 0; i < samples->len; i++) {
		const ProfileSample *sample = &g_array_index(samples, ProfileSample, i);

		append_frames(g_string_truncate(text, 0), summary, sample->stack);
		ProfileCost *sum = g_hash_table_lookup(stacks, text->str);
		if (!sum) {
			sum = g_new0(ProfileCost, 1);
			g_hash_table_insert(stacks, g_strdup(text->str), sum);
		}
		profile_cost_add(sum, sample->cost);
	}
	return stacks;
}
