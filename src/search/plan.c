/* Turns what the benchmarks and leads want into steps for the builders and boards at hand. */
#include <stdlib.h>

#include "search/state.h"
#include "stats/memory.h"

/* All constants here are tuned in tests/sim. */

/* A spare builder takes a point that is at least this likely to be needed. */
static const double WORTH_A_GUESS = 0.1;
static const double CHANCE_OF_A_LEAD = 0.3;

typedef struct {
	const Search *search;
	const SearchCapacity *capacity;
	SearchStep *steps;
	size_t count, max;
	unsigned builders, boards; /* still free */
	unsigned builds, runs;     /* spent, in flight or planned */
} Plan;

/* A series of pairs that a benchmark's screening, or one of its leads, asks for. */
typedef struct {
	const Benchmark *benchmark;
	const Lead *lead;
	const Line *line;
	const Want *want;
} Series;

typedef struct {
	const Line *line;
	size_t benchmark, at;
	double chance;
} Guess;

/* Steps in flight, then those planned just now; NULL after the last. */
static const SearchStep *pending(const Plan *plan, size_t index)
{
	size_t flying = plan->capacity->n_in_flight;

	if (index < flying)
		return &plan->capacity->in_flight[index];
	return index - flying < plan->count ? &plan->steps[index - flying] : NULL;
}

static bool is_pending(const Plan *plan, SearchAction action, int64_t point)
{
	const SearchStep *step;

	for (size_t i = 0; (step = pending(plan, i)); i++)
		if (step->action == action && step->point == point)
			return true;
	return false;
}

static void plan_expansions(Plan *plan, const Lead *lead)
{
	for (size_t v = 0; v < lead->n_verdicts && plan->count < plan->max; v++) {
		int64_t merge = lead->line->points[lead->verdicts[v].high].id;

		if (lead->verdicts[v].awaits_expansion && !is_pending(plan, SEARCH_EXPAND, merge))
			plan->steps[plan->count++] =
				(SearchStep){SEARCH_EXPAND, "follow the merged branch", merge};
	}
}

/* Whether a benchmark is likely to have a use for a point, once its components are built. */
static bool has_use_for(const Plan *plan, const Benchmark *benchmark, const Line *line, size_t at)
{
	const Line *trunk = plan->search->lines[0];

	if (!benchmark->wanted || line_product(line, at, benchmark->index).known)
		return false;
	if (line == trunk && (at == 0 || at == line->length - 1))
		return true;
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *lead = benchmark->leads[i];

		if (lead->done || lead->line != line)
			continue;
		if (lead->want.kind == WANT_BUILD && lead->want.at[0] == at)
			return true;
		for (size_t g = 0; g < lead->belief.gaps; g++)
			if (gap_low(&lead->segments, g) < at && at < gap_high(&lead->segments, g) &&
			    lead->belief.odds[g].passes >= WORTH_A_GUESS)
				return true;
	}
	return false;
}

static SearchStep *plan_build(Plan *plan, const Line *line, size_t at, const char *reason)
{
	if (!plan->builders || plan->count == plan->max ||
	    is_pending(plan, SEARCH_BUILD, line->points[at].id))
		return NULL;

	SearchStep *step = &plan->steps[plan->count++];

	*step = (SearchStep){SEARCH_BUILD, reason, line->points[at].id};
	for (size_t b = 0; b < plan->search->settings.benchmarks; b++)
		if (has_use_for(plan, &plan->search->benchmarks[b], line, at))
			search_step_add_build(step, b);
	plan->builders--;
	plan->builds++;
	return step;
}

static void plan_ends(Plan *plan)
{
	const Search *search = plan->search;
	const Line *line = search->lines[0];

	for (size_t at = 0; at < line->length; at += line->length - 1)
		for (size_t b = 0; b < search->settings.benchmarks; b++)
			if (has_use_for(plan, &search->benchmarks[b], line, at))
				plan_build(plan, line, at,
					   at ? "build the bad end" : "build the good end");
}

static void plan_lead_build(Plan *plan, const Lead *lead)
{
	const Search *search = plan->search;
	unsigned limit = search->settings.max_builds;

	/* Builds under way may use up the budget. */
	if (lead->want.kind == WANT_BUILD && search_affords(search, lead->line, &lead->want) &&
	    (!limit || plan->builds < limit || plan->builds == search->builds_spent))
		plan_build(plan, lead->line, lead->want.at[0], lead->want.reason);
}

