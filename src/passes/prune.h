/* Most of a preprocessed file is declarations that the function never needs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/*
 * The top-level declarations that `identifier` leads to, going by names alone; with `and_users`,
 * also those that lead to it, without which a static function is not compiled. A guess, which the
 * caller must check. It spares a reducer the thousands of attempts that headers cost.
 */
char *prune_source(const char *source, const char *identifier, bool and_users);
