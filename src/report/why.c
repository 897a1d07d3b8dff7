#include "report/why.h"

#include "code/annotate.h"
#include "code/map.h"
#include "profile/read.h"
#include "profile/summary.h"
#include "state/paths.h"

#include <math.h>

enum { MOST_ROWS = 140, MOST_COSTS = 12, MOST_STACKS = 400 };

struct WhySide {
	char *files;
	CodeMap *map; /* or NULL */
	Profile *profile;
	Summary *summary; /* NULL without samples */
	double passes, instructions, cycles;
};

WhySide *why_side_load(const char *state, const char *identity, const SideRun *runs, size_t count)
{
	g_autofree char *map = state_payload_map(state, identity);
	WhySide *side = g_new0(WhySide, 1);

	side->files = state_payload_files(state, identity);
	side->map = code_map_load(map, NULL);
	side->profile = profile_new();
	for (size_t i = 0; i < count; i++) {
		g_autofree char *path = state_resolve(state, runs[i].recording);
		g_autoptr(Profile) profile = profile_read_file(path, NULL);

		if (!profile)
			continue;
		profile_merge(side->profile, profile);
		side->passes += runs[i].repeat;
		side->instructions += runs[i].instructions;
		side->cycles += runs[i].cycles;
	}

	const ProfileEvent *event = profile_main_event(side->profile);
	if (event)
		side->summary = summary_new(side->profile, event, SUMMARY_BY_CANONICAL_NAME);
	return side;
}

void why_side_free(WhySide *side)
{
	if (!side)
		return;
	g_clear_pointer(&side->summary, summary_free);
	g_clear_pointer(&side->map, code_map_free);
	profile_free(side->profile);
	g_free(side->files);
	g_free(side);
}

static double per_pass(const WhySide *side, ProfileCost cost)
{
	bool has_samples = side->summary->event->quality != PROFILE_SAMPLES_UNKNOWN;

	return (double)(has_samples ? cost.samples : cost.weight) / side->passes;
}

static const SummaryFunction *find_function(const WhySide *side, const char *name)
{
	return side->summary ? summary_find(side->summary, name, NULL) : NULL;
}

/* Costs before and after, by name. */
typedef GHashTable CostTable;

typedef struct {
	char *name;
	double cost[2];
} Entry;

static void entry_free(void *entry)
{
	g_free(((Entry *)entry)->name);
	g_free(entry);
}

static CostTable *cost_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
}

static void cost_table_add(CostTable *costs, const char *name, size_t when, double cost)
{
	Entry *entry = g_hash_table_lookup(costs, name);

	if (!entry) {
		entry = g_new0(Entry, 1);
		entry->name = g_strdup(name);
		g_hash_table_insert(costs, entry->name, entry);
	}
	entry->cost[when] += cost;
}

static int order_by(double one, double other, const Entry *a, const Entry *b)
{
	if (one != other)
		return one > other ? -1 : 1;
	return strcmp(a->name, b->name);
}

static double growth(const Entry *entry)
{
	return entry->cost[1] - entry->cost[0];
}

static int by_growth(const void *a, const void *b)
{
	return order_by(growth(a), growth(b), a, b);
}

static int by_difference(const void *a, const void *b)
{
	return order_by(fabs(growth(a)), fabs(growth(b)), a, b);
}

static int by_cost(const void *a, const void *b)
{
	return order_by(((const Entry *)a)->cost[1], ((const Entry *)b)->cost[1], a, b);
}

static json_t *as_object(const Entry *entry)
{
	return json_pack("{s:o,s:f,s:f}", "name", json_text(entry->name), "before", entry->cost[0],
			 "after", entry->cost[1]);
}

static json_t *as_array(const Entry *entry)
{
	return json_pack("[off]", json_text(entry->name), entry->cost[0], entry->cost[1]);
}

/* Sets `key` to the first `limit` entries, unless there are none. */
static void set_costs(json_t *why, const char *key, CostTable *costs, GCompareFunc order,
		      json_t *(*write)(const Entry *entry), size_t limit)
{
	g_autoptr(GList) entries = g_list_sort(g_hash_table_get_values(costs), order);
	g_autoptr(json_t) list = json_array();

	for (GList *at = entries; at && json_array_size(list) < limit; at = at->next)
		json_array_append_new(list, write(at->data));
	if (entries)
		json_object_set(why, key, list);
}

static void count_samples(CostTable *costs, const WhySide *side, size_t when)
{
	for (guint i = 0; i < side->summary->functions->len; i++) {
		const SummaryFunction *function = side->summary->functions->pdata[i];

		cost_table_add(costs, function->name, when, per_pass(side, function->self));
	}
}

static void count_sizes(CostTable *costs, const CodeMap *map, size_t when)
{
	for (size_t i = 0; map && i < map->object_count; i++)
		for (size_t f = 0; f < map->objects[i].function_count; f++)
			cost_table_add(costs, map->objects[i].functions[f].name, when,
				       (double)map->objects[i].functions[f].size);
}

static void add_functions(json_t *why, const char *function, const char *const *group,
			  const WhySide *const *sides)
{
	g_autoptr(GHashTable) costs = cost_table_new();
	GHashTableIter entries;
	void *entry;

	for (size_t when = 0; when < 2; when++) {
		if (sides[0]->summary && sides[1]->summary)
			count_samples(costs, sides[when], when);
		else if (function && !sides[0]->summary && !sides[1]->summary)
			count_sizes(costs, sides[when]->map, when);
	}
	g_hash_table_iter_init(&entries, costs);
	while (g_hash_table_iter_next(&entries, NULL, &entry)) {
		const char *name = ((Entry *)entry)->name;

		if (function ? !g_str_equal(name, function) && !g_strv_contains(group, name)
			     : growth(entry) == 0)
			g_hash_table_iter_remove(&entries);
	}
	set_costs(why, "functions", costs, by_difference, as_object, MOST_COSTS);
}

