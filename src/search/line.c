#include "search/line.h"

#include <stdlib.h>

#include "stats/memory.h"

/* All constants here are chosen, and were not tuned. */

/* After this many broken points in one gap, those that lie between two are taken as broken. */
enum { PATIENCE = 24 };
/* Commits break in stretches: the chance that one builds, by how many of its tried neighbours
 * did not. */
static const double CHANCE_TO_BUILD[] = {1, 0.7, 0.2};

static size_t find_point(const Line *line, int64_t id)
{
	for (size_t at = 0; at < line->length; at++)
		if (line->points[at].id == id)
			return at;
	return NOWHERE;
}

Line *line_new(const SearchPoint *points, size_t length, const int64_t *hints, size_t n_hints)
{
	Line *line = NEW(Line, 1);

	line->points = COPY(points, length);
	line->length = length;
	for (size_t i = 0; i < n_hints; i++) {
		size_t at = find_point(line, hints[i]);

		if (at != NOWHERE && at > 0)
			APPEND(line->hints, line->n_hints, at);
	}
	return line;
}

void line_free(Line *line)
{
	free(line->points);
	free(line->built);
	free(line->hints);
	free(line);
}

void line_add_build(Line *line, const Build *build)
{
	size_t at = find_point(line, build->point), place = 0;

	if (at == NOWHERE)
		return;
	while (place < line->n_built && line->built[place].at < at)
		place++;
	INSERT(line->built, line->n_built, place, ((BuiltPoint){at, build}));
}

Product line_product(const Line *line, size_t at, size_t benchmark)
{
	for (size_t i = 0; i < line->n_built; i++)
		if (line->built[i].at == at)
			return line->built[i].build->products[benchmark];
	return (Product){0};
}

size_t line_find_revert(const Line *line, size_t at)
{
	for (size_t later = at + 1; later < line->length; later++)
		if (line->points[later].reverts &&
		    line->points[later].reverts == line->points[at].id)
			return later;
	return NOWHERE;
}

static size_t hinted_point(const Line *line, size_t low, size_t high, size_t benchmark)
{
	for (size_t i = 0; i < line->n_hints; i++) {
		size_t hint = line->hints[i];

		if (hint <= low || hint > high)
			continue;
		for (size_t at = hint - 1; at <= hint; at++)
			if (!line_product(line, at, benchmark).known)
				return at;
	}
	return NOWHERE;
}

/* The middle, or a point near it whose components were built for another benchmark. */
static size_t middle_point(const Line *line, size_t low, size_t high)
{
	size_t middle = (low + high) / 2, best = middle, reach = (high - low) / 3;

	for (size_t i = 0; i < line->n_built; i++) {
		size_t at = line->built[i].at, distance = at > middle ? at - middle : middle - at;

		if (at > low && at < high && distance <= reach) {
			best = at;
			reach = distance;
		}
	}
	return best;
}

size_t line_split(const Line *line, size_t low, size_t high, size_t benchmark)
{
	size_t best = hinted_point(line, low, high, benchmark), tried = 0, previous = low;
	double most = 0;

	if (best != NOWHERE)
		return best;
	for (size_t i = 0; i < line->n_built; i++)
		tried += line->built[i].at > low && line->built[i].at < high &&
			 line->built[i].build->products[benchmark].known;
	for (size_t i = 0; i < line->n_built; i++) {
		size_t at = line->built[i].at;

		if (at <= low || at > high || !line->built[i].build->products[benchmark].known)
			continue;

		int broken_ends = (previous != low) + (at != high);
		double worth = (at - previous - 1) * CHANCE_TO_BUILD[broken_ends];

		if (worth > most && (broken_ends < 2 || tried < PATIENCE)) {
			most = worth;
			best = middle_point(line, previous, at);
		}
		previous = at;
	}
	return best;
}
