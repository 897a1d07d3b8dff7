#include "reproduce/rerun.h"

#include "actions/request.h"

void rerun_clear(Rerun *rerun)
{
	g_clear_pointer(&rerun->reports, g_ptr_array_unref);
}

static bool have_same_points(const ManifestClaim *one, const ManifestClaim *other)
{
	return g_strv_equal(one->good, other->good) && g_strv_equal(one->bad, other->bad);
}

static const char *status_if_real(const ManifestClaim *claim)
{
	if (g_strcmp0(claim->status, "confirmed") == 0)
		return NULL;
	return g_strcmp0(claim->status, "gradual") == 0 ? "gradual" : "narrowed";
}

/* The claims about the same two points as the one at `index`; none if an earlier one is. */
static GArray *claims_led_by(const Manifest *manifest, size_t index)
{
	GArray *claims = g_array_new(FALSE, FALSE, sizeof(HuntClaim));

	for (size_t i = 0; i < manifest->claim_count; i++) {
		HuntClaim claim = {manifest->claims[i].benchmark, manifest->claims[i].function,
				   status_if_real(&manifest->claims[i]), manifest->claims[i].metric,
				   manifest->claims[i].score};

		if (!have_same_points(&manifest->claims[i], &manifest->claims[index]))
			continue;
		if (i < index)
			break;
		g_array_append_val(claims, claim);
	}
	return claims;
}

static bool run_hunt(Rerun *rerun, Store *store, const char *state, const HuntRequest *request,
		     GError **error)
{
	const ReportQuery query = {.hunt = hunt_request(store, state, request, error),
				   .depth = REPORT_FULL};
	Reports *reports = query.hunt && hunt_await(store, state, query.hunt, error)
				   ? reports_load(store, state, &query, error)
				   : NULL;

	if (!reports)
		return false;
	g_ptr_array_add(rerun->reports, reports);

	RangeVerdict verdict = reports_verdict(reports);
	if (verdict != VERDICT_CLEAR && rerun->verdict != VERDICT_REGRESSED)
		rerun->verdict = verdict;
	return true;
}

bool rerun_measure(Rerun *rerun, const Manifest *manifest, const Job *job, const char *state,
		   const char *fix, GError **error)
{
	g_autoptr(Store) store = store_open(state, STORE_WRITE, error);

	*rerun = (Rerun){g_ptr_array_new_with_free_func((GDestroyNotify)reports_free)};
	for (size_t i = 0; store && i < manifest->claim_count; i++) {
		const ManifestClaim *claim = &manifest->claims[i];
		g_autoptr(GArray) claims = claims_led_by(manifest, i);
		g_autofree const char **fixed =
			fix ? manifest_point_with(manifest, claim->bad, fix) : NULL;
		const HuntRequest request = {.kind = "reproduce",
					     .job = job,
					     .good = claim->good,
					     .bad = fix ? fixed : claim->bad,
					     .variant = fix ? VARIANT_FIX : VARIANT_NONE,
					     .claims = (const HuntClaim *)claims->data,
					     .claim_count = claims->len};

		if (claims->len && !run_hunt(rerun, store, state, &request, error))
			return false;
	}
	return store != NULL;
}
