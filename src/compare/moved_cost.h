/* Moved cost: the functions that must be counted with one that grew. */
#pragma once

#include "compare/group.h"

/* How many samples a run a function gained on the way to side `to`, the board's speed aside. */
double group_gain(const PairSet *set, Name name, int to);

/* A function, first, with those that passed it cost on the way to side `to`, and the others that
 * they passed cost to. `wide`, unless NULL, also gets those that the code says could have. */
Group group_find(const PairSet *set, Name name, int to, Group *wide);

/* Whether a function that was there all along is tied to its group by amounts alone. */
bool group_is_a_guess(const PairSet *set, const Group *group);
