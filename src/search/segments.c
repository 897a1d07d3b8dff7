#include "search/segments.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"

/* All constants here are tuned in tests/sim. */

/* How often a function's slowdown comes with a change of its code. */
static const double BY_CODE = 0.8;
/* Of the rest, layout is a likelier cause than data. */
static const double UNMOVED_PART = 0.4;
/* The rates of change per commit that are weighed: 2, 1/2, 1/8 and so on. */
enum { RATES = 7 };

typedef struct {
	double commits;
	bool happened;
	double surprise; /* the expected inverse of the chance that it would happen here anyway */
} Stretch;

Segments segments_new(const Line *line, size_t from, size_t to, size_t benchmark, bool with_failing)
{
	Segments segments = {NEW(Segment, line->n_built)};

	for (size_t i = 0; i < line->n_built; i++) {
		Payload *payload = line->built[i].build->products[benchmark].payload;
		size_t at = line->built[i].at;

		if (at < from || at > to || !payload ||
		    (!with_failing && payload_is_unusable(payload)))
			continue;
		if (segments.count && segments.all[segments.count - 1].payload == payload)
			segments.all[segments.count - 1].last = at;
		else
			segments.all[segments.count++] = (Segment){payload, at, at};
	}
	return segments;
}

size_t segments_find(const Segments *segments, size_t start, const Payload *payload)
{
	for (size_t r = start; r < segments->count; r++)
		if (segments->all[r].payload == payload)
			return r;
	return NOWHERE;
}

/* A change tells the more, the rarer such changes are. Their rate is learned from the stretches
 * in which one happened, and from the number of `calm` commits that had none. */
static void weigh_surprise(Stretch *stretches, size_t count, double calm)
{
	double *chances = NEW(double, count), total = 0;

	for (int step = 0; step < RATES; step++) {
		double rate = ldexp(2, -2 * step), likelihood = exp(-fmin(rate * calm, 300));

		for (size_t i = 0; i < count; i++) {
			chances[i] =
				stretches[i].happened ? -expm1(-rate * stretches[i].commits) : 1;
			likelihood *= chances[i];
		}
		total += likelihood;
		for (size_t i = 0; i < count; i++)
			stretches[i].surprise += likelihood / chances[i];
	}
	for (size_t i = 0; i < count; i++)
		stretches[i].surprise = total > 0 ? stretches[i].surprise / total : 1;
	free(chances);
}

static SearchCode group_code(const Group *group, const Payload *before, const Payload *after)
{
	SearchCode code = SEARCH_CODE_UNKNOWN;

	for (size_t i = 0; i < group->count; i++) {
		SearchCode member = payload_code(before, after, group->members[i]);

		if (member && (!code || member < code))
			code = member;
	}
	return code;
}

static double hint_weight(const Line *line, size_t low, size_t high)
{
	double weight = 0;

	for (size_t i = 0; i < line->n_hints; i++)
		if (line->hints[i] > low && line->hints[i] <= high)
			weight += (double)line->length / line->n_hints;
	return weight;
}

void segments_priors(const Segments *segments, const Line *line, const Group *group, double *priors)
{
	size_t gaps = segments->count - 1;
	Stretch *code = NEW(Stretch, 2 * gaps), *rest = code + gaps;
	double equal = 0, unchanged = 0, total = 0;

	for (size_t r = 0; r < segments->count; r++)
		equal += segments->all[r].last - segments->all[r].first;
	for (size_t g = 0; g < gaps; g++) {
		SearchCode seen =
			group_code(group, segments->all[g].payload, segments->all[g + 1].payload);
		double commits = gap_high(segments, g) - gap_low(segments, g);

		code[g] = (Stretch){commits, seen == SEARCH_CODE_CHANGED};
		rest[g] = (Stretch){commits, seen != SEARCH_CODE_CHANGED};
		unchanged += rest[g].happened ? commits : 0;
		priors[g] =
			(1 - BY_CODE) * (seen == SEARCH_CODE_CHANGED || seen == SEARCH_CODE_MOVED
						 ? 1
						 : UNMOVED_PART);
	}
	weigh_surprise(code, gaps, equal + unchanged);
	weigh_surprise(rest, gaps, equal);
	for (size_t g = 0; g < gaps; g++) {
		priors[g] *= rest[g].surprise;
		priors[g] += code[g].happened ? BY_CODE * code[g].surprise : 0;
		priors[g] *= code[g].commits +
			     hint_weight(line, gap_low(segments, g), gap_high(segments, g));
		total += priors[g];
	}
	for (size_t g = 0; g < gaps; g++)
		priors[g] /= total;
	free(code);
}
