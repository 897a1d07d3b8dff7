#include "compare/pair_set.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"
#include "stats/run_table.h"

/* All constants here are chosen, and were not tuned. */

/* What a profile that has weights alone is taken to hold. The runs' scatter corrects the guess. */
static const double NOTIONAL_SAMPLES = 10000;

static const double ODDS_OF_A_CHANGE[] = {[SEARCH_CODE_UNKNOWN] = 0.3,
					  [SEARCH_CODE_CHANGED] = 0.6,
					  [SEARCH_CODE_MOVED] = 0.05,
					  [SEARCH_CODE_IDENTICAL] = 0.05};

PairSet *pair_set_new(Payload *before, Payload *after, Thresholds thresholds)
{
	PairSet *set = NEW(PairSet, 1);

	set->sides[0] = before;
	set->sides[1] = after;
	set->thresholds = thresholds;
	return set;
}

void pair_set_free(PairSet *set)
{
	for (size_t r = 0; r < set->n_pairs; r++) {
		free(set->pairs[r].costs[0]);
		free(set->pairs[r].values);
	}
	free(set->pairs);
	free(set->failures);
	free(set->means[0]);
	free(set);
}

double pair_log_ratio(const Pair *pair, Name name)
{
	double half = HALF_SAMPLE / pair->repeat;

	return log((pair_cost(pair, 1, name) + half) / (pair_cost(pair, 0, name) + half));
}

double pair_set_counting(const PairSet *set, Name name)
{
	return 1 / pair_set_mean(set, 0, name) + 1 / pair_set_mean(set, 1, name);
}

bool pair_set_is_hot(const PairSet *set, Name name)
{
	for (int side = 0; side < 2; side++) {
		double mean = pair_set_mean(set, side, name);

		if (mean > 0 && mean >= set->thresholds.hot_share * set->totals[side])
			return true;
	}
	return false;
}

Name *pair_set_judged(const PairSet *set)
{
	const Pair *last = set->n_pairs ? &set->pairs[set->n_pairs - 1] : &(Pair){0};
	Name *names = NEW(Name, set->n_names + last->n_scalars + 1), *next = names;

	for (Name name = 0; name < set->n_names; name++)
		if (pair_set_is_hot(set, name))
			*next++ = name;
	for (Name s = 0; s < last->n_scalars; s++)
		if (last->values[2 * (size_t)s] > 0 && last->values[2 * (size_t)s + 1] > 0)
			*next++ = s | SCALAR_BIT;
	*next = NO_NAME;
	return names;
}

/* Takes the newest pair into the means, and leaves the reference empty. */
static void update_means(PairSet *set)
{
	const Pair *pair = &set->pairs[set->n_pairs - 1];
	size_t n = pair->n_names;
	double *block = NEW(double, 4 * n + set->n_pairs);
	double share = pair->repeat / (set->repeats += pair->repeat);

	for (int side = 0; side < 2; side++) {
		for (Name name = 0; name < n; name++)
			block[side * n + name] = (1 - share) * pair_set_mean(set, side, name) +
						 share * pair->costs[side][name];
		set->totals[side] += share * (pair->totals[side] - set->totals[side]);
	}
	free(set->means[0]);
	set->n_names = n;
	set->means[0] = block;
	set->means[1] = block + n;
	set->reference = (Reference){block + 2 * n, block + 4 * n, block + 3 * n};
}

bool pair_set_shows_noise(const PairSet *set, Name name)
{
	for (int side = 0; side < 2; side++) {
		double mean = set->means[side][name];

		if (mean * set->repeats < FEWEST_SAMPLES * set->n_pairs ||
		    mean < REFERENCE_SHARE * set->totals[side])
			return false;
	}
	return true;
}

double pair_set_odds(const PairSet *set, Name name)
{
	return ODDS_OF_A_CHANGE[payload_code(set->sides[0], set->sides[1], name)];
}

static void choose_reference(PairSet *set, const Panel *panel, const Name *columns, Variances noise)
{
	double *odds = NEW(double, 2 * panel->columns), *weights = odds + panel->columns;
	Reference *reference = &set->reference;

	for (size_t c = 0; c < panel->columns; c++)
		odds[c] = pair_set_odds(set, columns[c]);
	panel_reference(panel, noise, odds, weights);
	for (size_t c = 0; c < panel->columns; c++) {
		if (weights[c] == 0)
			continue;
		for (size_t r = 0; r < panel->rows; r++) {
			double ratio = panel->values[r * panel->columns + c];

			reference->sums[r] += weights[c] * ratio;
			reference->ratios[columns[c]] += panel->repeats[r] * ratio / set->repeats;
		}
		reference->weights[columns[c]] = weights[c];
		reference->weight += weights[c];
		reference->square_weight += weights[c] * weights[c];
		reference->counting += weights[c] * weights[c] * panel->counting[c];
		reference->sum += weights[c] * reference->ratios[columns[c]];
		reference->log_odds += log(odds[c]);
		reference->count++;
	}
	free(odds);
}

