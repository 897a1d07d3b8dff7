#include "profile/read/report/section.h"

#include "profile/read/formats.h"

#include <math.h>

/* Half of the last digit that perf prints, and a little more. */
#define PERCENTAGE_ERROR 0.00501
/* The weight of a report that gives only percentages. */
#define NOMINAL_WEIGHT 1000000

enum { ROWS_PER_NAME = 64 };

typedef struct {
	Section *section;
	Profile *profile;
	ProfileEvent *event;
	ProfileCost total;
	bool even;            /* all samples weigh the same, so they are finer than percentages */
	bool innermost_first; /* the order of its graphs */
	GHashTable *by_name;  /* a GPtrArray of the first few SectionRows with each name */
	GPtrArray *path;
} Builder;

static const SectionRow *row_at(const Section *section, unsigned index)
{
	return &g_array_index(section->rows, SectionRow, index);
}

static uint64_t part_of(uint64_t whole, double fraction)
{
	return profile_round((double)whole * CLAMP(fraction, 0, 1));
}

/* The heading may round the number of samples, and --percent-limit may leave out rows. */
static ProfileCost find_total(const Section *section)
{
	ProfileCost listed = {0}, total = section->total;
	double percentage = 0;

	for (unsigned i = 0; i < section->rows->len; i++) {
		profile_cost_add(&listed, row_at(section, i)->stated);
		percentage += MAX(row_at(section, i)->self, 0);
	}
	bool complete =
		percentage == 0 || percentage + PERCENTAGE_ERROR * section->rows->len >= 100;
	double scale = complete ? 1 : 100 / percentage;

	if (section->total_is_rounded || total.samples == 0)
		total.samples = profile_round((double)listed.samples * scale);
	if (total.weight == 0)
		total.weight = profile_round((double)listed.weight * scale);
	return total;
}

static bool samples_weigh_the_same(const Section *section, ProfileCost total)
{
	for (unsigned i = 0; section->has_samples && i < section->rows->len; i++) {
		const SectionRow *row = row_at(section, i);
		double share = 100.0 * (double)row->stated.samples / (double)MAX(total.samples, 1);

		if (row->self >= 0 && fabs(share - row->self) > PERCENTAGE_ERROR)
			return false;
	}
	return section->has_samples && total.samples > 0;
}

static ProfileCost cost_of(const Builder *builder, const SectionRow *row)
{
	ProfileCost cost = row->stated, total = builder->total;
	double share = row->self / 100;

	if (builder->even)
		share = (double)cost.samples / (double)total.samples;
	else if (row->self < 0)
		share = (double)cost.weight / (double)total.weight;
	if (!builder->section->has_periods)
		cost.weight = part_of(total.weight, share);
	if (!builder->section->has_samples)
		cost.samples = part_of(total.samples, share);
	return cost;
}

static GraphSpan span_of(const Section *section, unsigned index)
{
	const SectionRow *row = row_at(section, index);
	bool is_last = index + 1 == section->rows->len;

	return (GraphSpan){row->first_node, is_last ? section->graph.nodes->len : row[1].first_node,
			   MAX(row->children, row->self), row->stated.samples};
}

static double share_at(const Section *section, unsigned node)
{
	return g_array_index(section->graph.nodes, GraphNode, node).share;
}

/* Names are interned. A bare address is spelled with leading zeros only in its row. */
static bool is_function(const char *name, const ProfileLocation *location)
{
	return name == location->function->name ||
	       (g_str_has_prefix(name, "0x") &&
		g_ascii_strtoull(name, NULL, 16) == location->offset);
}

/* Nothing in a report says which way its graphs run, or what their percentages are of. */
static void study_graphs(Builder *builder)
{
	Section *section = builder->section;
	const GPtrArray *path = builder->path;
	bool relative = false;
	double votes = 0;

	for (unsigned i = 0; i < section->rows->len; i++)
		relative |= graph_is_relative(&section->graph, span_of(section, i));
	for (unsigned i = 0; i < section->rows->len; i++) {
		const SectionRow *row = row_at(section, i);
		GraphSpan span = span_of(section, i);

		graph_weigh(&section->graph, span, relative);
		for (unsigned node = span.first; node < span.end; node++) {
			if (share_at(section, node) <= 0 || row->children >= 0)
				continue;
			graph_path(&section->graph, node, builder->path);
			if (path->len > 0)
				votes += is_function(path->pdata[path->len - 1], row->location) -
					 is_function(path->pdata[0], row->location);
		}
	}
	builder->innermost_first = votes > 0;
}

