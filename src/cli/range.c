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