static void analyse(PairSet *set, Variances noise)
{
	Name *columns = NEW(Name, set->n_names);
	size_t n = 0, pairs = set->n_pairs;

	for (Name name = 0; name < set->n_names; name++)
		if (pair_set_shows_noise(set, name))
			columns[n++] = name;

	double *values = NEW(double, (pairs + 1) * n + pairs);
	double *counting = values + pairs * n, *repeats = counting + n;
	SumsOfSquares *squares = NEW(SumsOfSquares, pairs);
	Panel panel = {pairs, n, values, counting, repeats};

	for (size_t c = 0; c < n; c++)
		counting[c] = pair_set_counting(set, columns[c]);
	for (size_t r = 0; r < pairs; r++) {
		repeats[r] = set->pairs[r].repeat;
		for (size_t c = 0; c < n; c++)
			values[r * n + c] = pair_log_ratio(&set->pairs[r], columns[c]);
	}
	panel_squares(&panel, noise.own, squares);
	for (size_t r = 0; r < pairs; r++)
		set->pairs[r].squares = squares[r];
	choose_reference(set, &panel, columns, noise);
	free(squares);
	free(values);
	free(columns);
}

static double weight_of(const ObservedCount *count)
{
	double weight = count->weight > 0 ? count->weight : count->samples;

	return weight > 0 && isfinite(weight) ? weight : 0;
}

/* The weight of an average sample of the pair. */
static double sample_weight(const ObservedRun *const runs[2])
{
	double samples = 0, weight = 0;

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < runs[side]->n_counts; i++) {
			samples += runs[side]->counts[i].samples;
			weight += weight_of(&runs[side]->counts[i]);
		}
	}
	return weight > 0 ? weight / (samples > 0 ? samples : 2 * NOTIONAL_SAMPLES) : 1;
}

void pair_set_add_costs(PairSet *set, Pair pair, const double *const costs[2], Variances noise)
{
	pair.costs[0] = NEW(float, 2 * pair.n_names);
	pair.costs[1] = pair.costs[0] + pair.n_names;
	for (int side = 0; side < 2; side++) {
		double sum = 0;

		for (Name name = 0; name < pair.n_names; name++)
			sum += pair.costs[side][name] = costs[side][name];
		pair.totals[side] = pair.totals[side] > 0 ? pair.totals[side] : sum;
	}
	APPEND(set->pairs, set->n_pairs, pair);
	update_means(set);
	if (!set->exact)
		analyse(set, noise);
}

static void take_values(Pair *pair, const ObservedRun *const runs[2], Scalars *scalars)
{
	pair->values =
		NEW(double, 2 * (scalars->keys.count + runs[0]->n_values + runs[1]->n_values));
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < runs[side]->n_values; i++) {
			const ObservedValue *value = &runs[side]->values[i];
			size_t index = scalars_add(scalars, value) & ~SCALAR_BIT;
			bool per_work = pair->has_work && value->metric->is_duration;

			if (isfinite(value->value))
				pair->values[2 * index + side] =
					value->value /
					(per_work ? runs[side]->work / pair->repeat : 1);
		}
	}
	pair->n_scalars = scalars->keys.count;
}

void pair_set_add_pair(PairSet *set, const ObservedPair *observed, size_t board, Variances noise)
{
	const ObservedRun *const runs[2] = {&observed->a, &observed->b};
	Pair pair = {observed->id,
		     board,
		     observed->earlier,
		     observed->earlier ? SEARCH_DETECT : observed->purpose,
		     fmax(observed->repeat, 1),
		     .n_names = set->sides[0]->catalog->names.count};

	if (runs[0]->outcome != SEARCH_RAN || runs[1]->outcome != SEARCH_RAN) {
		APPEND(set->failures, set->n_failures,
		       ((FailedPair){pair.id,
				     pair.purpose == SEARCH_CONFIRM,
				     {runs[0]->outcome, runs[1]->outcome}}));
		return;
	}

	double *costs = NEW(double, 2 * pair.n_names), unit = sample_weight(runs) * pair.repeat;

	set->values_only = observed->values_only;
	pair.has_work = runs[0]->work > 0 && runs[1]->work > 0;
	pair.work_change = pair.has_work ? log(runs[1]->work / runs[0]->work) : 0;
	take_values(&pair, runs, &set->sides[0]->catalog->scalars);
	for (int side = 0; side < 2; side++) {
		/* Both sides are brought to the work between theirs, so that they still count
		 * samples. */
		double scale = pair.has_work ? sqrt(runs[!side]->work / runs[side]->work) : 1;

		for (size_t i = 0; i < runs[side]->n_counts; i++) {
			const ObservedCount *count = &runs[side]->counts[i];

			costs[side * pair.n_names +
			      payload_function(set->sides[side], count->name)] +=
				scale * weight_of(count) / unit;
		}
	}
	pair_set_add_costs(set, pair, (const double *[]){costs, costs + pair.n_names}, noise);
	free(costs);
}

void pair_set_add_sizes(PairSet *set)
{
	size_t count = set->sides[0]->catalog->names.count;
	Pair pair = {.purpose = SEARCH_SIZE, .repeat = 1, .n_names = count};
	double *sizes = NEW(double, 2 * count);

	for (int side = 0; side < 2; side++) {
		const Payload *payload = set->sides[side];

		for (size_t i = 0; i < payload->n_symbols; i++)
			sizes[side * count + payload->symbols[i].name] += payload->symbols[i].size;
		pair.totals[side] = payload->code_size;
	}
	set->exact = true;
	pair_set_add_costs(set, pair, (const double *[]){sizes, sizes + count}, (Variances){0});
	free(sizes);
}
