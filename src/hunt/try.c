#include "hunt/try.h"

#include "repo/series.h"

static GArray *apply(Mirror *mirror, const char *base, const TryChange *change, GError **error)
{
	if (change->patch)
		return series_of_patch(mirror, base, change->patch, change->name, error);

	g_autofree char *branch = mirror_resolve_unlanded(mirror, change->revision, error);
	return branch ? series_of_branch(mirror, base, branch, error) : NULL;
}

static void keep_out_of_history(Line line)
{
	for (size_t i = 0; i < line.count; i++)
		line.points[i].variant = VARIANT_TRY;
}

bool try_prepare(Repos *repos, const char *const *onto, const TryChange *changes, size_t count,
		 Line *line, GError **error)
{
	const json_t *base = repos_resolve(repos, onto, error);

	if (!base || !line_of_ends(repos, base, base, line, error))
		return false;
	for (const TryChange *change = changes; change < changes + count; change++) {
		const char *component = change->component;
		const char *top = json_get_text(line->points[line->count - 1].commits, component);
		g_autoptr(GArray) steps = apply(repos_mirror(repos, component), top, change, error);

		if (!steps)
			return error_prefix(error, "%s",
					    change->patch ? change->name : change->revision);
		if (!line_add_series(repos, line, component, steps, error))
			return false;
	}
	keep_out_of_history(*line);
	return true;
}

int64_t try_create(Store *store, HuntRow row, const Job *job, Line line)
{
	/* A worker's result does not carry variants. */
	keep_out_of_history(line);
	store_line_points(store, row.job, line);
	return hunt_create(store, &(NewHunt){row, job, line});
}
