#include "store/line.h"

#include "search/search.h"
#include "store/order.h"

RECORD_DEFINE(LinePoint, FIELDS(LinePoint, commits, component, merge, place, id),
	      FIELD_LIST(LinePoint, revisions, revision_count, Revision));

void store_line_points(Store *store, int64_t job, Line line)
{
	int64_t newest = store_int(store, "SELECT max(id) FROM point");

	for (size_t i = 0; i < line.count; i++) {
		LinePoint *point = &line.points[i];

		for (size_t j = 0; j < point->revision_count; j++)
			store_revision(store, &point->revisions[j]);
		point->id =
			store_point(store, job, point->commits, point->variant, point->component);
		if (point->place && point->id > newest)
			store_order_set(store, point->id, point->place);
	}
}

void store_line_points_of(Store *store, const HuntRow *hunt, Line line)
{
	bool is_tried = store_point_is_tried(store, hunt->good);

	for (size_t i = 0; i < line.count && is_tried; i++)
		line.points[i].variant = VARIANT_TRY;
	store_line_points(store, hunt->job, line);
}

void store_line_add(Store *store, int64_t hunt, int64_t merge, Line line)
{
	for (size_t i = 0; i < line.count; i++) {
		const LinePoint *point = &line.points[i];

		store_exec(store, "INSERT OR IGNORE INTO line_point VALUES (?, ?, ?, ?, ?, ?)",
			   sql_int(hunt), sql_int(merge), sql_int((int64_t)i), sql_int(point->id),
			   sql_text(i ? point->component : NULL), sql_int(i && point->merge));
	}
	if (!store_int(store,
		       "SELECT is_history FROM hunt JOIN hunt_kind ON name = kind WHERE id = ?",
		       sql_int(hunt)))
		return;
	if (merge)
		store_order_branches(store, merge, line);
	else
		store_order_line(store, line);
}

GArray *store_line_load(Store *store, int64_t hunt, int64_t merge)
{
	GArray *line = g_array_new(FALSE, FALSE, sizeof(SearchPoint));
	g_autoptr(GHashTable) points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(Query) row = store_query(
		store,
		"SELECT point.id, is_merge, revision.sha, reverts FROM line_point"
		" CROSS JOIN point ON point.id = line_point.point"
		" LEFT JOIN json_each(commits) AS moved ON moved.key = line_point.component"
		" LEFT JOIN revision ON revision.sha = moved.value"
		" WHERE hunt = ? AND merge = ? ORDER BY position",
		sql_int(hunt), sql_int(merge));

	while (query_next(row)) {
		SearchPoint point = {query_int(row, 0), query_int(row, 1)};
		const char *commit = query_text(row, 2), *reverts = query_text(row, 3);

		if (reverts)
			point.reverts =
				(int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(points, reverts));
		if (commit)
			g_hash_table_insert(points, g_strdup(commit),
					    GSIZE_TO_POINTER((gsize)point.id));
		g_array_append_val(line, point);
	}
	return line;
}

GArray *store_line_starts(Store *store, int64_t hunt, int64_t merge)
{
	return store_ints(store,
			  "SELECT position FROM line_point"
			  " WHERE hunt = ? AND merge = ? AND component IS NULL ORDER BY position",
			  sql_int(hunt), sql_int(merge));
}

char *store_line_component(Store *store, int64_t hunt, int64_t point)
{
	return store_text(store,
			  "SELECT coalesce((SELECT component FROM line_point"
			  "  INDEXED BY line_point_by_point"
			  "  WHERE hunt = ?1 AND point = ?2 AND component NOT NULL), component)"
			  " FROM point WHERE id = ?2",
			  sql_int(hunt), sql_int(point));
}

int64_t store_line_previous(Store *store, int64_t hunt, int64_t point)
{
	return store_int(store,
			 "SELECT previous.point FROM line_point AS this"
			 " CROSS JOIN line_point AS previous USING (hunt, merge)"
			 " WHERE this.hunt = ? AND this.point = ? AND this.component NOT NULL"
			 " AND previous.position = this.position - 1",
			 sql_int(hunt), sql_int(point));
}

int64_t store_line_branch_of(Store *store, int64_t hunt, int64_t point)
{
	return store_int(store,
			 "SELECT max(merge) FROM line_point INDEXED BY line_point_by_point"
			 " WHERE hunt = ? AND point = ? AND component NOT NULL",
			 sql_int(hunt), sql_int(point));
}

#define POSITION_OF(point)                                                                         \
	"(SELECT position FROM line_point WHERE hunt = ?1 AND merge = 0 AND point = " point ")"

int64_t store_line_next(Store *store, int64_t hunt, int64_t point)
{
	return store_int(store,
			 "SELECT point FROM line_point"
			 " WHERE hunt = ?1 AND merge = 0 AND position = 1 + " POSITION_OF("?2"),
			 sql_int(hunt), sql_int(point));
}

Line store_line_between(Store *store, Arena *arena, int64_t hunt, int64_t one, int64_t other)
{
	Line line;

	/* clang-format off */
	line.points = store_records(store, arena, RECORD(LinePoint), &line.count,
		"WITH ends (one, other) AS (SELECT " POSITION_OF("?2") ", " POSITION_OF("?3") ")"
		" SELECT id, commits, line_point.component, is_merge AS merge FROM ends"
		" CROSS JOIN line_point CROSS JOIN point ON id = point"
		" WHERE hunt = ?1 AND line_point.merge = 0"
		" AND position BETWEEN min(one, other) AND max(one, other) ORDER BY position",
		sql_int(hunt), sql_int(one), sql_int(other));
	/* clang-format on */
	return line;
}

void store_line_replace(Store *store, int64_t hunt, Line line)
{
	for (size_t i = 1; i < line.count; i++)
		store_exec(store,
			   "UPDATE line_point SET (point, component, is_merge) = (?4, ?5, ?6)"
			   " WHERE hunt = ?1 AND merge = 0 AND position = ?3 + " POSITION_OF("?2"),
			   sql_int(hunt), sql_int(line.points->id), sql_int((int64_t)i),
			   sql_int(line.points[i].id), sql_text(line.points[i].component),
			   sql_int(line.points[i].merge));
}

char *store_line_label(Store *store, int64_t hunt, int64_t point)
{
	g_autoptr(json_t) commits = store_point_commits(store, point);
	g_autofree char *component = store_line_component(store, hunt, point);
	const char *commit = component ? json_get_text(commits, component) : NULL;

	if (json_object_size(commits) > 1)
		return g_strdup_printf("%s %.12s", component, commit);
	return g_strndup(commit ? commit : "", 12);
}
