#include "compare/moved_cost.h"

#include <math.h>

#include "compare/control.h"
#include "stats/run_table.h"

/* All constants here are tuned in tests/sim. */

/* A function with under this part of its cost on the other side has come or gone. */
static const double REMNANT = 0.1;
/* Functions smaller than this part of a gain cannot account for it. */
static const double TRIFLE = 0.03;

/* How much the code says for cost having moved from one function to another. */
typedef enum { TIE_NONE, TIE_WEAK, TIE_STRONG } Tie;

/* A pair set, read from side `from` to side `to`. */
typedef struct {
	const PairSet *set;
	int from, to;
	const Payload *old, *new;
	double speed;          /* the factor by which the board made side `to` look costlier */
	double speed_variance; /* of its log, in one pair */
} Way;

/* The board's speed is judged without the function in question, which may be all there is. */
static Way way_to(const PairSet *set, int to, Name name)
{
	Group alone = group_of(name);
	Control control = control_for(set, &alone);
	Variances noise = set->n_pairs ? set->pairs[0].noise : (Variances){0};
	double taken = control_taken(&control);

	return (Way){set,
		     !to,
		     to,
		     set->sides[!to],
		     set->sides[to],
		     exp((to ? control.shift : -control.shift) * taken),
		     taken * taken * loadings_variance(control.loadings, noise) +
			     pow(1 - taken, 2) * noise.common};
}

static double before(const Way *way, Name name)
{
	return pair_set_mean(way->set, way->from, name);
}

static double after(const Way *way, Name name)
{
	return pair_set_mean(way->set, way->to, name) / way->speed;
}

static double gain(const Way *way, Name name)
{
	return after(way, name) - before(way, name);
}

double group_gain(const PairSet *set, Name name, int to)
{
	Way way = way_to(set, to, name);

	return gain(&way, name);
}

static double gain_error(const Way *way, Name name)
{
	const PairSet *set = way->set;
	double a = before(way, name), b = after(way, name);

	if (set->exact || !set->n_pairs)
		return 0;
	return sqrt(((1 - set->pairs[0].noise.steadiness) * (a + b) +
		     a * b * (set->pairs[0].noise.own + way->speed_variance)) /
		    set->repeats);
}

/* A few stray samples on one side do not make a function one that came or went. */
static bool is_solid(const Way *way, double cost)
{
	return way->set->exact || cost * way->set->repeats >= FEWEST_SAMPLES;
}

static bool came(const Way *way, Name name)
{
	return before(way, name) < REMNANT * after(way, name) && is_solid(way, after(way, name));
}

static bool went(const Way *way, Name name)
{
	return after(way, name) < REMNANT * before(way, name) && is_solid(way, before(way, name));
}

static bool may_have_changed(const Way *way, Name name)
{
	SearchCode code = payload_code(way->old, way->new, name);

	return code == SEARCH_CODE_CHANGED || code == SEARCH_CODE_UNKNOWN;
}

/* Whether a function lies outside the payload, as those of the system's libraries do. That shows
 * only where the payload's symbols name some of what was sampled. */
static bool is_outside(const Way *way, Name name)
{
	if (payload_symbol(way->old, name) || payload_symbol(way->new, name))
		return false;
	for (size_t i = 0; i < way->old->n_symbols; i++)
		if (before(way, way->old->symbols[i].name) > TRIFLE * way->set->totals[way->from])
			return true;
	return false;
}

/* Whether the known callers of a function that came or went account for its cost. */
static bool callers_account_for(const Way *way, const Payload *payload, Name name)
{
	double theirs = 0;
	Name previous = NO_NAME, caller;

	for (size_t i = 0; (caller = payload_caller(payload, name, i)) != NO_NAME; i++) {
		if (caller != name && caller != previous)
			theirs += gain(way, caller);
		previous = caller;
	}
	return theirs / gain(way, name) < -0.5;
}

/* Whether a caller may hold, in payload `inner`, what it called for in payload `outer`. */
static Tie inlining_tie(const Payload *outer, const Payload *inner, Name caller, Name callee)
{
	const Symbol *without = payload_symbol(outer, caller),
		     *with = payload_symbol(inner, caller);
	const Symbol *body = payload_symbol(outer, callee);

	if (!payload_calls(inner, caller, callee))
		return TIE_STRONG;
	return without && with && body && with->size > without->size + body->size / 2 ? TIE_STRONG
										      : TIE_WEAK;
}

/* Whether code that called `lost` in payload `with` has changed, and calls `kept` in the other. */
static bool calls_instead(const Payload *with, const Payload *without, Name lost, Name kept)
{
	Name caller;

	for (size_t i = 0; (caller = payload_caller(with, lost, i)) != NO_NAME; i++)
		if (payload_calls(without, caller, kept) && !payload_calls(without, caller, lost) &&
		    payload_code(with, without, caller) != SEARCH_CODE_IDENTICAL &&
		    payload_code(with, without, caller) != SEARCH_CODE_MOVED)
			return true;
	return false;
}

