/* Which boards can be used: one that fails is retried, then set aside and probed. */
#pragma once

#include "hunt/hunt.h"

/* What an attempt on a board occupies. */
char *board_resource(const char *name);
const BoardSpec *boards_find(const Job *job, const char *name);

/* The healthiest of those that are free, or NULL. */
const BoardSpec *boards_choose(Engine *engine, const Job *job);
unsigned boards_count_free(Engine *engine, const Job *job);

/* False if all are set aside. */
bool boards_has_one_in_service(Store *store, const Job *job);

/* Work on a board gave an error. */
void board_fail(Engine *engine, const char *name, const GError *why);

/* Probes those that are set aside and due. `hunt` is the one that needs them, or 0. */
void boards_probe(Engine *engine, const Job *job, int64_t config, int64_t hunt);

/* The same for a hunt, which is blocked if a command has waited long enough. False then. */
bool boards_attend(Engine *engine, const Hunt *hunt);

/* Gives each failing board another try now; with `anew`, as if its fault had just begun. */
void boards_revive(Store *store, const Job *job, bool anew);
