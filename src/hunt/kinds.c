#include "hunt/kinds.h"

#include "hunt/baseline.h"
#include "store/names.h"

/* Nobody chose the daemon's ends, and one benchmark that fails there must not stop the rest. */
static bool always(G_GNUC_UNUSED Store *store, G_GNUC_UNUSED const Hunt *hunt,
		   G_GNUC_UNUSED const SearchProgress *progress)
{
	return true;
}

/* A reproduction sees two points alone, and must not blame the end of a longer stretch. */
static void keep_claimed_status(const Hunt *hunt, SearchResults *results)
{
	const char *claimed = hunt->settings.claim_count ? hunt->settings.claims->status : NULL;
	int status = word_index(status_names, claimed);

	for (size_t i = 0; status >= 0 && i < results->n_findings; i++)
		if (results->findings[i].status == SEARCH_CONFIRMED)
			results->findings[i].status = status;
}

static const HuntKind kinds[] = {
	{
		.name = "range",
		.list = line_of_range,
		.audit = AUDIT_ENDS,
	},
	{
		.name = "watch",
		.survives = baseline_survives,
		.audit = AUDIT_NOW_AND_THEN,
		.finish_benchmark = baseline_note_recoveries,
		.advance = baseline_advance,
	},
	{
		.name = "anchor",
		.survives = always,
		.audit = AUDIT_CULPRITS,
		.advance = anchor_advance,
	},
	{
		.name = "backfill",
		.survives = always,
		.audit = AUDIT_ENDS,
	},
	{
		.name = "recheck",
		.survives = always,
		.audit = AUDIT_ENDS,
	},
	{
		.name = "reproduce",
		.list = line_of_ends,
		.is_fresh = true,
		.is_pinned = true,
		.revise = keep_claimed_status,
	},
};

const HuntKind *hunt_kind_find(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_strcmp0(kinds[i].name, name) == 0)
			return &kinds[i];
	error_set(error, "\"%s\" is not a known kind of hunt", name ? name : "");
	return NULL;
}