/* Two functions were folded into one, or the other way round. Neither's code need have changed. */
static bool were_folded(const Way *way, Name giver, Name taker)
{
	return payload_folds(way->old, giver, taker) || payload_folds(way->new, giver, taker) ||
	       (went(way, giver) && calls_instead(way->old, way->new, giver, taker) &&
		!callers_account_for(way, way->old, giver)) ||
	       (came(way, taker) && calls_instead(way->new, way->old, taker, giver) &&
		!callers_account_for(way, way->new, taker));
}

static Tie tie(const Way *way, Name giver, Name taker)
{
	bool taker_changed = may_have_changed(way, taker);
	bool giver_changed = may_have_changed(way, giver);

	if (were_folded(way, giver, taker))
		return TIE_STRONG;
	/* Siblings whose code does not tell them apart may have changed places. */
	if (taker_changed && giver_changed && catalog_are_siblings(way->old->catalog, giver, taker))
		return TIE_WEAK;
	if (taker_changed && payload_calls(way->old, taker, giver))
		return went(way, giver) ? TIE_STRONG
					: inlining_tie(way->old, way->new, taker, giver);
	if (giver_changed && payload_calls(way->new, giver, taker))
		return came(way, taker) ? TIE_STRONG
					: inlining_tie(way->new, way->old, giver, taker);
	if (went(way, giver) && (taker_changed || came(way, taker)) &&
	    !callers_account_for(way, way->old, giver))
		return TIE_STRONG;
	if (came(way, taker) && giver_changed && !is_outside(way, giver) &&
	    !callers_account_for(way, way->new, taker))
		return TIE_STRONG;
	return TIE_NONE;
}

/* Whether a change of `amount` samples is plain enough, given the tie, to be part of `moved`. */
static bool takes_part(Tie strength, double amount, double error, double moved)
{
	if (strength == TIE_STRONG)
		return amount > 1.5 * error && amount > 0.1 * moved;
	return strength == TIE_WEAK && amount > 4 * error && amount > 0.5 * moved &&
	       amount < 1.5 * moved + 2 * error;
}

static void add_givers(const Way *way, Name taker, Group *group, Group *wide)
{
	double moved = fmax(gain(way, taker), gain(way, group->members[0]));

	for (Name giver = 0; giver < way->set->n_names; giver++) {
		if (giver == taker || before(way, giver) <= TRIFLE * moved)
			continue;

		Tie strength = tie(way, giver, taker);

		if (strength == TIE_STRONG)
			group_add(wide, giver);
		if ((strength && went(way, giver)) ||
		    takes_part(strength, -gain(way, giver), gain_error(way, giver), moved))
			group_add(group, giver);
	}
}

/* Adds where else a giver's cost went, and the callees that were inlined along with it. */
static void add_relatives(const Way *way, Name giver, Group *group, Group *wide)
{
	double lost = -gain(way, giver), moved = gain(way, group->members[0]);

	for (Name other = 0; other < way->set->n_names && lost > 0; other++) {
		double amount = gain(way, other);

		if (fabs(amount) <= TRIFLE * moved || group_has(group, other))
			continue;

		double error = gain_error(way, other);

		if (takes_part(TIE_STRONG, -amount, 2 * error, moved) &&
		    payload_calls(way->old, giver, other) && payload_symbol(way->old, other))
			group_add(group, other);
		if (lost < moved / 2 || !takes_part(TIE_STRONG, amount, error, lost) ||
		    tie(way, giver, other) != TIE_STRONG)
			continue;

		/* A taker counted without all of its givers would look like a slowdown. */
		Group grown = *group;

		group_add(&grown, other);
		add_givers(way, other, &grown, wide);
		if (grown.count < GROUP_MAX)
			*group = grown;
	}
}

Group group_find(const PairSet *set, Name name, int to, Group *wide)
{
	Group group = group_of(name), possible = group;
	Way way = way_to(set, to, name);

	if (name != NO_NAME && !name_is_scalar(name) && gain(&way, name) > gain_error(&way, name)) {
		add_givers(&way, name, &group, &possible);
		for (size_t i = 1; i < group.count; i++)
			add_relatives(&way, group.members[i], &group, &possible);
	}
	if (wide) {
		*wide = group;
		for (size_t i = 0; i < possible.count; i++)
			group_add(wide, possible.members[i]);
	}
	return group;
}

bool group_is_a_guess(const PairSet *set, const Group *group)
{
	Way way = way_to(set, 1, group->members[0]);
	Name taker = group->members[0];

	for (size_t i = 1; i < group->count && !came(&way, taker); i++)
		if (tie(&way, group->members[i], taker) == TIE_STRONG &&
		    (payload_calls(way.old, taker, group->members[i]) ||
		     were_folded(&way, group->members[i], taker)))
			return false;
	return !came(&way, taker);
}