/* Looks past the builds under way for the point most likely to be needed after them. */
static void guess_within(const Plan *plan, Guess here, size_t low, size_t high, Guess *best)
{
	here.at = (low + high) / 2;
	if (here.at == low || here.chance <= best->chance)
		return;
	if (is_pending(plan, SEARCH_BUILD, here.line->points[here.at].id) ||
	    line_product(here.line, here.at, here.benchmark).known) {
		here.chance /= 2;
		guess_within(plan, here, low, here.at, best);
		guess_within(plan, here, here.at, high, best);
	} else {
		*best = here;
	}
}

static void guess_for(const Plan *plan, const Benchmark *benchmark, Guess *best)
{
	if (benchmark->want.kind != WANT_NOTHING && !benchmark->n_leads)
		guess_within(plan,
			     (Guess){plan->search->lines[0], benchmark->index, 0, CHANCE_OF_A_LEAD},
			     0, benchmark->end, best);
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *lead = benchmark->leads[i];

		for (size_t g = 0; g < lead->belief.gaps && !lead->done; g++)
			guess_within(plan,
				     (Guess){lead->line, benchmark->index, 0,
					     lead->belief.odds[g].passes},
				     gap_low(&lead->segments, g), gap_high(&lead->segments, g),
				     best);
	}
}

static void plan_guesses(Plan *plan)
{
	const SearchSettings *settings = &plan->search->settings;

	/* Guesses may have half of a limited budget. */
	while (plan->builders &&
	       (!settings->max_builds || 2 * plan->builds < settings->max_builds)) {
		Guess best = {.chance = WORTH_A_GUESS};

		for (size_t b = 0; b < settings->benchmarks; b++)
			guess_for(plan, &plan->search->benchmarks[b], &best);

		SearchStep *step =
			best.line ? plan_build(plan, best.line, best.at, "build ahead") : NULL;

		if (!step)
			return;
		step->speculative = true;
		for (size_t b = 0; b < settings->benchmarks; b++)
			if (b == best.benchmark || (plan->search->benchmarks[b].want.kind &&
						    !line_product(best.line, best.at, b).known))
				search_step_add_build(step, b);
	}
}

static int64_t payload_at(const Series *series, size_t at)
{
	return line_product(series->line, at, series->benchmark->index).payload->id;
}

static bool serves(const SearchStep *step, const Series *series)
{
	if (step->action != SEARCH_MEASURE || step->benchmark != series->benchmark->index ||
	    step->purpose != series->want->purpose)
		return false;
	return series->want->by_belief ||
	       (step->payload_a == payload_at(series, series->want->at[0]) &&
		step->payload_b == payload_at(series, series->want->at[1]));
}

static unsigned pending_pairs(const Plan *plan, const Series *series)
{
	const SearchStep *step;
	unsigned count = 0;

	for (size_t i = 0; (step = pending(plan, i)); i++)
		count += serves(step, series);
	return count;
}

/* Fills in the two points, and how many pairs they have had or are having. */
static Want choose_span(const Plan *plan, const Series *series)
{
	const Lead *lead = series->lead;
	const Segments *segments = &lead->segments;
	Span *spans = NEW(Span, plan->capacity->n_in_flight + plan->count);
	const SearchStep *step;
	size_t count = 0;

	for (size_t i = 0; (step = pending(plan, i)); i++) {
		if (!serves(step, series))
			continue;

		size_t from = segments_find(segments, 0,
					    benchmark_payload(series->benchmark, step->payload_a));
		size_t to = segments_find(segments, from,
					  benchmark_payload(series->benchmark, step->payload_b));

		if (to != NOWHERE)
			spans[count++] = (Span){from, to};
	}

	Span span = belief_best_span(&lead->belief, lead->pair_variance, spans, count);

	if (segments->all[span.from].payload == segments->all[span.to].payload)
		span.to = span.from + 1;

	Want want = {.at = {segments->all[span.from].last, segments->all[span.to].first}};
	const PairSet *set =
		benchmark_set_between(series->benchmark, lead->line, want.at[0], want.at[1]);

	/* Most spans get a single pair, so the first order too must vary. */
	want.done = set ? set->n_pairs : 0;
	for (size_t d = 0; d < series->benchmark->n_sets && series->benchmark->sets[d] != set; d++)
		want.done += 2;
	for (size_t i = 0; i < count; i++)
		want.done += spans[i].from == span.from && spans[i].to == span.to;
	free(spans);
	return want;
}

