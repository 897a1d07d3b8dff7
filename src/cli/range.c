#include "cli/range.h"

#include "cli/revisions.h"

void range_options_clear(RangeOptions *range)
{
	g_strfreev(range->good);
	g_strfreev(range->bad);
	g_strfreev(range->benchmarks);
}

int64_t range_request(Store *store, const char *state, const RangeOptions *range,
		      HuntRequest request, GError **error)
{
	if (!range->good)
		return error_set(error,
				 "--good is missing: name the commit at which the range begins");

	g_autofree const char **good =
		cli_match_revisions(request.job, range->good, "--good", error);
	g_autofree const char **bad =
		good ? cli_match_revisions(request.job, range->bad, "--bad", error) : NULL;
	if (!bad)
		return 0;
	request.kind = "range";
	request.good = good;
	request.bad = bad;
	request.benchmarks = (const char *const *)range->benchmarks;
	request.fresh = range->fresh;
	return hunt_request(store, state, &request, error);
}

int64_t *range_request_all(Store *store, const char *state, const RangeOptions *range,
			   const GPtrArray *jobs, HuntRequest request, GError **error)
{
	g_autofree int64_t *hunts = g_new0(int64_t, jobs->len + 1);

	for (unsigned i = 0; i < jobs->len; i++) {
		request.job = jobs->pdata[i];
		request.is_fetched = i > 0;
		hunts[i] = range_request(store, state, range, request, error);
		if (!hunts[i])
			return NULL;
	}
	return g_steal_pointer(&hunts);
}
