#include "search/duel.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"
#include "stats/runs.h"

/* What a profile that has weights alone is taken to hold. The runs' scatter corrects the guess. */
static const double NOTIONAL_SAMPLES = 10000;
static const double CHANGED_CODE_TRUST = 0.4;

Duel *duel_new(Payload *before, Payload *after)
{
	Duel *duel = NEW(Duel, 1);

	duel->sides[0] = before;
	duel->sides[1] = after;
	return duel;
}

void duel_free(Duel *duel)
{
	for (size_t r = 0; r < duel->n_rows; r++)
		free(duel->rows[r].costs[0]);
	free(duel->rows);
	free(duel->mishaps);
	free(duel->means[0]);
	free(duel);
}

double row_log_ratio(const Row *row, Name name)
{
	double half = HALF_SAMPLE / row->repeat;

	return log((row_cost(row, 1, name) + half) / (row_cost(row, 0, name) + half));
}

double duel_counting(const Duel *duel, Name name)
{
	return 1 / duel_mean(duel, 0, name) + 1 / duel_mean(duel, 1, name);
}

bool duel_is_hot(const Duel *duel, Name name, double hot_share)
{
	for (int side = 0; side < 2; side++) {
		double mean = duel_mean(duel, side, name);

		if (mean > 0 && mean >= hot_share * duel->totals[side])
			return true;
	}
	return false;
}

static Row *add_row(Duel *duel, Row row, size_t n_names)
{
	row.n_names = n_names;
	row.costs[0] = NEW(float, 2 * n_names);
	row.costs[1] = row.costs[0] + n_names;
	APPEND(duel->rows, duel->n_rows, row);
	return &duel->rows[duel->n_rows - 1];
}

/* Takes the newest row into the means, and leaves the reference empty. */
static void update_means(Duel *duel)
{
	const Row *row = &duel->rows[duel->n_rows - 1];
	size_t n = row->n_names;
	double *block = NEW(double, 3 * n + duel->n_rows);
	double share = row->repeat / (duel->repeats += row->repeat);

	for (int side = 0; side < 2; side++) {
		for (Name name = 0; name < n; name++)
			block[side * n + name] = (1 - share) * duel_mean(duel, side, name) +
						 share * row->costs[side][name];
		duel->totals[side] += share * (row->totals[side] - duel->totals[side]);
	}
	free(duel->means[0]);
	duel->n_names = n;
	duel->means[0] = block;
	duel->means[1] = block + n;
	duel->reference = (Reference){block + 2 * n, block + 3 * n};
}

static bool shows_noise(const Duel *duel, Name name)
{
	for (int side = 0; side < 2; side++) {
		double mean = duel->means[side][name];

		if (mean * duel->repeats < FEWEST_SAMPLES * duel->n_rows ||
		    mean < REFERENCE_SHARE * duel->totals[side])
			return false;
	}
	return true;
}

static void choose_reference(Duel *duel, const Panel *panel, const Name *columns, double own)
{
	double *trust = NEW(double, 2 * panel->columns), *weights = trust + panel->columns;
	Reference *reference = &duel->reference;

	for (size_t c = 0; c < panel->columns; c++) {
		SearchCode code = payload_code(duel->sides[0], duel->sides[1], columns[c]);

		trust[c] = code == SEARCH_CODE_CHANGED ? CHANGED_CODE_TRUST : 1;
	}
	panel_reference(panel, own, trust, weights);
	for (size_t c = 0; c < panel->columns; c++) {
		reference->weights[columns[c]] = weights[c];
		reference->weight += weights[c];
		reference->square_weight += weights[c] * weights[c];
		reference->counting += weights[c] * weights[c] * panel->counting[c];
		for (size_t r = 0; r < panel->rows; r++)
			reference->sums[r] += weights[c] * panel->values[r * panel->columns + c];
	}
	free(trust);
}

static void analyse(Duel *duel, double own)
{
	Name *columns = NEW(Name, duel->n_names);
	size_t n = 0, rows = duel->n_rows;

	for (Name name = 0; name < duel->n_names; name++)
		if (shows_noise(duel, name))
			columns[n++] = name;

	double *values = NEW(double, (rows + 1) * n + rows);
	double *counting = values + rows * n, *repeats = counting + n;
	Tally *tallies = NEW(Tally, rows);
	Panel panel = {rows, n, values, counting, repeats};

	for (size_t c = 0; c < n; c++)
		counting[c] = duel_counting(duel, columns[c]);
	for (size_t r = 0; r < rows; r++) {
		repeats[r] = duel->rows[r].repeat;
		for (size_t c = 0; c < n; c++)
			values[r * n + c] = row_log_ratio(&duel->rows[r], columns[c]);
	}
	panel_tally(&panel, own, tallies);
	for (size_t r = 0; r < rows; r++)
		duel->rows[r].tally = tallies[r];
	choose_reference(duel, &panel, columns, own);
	free(tallies);
	free(values);
	free(columns);
}

static double weight_of(const SearchCount *count)
{
	double weight = count->weight > 0 ? count->weight : count->samples;

	return weight > 0 && isfinite(weight) ? weight : 0;
}

/* The weight of an average sample of the pair. */
static double sample_weight(const SearchRun *const runs[2])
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

void duel_add_pair(Duel *duel, const SearchPair *pair, size_t board, double own, Names *names)
{
	const SearchRun *const runs[2] = {&pair->a, &pair->b};
	bool confirms = pair->purpose == SEARCH_CONFIRM && !pair->earlier;
	Mishap mishap = {
		pair->id, confirms, {pair->a.outcome != SEARCH_RAN, pair->b.outcome != SEARCH_RAN}};

	if (mishap.failed[0] || mishap.failed[1]) {
		APPEND(duel->mishaps, duel->n_mishaps, mishap);
		return;
	}

	Name *named = NEW(Name, pair->a.n_counts + pair->b.n_counts), *next = named;

	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < runs[side]->n_counts; i++)
			*next++ = names_add(names, runs[side]->counts[i].name);

	Row *row = add_row(duel,
			   (Row){pair->id, board, pair->earlier, confirms, fmax(pair->repeat, 1)},
			   names->count);
	double unit = sample_weight(runs) * row->repeat;

	next = named;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < runs[side]->n_counts; i++) {
			double cost = weight_of(&runs[side]->counts[i]) / unit;

			row->costs[side][*next++] += cost;
			row->totals[side] += cost;
		}
	}
	free(named);
	update_means(duel);
	analyse(duel, own);
}

void duel_add_sizes(Duel *duel, const Names *names)
{
	Row *row = add_row(duel, (Row){.confirms = true, .repeat = 1}, names->count);

	duel->exact = true;
	for (int side = 0; side < 2; side++) {
		const Payload *payload = duel->sides[side];

		for (size_t i = 0; i < payload->n_symbols; i++) {
			row->costs[side][payload->symbols[i].name] += payload->symbols[i].size;
			row->totals[side] += payload->symbols[i].size;
		}
		if (payload->code_size)
			row->totals[side] = payload->code_size;
	}
	update_means(duel);
}
