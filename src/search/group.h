/* Moved cost: the functions that must be counted with one that grew. */
#pragma once

#include "search/duel.h"

enum { GROUP_MAX = 32 };

/* Without members, the benchmark as a whole. */
typedef struct {
	size_t count;
	Name members[GROUP_MAX];
} Group;

Group group_of(Name name);
bool group_has(const Group *group, Name name);
void group_add(Group *group, Name name);
double group_cost(const Group *group, const Row *row, int side);
double group_mean(const Group *group, const Duel *duel, int side);

/* How many samples a run a function gained on the way to side `to`, the board's speed aside. */
double group_gain(const Duel *duel, Name name, int to);

/* A function, first, with those that passed it cost on the way to side `to`, and the others that
 * they passed cost to. `wide`, unless NULL, also gets those that the code says could have. */
Group group_find(const Duel *duel, Name name, int to, Group *wide);
