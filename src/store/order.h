/* History's order, which follows ancestry. The table point_order in sql/ explains it. */
#pragma once

#include "store/line.h"

/* For a new point, of which git knows more than its date says. */
void store_order_set(Store *store, int64_t point, int64_t place);

/* Puts each point after the one before it. */
void store_order_line(Store *store, Line line);

/* Puts the branches that `merge` brought in just before it. */
void store_order_branches(Store *store, int64_t merge, Line line);

/* Lets a point stand where another does. */
void store_order_instead(Store *store, int64_t point, int64_t other);
