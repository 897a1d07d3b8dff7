#include "search/overview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/fixed_time.h"
#include "search/finding.h"
#include "stats/memory.h"

static SearchFunction describe(const Writer *writer, const PairSet *ends, Name name)
{
	Group group = group_of(name);
	Estimate change = comparison_estimate(ALL_PAIRS(ends), &group,
					      name == NO_NAME ? EFFECT_RAW : EFFECT_PLAIN);
	SearchFunction function = {NULL, group_mean(&group, ends, 0), group_mean(&group, ends, 1),
				   finding_change(change)};

	if (name != NO_NAME) {
		function.name = finding_spell(writer, ends, name, 1);
		function.code = payload_code(ends->sides[0], ends->sides[1], name);
	}
	return function;
}

static int compare_differences(const void *one, const void *other)
{
	const SearchFunction *a = one, *b = other;
	double first = fabs(a->after - a->before), second = fabs(b->after - b->before);

	return first != second ? (first < second) - (first > second) : strcmp(a->name, b->name);
}

static void add_hot(SearchOverview *overview, const Writer *writer, const PairSet *ends)
{
	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name))
			APPEND(overview->hot, overview->n_hot, describe(writer, ends, name));
	if (overview->n_hot)
		qsort(overview->hot, overview->n_hot, sizeof *overview->hot, compare_differences);
}

typedef struct {
	SearchFunction function;
	double cost;
} Changed;

static int compare_costs(const void *one, const void *other)
{
	const Changed *a = one, *b = other;

	return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
				  : compare_differences(&a->function, &b->function);
}

static double size_of(const Payload *payload, Name name)
{
	const Symbol *symbol = payload_symbol(payload, name);

	return symbol ? symbol->size : 0;
}

static void add_changed(SearchOverview *overview, const Writer *writer, const PairSet *ends)
{
	Changed *all = NULL;
	size_t count = 0;

	for (Name name = 0; name < writer->benchmark->catalog.names.count; name++) {
		double before = size_of(ends->sides[0], name),
		       after = size_of(ends->sides[1], name);

		/* An alias has no size. */
		if (before + after == 0 ||
		    payload_code(ends->sides[0], ends->sides[1], name) != SEARCH_CODE_CHANGED)
			continue;

		Changed changed = {{finding_spell(writer, ends, name, 1), before, after,
				    .code = SEARCH_CODE_CHANGED},
				   pair_set_mean(ends, 0, name) + pair_set_mean(ends, 1, name)};

		APPEND(all, count, changed);
	}
	if (count)
		qsort(all, count, sizeof *all, compare_costs);
	for (size_t i = 0; i < count; i++)
		APPEND(overview->changed, overview->n_changed, all[i].function);
	free(all);
}

SearchOverview search_overview(const Search *search, size_t benchmark)
{
	const Writer writer = {search, &search->benchmarks[benchmark]};
	const Line *line = search->lines[0];
	Payload *good = line_product(line, 0, benchmark).payload;
	Payload *bad = line_product(line, line->length - 1, benchmark).payload;
	const PairSet *ends = benchmark_find_set(writer.benchmark, good, bad);
	SearchOverview overview = {0};

	if (!good || !bad || good == bad)
		return overview;
	add_changed(&overview, &writer, ends ? ends : &(PairSet){{good, bad}});
	if (!ends || !ends->n_pairs || ends->values_only || !(ends->totals[0] > 0) ||
	    looks_fixed_in_time(ends))
		return overview;
	overview.has_whole = !writer.benchmark->metric->explains;
	overview.whole = describe(&writer, ends, NO_NAME);
	add_hot(&overview, &writer, ends);
	return overview;
}

void search_overview_deinit(SearchOverview *overview)
{
	free(overview->hot);
	free(overview->changed);
}

SearchChange search_change_of_ratios(const double *logs, size_t count)
{
	Estimate change = {.dof = count - 1.0, .count = count};
	double squares = 0;

	for (size_t i = 0; i < count; i++)
		change.mean += logs[i] / count;
	if (count < 2)
		return change_within(change, WIDEST_MARGIN);
	for (size_t i = 0; i < count; i++)
		squares += pow(logs[i] - change.mean, 2);
	change.error = sqrt(squares / change.dof / count);
	return change_within(change, size_margin(change));
}

SearchChange search_geomean(const SearchChange *changes, size_t count, bool are_independent)
{
	double sum = 0, margins = 0;

	for (size_t i = 0; i < count; i++) {
		double margin = (log1p(changes[i].high) - log1p(changes[i].low)) / 2;

		sum += log1p(changes[i].change);
		margins = are_independent ? hypot(margins, margin) : margins + margin;
	}
	return change_within((Estimate){sum / count}, margins / count);
}