static void count_changes(CostTable *costs, const CodeMap *map, const CodeMap *other, size_t when)
{
	for (size_t i = 0; i < map->object_count; i++) {
		const CodeObject *object = &map->objects[i];

		for (size_t f = 0; f < object->function_count; f++) {
			const CodeFunction *function = &object->functions[f];

			if (code_compare(function, code_map_find(other, object->path,
								 function->name)) == CODE_CHANGED)
				cost_table_add(costs, function->name, when, (double)function->size);
		}
	}
}

static void add_changed(json_t *why, const CodeMap *before, const CodeMap *after)
{
	if (!before || !after || !after->object_count)
		return;

	g_autoptr(GHashTable) costs = cost_table_new();
	count_changes(costs, before, after, 0);
	count_changes(costs, after, before, 1);

	json_t *changed = json_pack("{s:i}", "count", (int)g_hash_table_size(costs));
	set_costs(changed, "functions", costs, by_difference, as_object, MOST_COSTS);
	json_object_set_new(why, "changed", changed);
}

static void add_callers(json_t *why, const char *name, const WhySide *const *sides)
{
	g_autoptr(GHashTable) costs = cost_table_new();

	for (size_t when = 0; when < 2; when++) {
		const SummaryFunction *function = find_function(sides[when], name);
		g_autoptr(GArray) calls =
			function ? summary_calls(sides[when]->summary, function) : NULL;

		for (guint i = 0; calls && i < calls->len; i++) {
			const SummaryCall *call = &g_array_index(calls, SummaryCall, i);

			cost_table_add(costs, call->caller->name, when,
				       per_pass(sides[when], call->self));
		}
	}
	set_costs(why, "callers", costs, by_growth, as_object, MOST_STACKS);
}

static void add_stacks(json_t *why, const WhySide *const *sides)
{
	g_autoptr(GHashTable) costs = cost_table_new();

	for (size_t when = 0; when < 2 && sides[when]->summary->event->has_chains; when++) {
		g_autoptr(GHashTable) stacks = summary_stacks(sides[when]->summary);
		GHashTableIter each;
		void *stack, *cost;

		g_hash_table_iter_init(&each, stacks);
		while (g_hash_table_iter_next(&each, &stack, &cost))
			cost_table_add(costs, stack, when,
				       per_pass(sides[when], *(ProfileCost *)cost));
	}
	set_costs(why, "stacks", costs, by_cost, as_array, MOST_STACKS);
}

static void set_total(json_t *totals, const char *name, double before, double after)
{
	if (before > 0 && after > 0)
		json_object_set_new(totals, name, json_pack("[ff]", before, after));
}

static void add_totals(json_t *why, const WhySide *before, const WhySide *after)
{
	json_t *totals = json_object();

	set_total(totals, "samples", per_pass(before, before->summary->event->total),
		  per_pass(after, after->summary->event->total));
	set_total(totals, "instructions", before->instructions / before->passes,
		  after->instructions / after->passes);
	set_total(totals, "cycles", before->cycles / before->passes, after->cycles / after->passes);
	json_object_set_new(why, "totals", totals);
}

static GArray *offset_samples(const WhySide *side, const char *name)
{
	const SummaryFunction *function = find_function(side, name);
	g_autoptr(GArray) offsets = function ? summary_offsets(side->summary, function) : NULL;
	GArray *samples = g_array_new(FALSE, FALSE, sizeof(OffsetSamples));

	for (guint i = 0; offsets && i < offsets->len; i++) {
		const SummaryOffset *at = &g_array_index(offsets, SummaryOffset, i);
		OffsetSamples entry = {at->offset, per_pass(side, at->self)};

		g_array_append_val(samples, entry);
	}
	return samples;
}

static bool add_annotation(json_t *why, const char *name, const WhySide *before,
			   const WhySide *after, GError **error)
{
	const SummaryFunction *sampled = find_function(after, name);
	const char *object = sampled && *sampled->object ? sampled->object : NULL;
	g_autoptr(GArray) old_samples = offset_samples(before, name);
	g_autoptr(GArray) new_samples = offset_samples(after, name);
	const AnnotationSide old = {before->files, (OffsetSamples *)old_samples->data,
				    old_samples->len};
	const AnnotationSide new = {after->files, (OffsetSamples *)new_samples->data,
				    new_samples->len};
	json_t *annotation = annotate_function(object, name, &old, &new, MOST_ROWS, error);

	return annotation && json_object_set_new(why, "annotation", annotation) == 0;
}

json_t *why_gather(const char *function, const char *const *group, const WhySide *before,
		   const WhySide *after, GError **error)
{
	const WhySide *const sides[] = {before, after};
	g_autoptr(json_t) why = json_object();

	if (function && !add_annotation(why, function, before, after, error))
		return NULL;
	add_functions(why, function, group, sides);
	add_changed(why, before->map, after->map);
	if (before->summary && after->summary) {
		add_totals(why, before, after);
		add_stacks(why, sides);
		if (function)
			add_callers(why, function, sides);
	}
	return g_steal_pointer(&why);
}
