#include "store/order.h"

#include "repo/place.h"

static int64_t place_of(Store *store, int64_t point)
{
	return store_int(store, "SELECT place FROM point_order WHERE point = ?", sql_int(point));
}

void store_order_set(Store *store, int64_t point, int64_t place)
{
	store_exec(store, "UPDATE point_order SET place = ?2 WHERE point = ?1 AND place != ?2",
		   sql_int(point), sql_int(place));
}

static json_t *ids_of(Line line, bool with_forks)
{
	json_t *ids = json_array();

	for (size_t i = 0; i < line.count; i++)
		if (with_forks || line.points[i].component)
			json_array_append_new(ids, json_integer(line.points[i].id));
	return ids;
}

/* For statements whose ?1 is a point, and ?2 the ids of a line. */
#define OFF_THE_LINE                                                                               \
	" job = (SELECT job FROM point WHERE id = ?1)"                                             \
	" AND point NOT IN (SELECT value FROM json_each(?2))"

/* A line may end at an older hunt's start. What followed that must not be overtaken. */
static void make_room(Store *store, Line line, int64_t old_end, int64_t new_end)
{
	g_autoptr(json_t) ids = ids_of(line, true);
	SqlValue last = sql_int(line.points[line.count - 1].id);

	if (store_int(store, "SELECT 1 FROM hunt WHERE good = ?1 AND bad != ?1", last))
		store_exec(store,
			   "UPDATE point_order SET place = place + ?4 WHERE" OFF_THE_LINE
			   " AND place > ?3",
			   last, sql_json(ids), sql_int(old_end), sql_int(new_end - old_end));
}

void store_order_line(Store *store, Line line)
{
	int64_t previous = G_MININT64;

	for (size_t i = 0; i < line.count; i++) {
		int64_t own = place_of(store, line.points[i].id);

		previous = own > previous ? own : previous + PLACE_STEP;
		if (previous != own && i == line.count - 1)
			make_room(store, line, own, previous);
		store_order_set(store, line.points[i].id, previous);
	}
}

void store_order_branches(Store *store, int64_t merge, Line line)
{
	g_autoptr(json_t) ids = ids_of(line, false);
	int64_t end = place_of(store, merge), fork = 0;
	int64_t start = store_int(store,
				  "SELECT place FROM point_order WHERE" OFF_THE_LINE
				  " AND place < ?3 ORDER BY place DESC LIMIT 1",
				  sql_int(merge), sql_json(ids), sql_int(end));
	int64_t step = MAX(MIN(end - start, PLACE_STEP) / (int64_t)(line.count + 1), 1);

	for (size_t i = 0; i < line.count; i++) {
		const LinePoint *point = &line.points[i];

		if (!point->component)
			fork = point->id;
		else
			store_exec(store,
				   "UPDATE point_order SET (place, fork) = (?, ?) WHERE point = ?",
				   sql_int(end - (int64_t)(line.count - i) * step), sql_id(fork),
				   sql_int(point->id));
	}
}

void store_order_instead(Store *store, int64_t point, int64_t other)
{
	store_order_set(store, point, place_of(store, other));
}