static void plan_pair(Plan *plan, const Series *series, unsigned under_way)
{
	Want want = *series->want;

	want.done += under_way;
	if (series->want->by_belief)
		want = choose_span(plan, series);
	plan->steps[plan->count++] = (SearchStep){
		.action = SEARCH_MEASURE,
		.reason = series->want->reason,
		.benchmark = series->benchmark->index,
		.a = series->line->points[want.at[0]].id,
		.b = series->line->points[want.at[1]].id,
		.payload_a = payload_at(series, want.at[0]),
		.payload_b = payload_at(series, want.at[1]),
		.purpose = series->want->purpose,
		/* The Thue-Morse order cancels steady drift and keeps in step with no rhythm. */
		.b_first = __builtin_parity(want.done),
		.repeat = series->benchmark->repeat,
		/* No pair of two payloads repeats another's period, whatever their purposes. */
		.dither = want.done * (SEARCH_SIZE + 1) + series->want->purpose,
	};
	plan->boards--;
	plan->runs += 2;
}

static size_t list_all_series(const Search *search, Series **all_series)
{
	size_t count = 0;

	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		const Benchmark *benchmark = &search->benchmarks[b];

		if (benchmark->sizing.kind)
			APPEND(*all_series, count,
			       ((Series){benchmark, NULL, benchmark->sizing_line,
					 &benchmark->sizing}));
		if (benchmark->want.kind == WANT_MEASURE)
			APPEND(*all_series, count,
			       ((Series){benchmark, NULL, search->lines[0], &benchmark->want}));
		for (size_t i = 0; i < benchmark->n_leads; i++) {
			const Lead *lead = benchmark->leads[i];

			if (lead->want.kind == WANT_MEASURE)
				APPEND(*all_series, count,
				       ((Series){benchmark, lead, lead->line, &lead->want}));
		}
	}
	return count;
}

/* Lower goes first. Every series gets one board before any gets two. Leads come before screening,
 * because builds wait on them; the benchmarks are screened in turn, which teaches the noise. On a
 * farm, one that looks slower jumps the queue, so that its search overlaps the others' screening.
 */
static double rank(const Plan *plan, const Series *series, unsigned under_way)
{
	bool farm = plan->boards + (plan->runs - plan->search->runs_spent) / 2 > 1;
	double turn = 1 - 1.0 / (2 + series->want->done);

	/* Sizes tell the leads how much is left to find, but a tight budget goes to the finding. */
	if (series->want->purpose == SEARCH_SIZE)
		return under_way + (2 * plan->runs < search_max_runs(plan->search) ? 0 : 1e6);
	if (!series->lead && farm && series->benchmark->suspicious && under_way < 2)
		return 0;
	return under_way + (series->lead ? turn / 4 : turn);
}

static void plan_pairs(Plan *plan)
{
	Series *all_series = NULL;
	size_t count = list_all_series(plan->search, &all_series);

	while (plan->boards && plan->count < plan->max &&
	       plan->runs + 2 <= search_max_runs(plan->search)) {
		const Series *best = NULL;
		unsigned best_under_way = 0;

		for (size_t i = 0; i < count; i++) {
			unsigned under_way = pending_pairs(plan, &all_series[i]);

			if (under_way < all_series[i].want->depth &&
			    (!best || rank(plan, &all_series[i], under_way) <
					      rank(plan, best, best_under_way))) {
				best = &all_series[i];
				best_under_way = under_way;
			}
		}
		if (!best)
			break;
		plan_pair(plan, best, best_under_way);
	}
	free(all_series);
}

size_t search_plan(const Search *search, const SearchCapacity *capacity, SearchStep *steps,
		   size_t max)
{
	Plan plan = {search,
		     capacity,
		     steps,
		     0,
		     max,
		     capacity->free_builders,
		     capacity->free_boards,
		     search->builds_spent,
		     search->runs_spent};

	if (search_progress(search).state != SEARCH_RUNNING)
		return 0;
	for (size_t i = 0; i < capacity->n_in_flight; i++) {
		plan.builds += capacity->in_flight[i].action == SEARCH_BUILD;
		plan.runs += capacity->in_flight[i].action == SEARCH_MEASURE ? 2 : 0;
	}

	/* A lone builder is kept free for what is surely needed. */
	bool spare = capacity->free_builders + (plan.builds - search->builds_spent) > 1;

	plan_ends(&plan);
	for (size_t b = 0; b < search->settings.benchmarks; b++) {
		for (size_t i = 0; i < search->benchmarks[b].n_leads; i++) {
			plan_expansions(&plan, search->benchmarks[b].leads[i]);
			plan_lead_build(&plan, search->benchmarks[b].leads[i]);
		}
	}
	plan_pairs(&plan);
	if (spare)
		plan_guesses(&plan);
	return plan.count;
}