static void index_rows(Builder *builder)
{
	for (unsigned i = 0; i < builder->section->rows->len; i++) {
		const SectionRow *row = row_at(builder->section, i);
		const char *name = row->location->function->name;
		GPtrArray *rows = g_hash_table_lookup(builder->by_name, name);

		if (!rows) {
			rows = g_ptr_array_new();
			g_hash_table_insert(builder->by_name, (void *)name, rows);
		}
		if (rows->len < ROWS_PER_NAME)
			g_ptr_array_add(rows, (void *)row);
	}
}

/* A graph names no objects, so a caller is taken for the row of its name, in the same command. */
static const ProfileLocation *caller_named(Builder *builder, const char *name, const char *command)
{
	const GPtrArray *rows = g_hash_table_lookup(builder->by_name, name);

	for (unsigned i = rows ? rows->len : 0; i-- > 0;) {
		const SectionRow *row = rows->pdata[i];

		if (i == 0 || (command && row->command == command))
			return row->location;
	}
	const ProfileObject *object = profile_object(builder->profile, "", NULL);
	return profile_location(builder->profile,
				profile_function(builder->profile, object, name, NULL, 0),
				PROFILE_NO_OFFSET);
}

/* NULL unless the path leads to the row's function: under Children, some lead on from it. */
static const ProfileStack *stack_of_path(Builder *builder, const SectionRow *row)
{
	void **names = builder->path->pdata;
	unsigned count = builder->path->len;
	const ProfileStack *stack = NULL;

	if (count < 2 ||
	    !is_function(names[builder->innermost_first ? count - 1 : 0], row->location))
		return NULL;
	for (unsigned i = 0; i + 1 < count; i++) {
		const char *name = names[builder->innermost_first ? i : count - 1 - i];
		stack = profile_stack(builder->profile, stack,
				      caller_named(builder, name, row->command));
	}
	return profile_stack(builder->profile, stack, row->location);
}

static void add_row(Builder *builder, unsigned index)
{
	const SectionRow *row = row_at(builder->section, index);
	GraphSpan span = span_of(builder->section, index);
	ProfileCost cost = cost_of(builder, row), left = cost;
	double scale = row->children > 0 && row->self > 0 ? row->children / row->self : 1;

	for (unsigned node = span.first; node < span.end && left.weight > 0; node++) {
		double share = share_at(builder->section, node) * scale;
		ProfileCost part = {MIN(part_of(cost.samples, share), left.samples),
				    MIN(part_of(cost.weight, share), left.weight)};
		if (part.weight == 0)
			continue;
		graph_path(&builder->section->graph, node, builder->path);

		const ProfileStack *stack = stack_of_path(builder, row);
		if (!stack)
			continue;
		profile_event_add(builder->event, stack, part);
		left = (ProfileCost){left.samples - part.samples, left.weight - part.weight};
	}
	if (left.samples > 0 || left.weight > 0)
		profile_event_add(builder->event,
				  profile_stack(builder->profile, NULL, row->location), left);
	if (row->children >= 0)
		profile_event_add_inclusive(
			builder->event, row->location->function,
			MAX(part_of(builder->total.weight, row->children / 100), cost.weight));
}

static void set_totals(Builder *builder)
{
	const Section *section = builder->section;
	ProfileEvent *event = builder->event;
	ProfileCost total = find_total(section);

	builder->even = samples_weigh_the_same(section, total);
	if (total.weight == 0)
		total.weight = builder->even ? total.samples : NOMINAL_WEIGHT;
	if (builder->even && total.weight % total.samples == 0)
		event->period = total.weight / total.samples;
	if (!section->has_samples)
		event->quality =
			total.samples > 0 ? PROFILE_SAMPLES_ESTIMATED : PROFILE_SAMPLES_UNKNOWN;
	builder->total = total;
}

void section_add_to(Section *section, Profile *profile)
{
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	Builder builder = {
		.section = section, .profile = profile, .by_name = by_name, .path = path};
	ProfileEvent *event = profile_event(profile, "#new");

	/* Two reports in one file stay apart. */
	profile_set_event_name(profile, event, section->event);
	builder.event = event;
	set_totals(&builder);
	study_graphs(&builder);
	index_rows(&builder);
	for (unsigned i = 0; i < section->rows->len && read_check_limits(profile, NULL); i++)
		add_row(&builder, i);

	ProfileCost total = builder.total;
	profile_event_omit(event,
			   (ProfileCost){total.samples - MIN(total.samples, event->total.samples),
					 total.weight - MIN(total.weight, event->total.weight)});
}
