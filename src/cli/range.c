#include "cli/range.h"

#include "cli/revisions.h"

void range_clear(Range *range)
{
	g_strfreev(range->good);
	g_strfreev(range->bad);
	g_strfreev(range->benchmarks);
}

bool range_of_history(const Range *range, HuntRequest *request, Arena *arena, GError **error)
{
	const Job *job = request->job;

	if (!range->good)
		return error_set(error,
				 "--good is missing: name the commit at which the range begins");
	request->kind = "range";
	request->good = cli_match_revisions(job, range->good, "--good", arena, error);
	if (request->good)
		request->bad = cli_match_revisions(job, range->bad, "--bad", arena, error);
	return request->bad != NULL;
}

int64_t *range_request(Store *store, const char *state, const Range *range, const GPtrArray *jobs,
		       HuntRequest model, GError **error)
{
	g_autofree int64_t *hunts = g_new0(int64_t, jobs->len + 1);
	g_autoptr(Arena) arena = arena_new();

	model.benchmarks = (const char *const *)range->benchmarks;
	model.fresh = range->fresh;
	for (unsigned i = 0; i < jobs->len; i++) {
		HuntRequest request = model;

		request.job = jobs->pdata[i];
		request.is_fetched = i > 0;
		if (range->set_ends(range, &request, arena, error))
			hunts[i] = hunt_request(store, state, &request, error);
		if (!hunts[i])
			return NULL;
	}
	return g_steal_pointer(&hunts);
}
