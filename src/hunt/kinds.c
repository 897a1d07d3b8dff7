#include "hunt/kinds.h"

#include "hunt/experiment/steps.h"
#include "hunt/follow/baseline.h"
#include "hunt/follow/breakage.h"
#include "hunt/follow/ledger.h"
#include "hunt/follow/recovery.h"
#include "hunt/gains.h"
#include "hunt/overview.h"
#include "store/names.h"

/* Nobody chose the daemon's ends, and one benchmark that fails there must not stop the rest. */
static bool leave_owed(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
		       const char *problem)
{
	if (progress->state == SEARCH_GOOD_END_FAILS)
		recovery_consider_failure(engine, hunt, progress->benchmark);
	return ledger_survives(engine, hunt, progress, problem);
}

static bool hold_or_leave_owed(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
			       const char *problem)
{
	return baseline_survives(engine, hunt, progress, problem) &&
	       leave_owed(engine, hunt, progress, problem);
}

static void note_judged(Engine *engine, const Hunt *hunt, const SearchResults *results)
{
	ledger_finish(engine, hunt, results);
	recovery_consider(engine, hunt, results);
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

/* The hunt for regressions has reported the failure. */
static bool go_on_without(G_GNUC_UNUSED Engine *engine, G_GNUC_UNUSED const Hunt *hunt,
			  G_GNUC_UNUSED const SearchProgress *progress,
			  G_GNUC_UNUSED const char *problem)
{
	return true;
}

static void blame_nobody(G_GNUC_UNUSED const Hunt *hunt, SearchResults *results)
{
	for (size_t i = 0; i < results->n_findings; i++) {
		SearchFinding *finding = &results->findings[i];

		finding->n_candidates = 0;
		if (!finding_is_real(finding->status))
			continue;
		finding->status = SEARCH_NARROWED;
		finding->reason = "The two revisions differ. No commit between them was looked at; "
				  "`bisect run` does that.";
	}
}

static const HuntKind kinds[] = {
	{
		.name = "range",
		.list = line_of_range,
		.audit = AUDIT_ENDS,
	},
	{
		.name = "watch",
		.survives = hold_or_leave_owed,
		.audit = AUDIT_NOW_AND_THEN,
		.finish = note_judged,
		.advance = baseline_advance,
	},
	{
		.name = "catch_up",
		.survives = leave_owed,
		.audit = AUDIT_CULPRITS,
		.finish = note_judged,
	},
	{
		.name = "breakage",
		.next_build = breakage_next_build,
		.finish = breakage_finish,
	},
	{
		.name = "recovery",
		.is_reversed = true,
		.survives = ledger_survives,
		.audit = AUDIT_CULPRITS,
		.finish = recovery_finish,
	},
	{
		.name = "anchor",
		.survives = ledger_survives,
		.audit = AUDIT_CULPRITS,
		.advance = anchor_advance,
	},
	{
		.name = "backfill",
		.survives = leave_owed,
		.audit = AUDIT_ENDS,
		.finish = note_judged,
	},
	{
		.name = "recheck",
		.survives = leave_owed,
		.audit = AUDIT_ENDS,
		.finish = note_judged,
	},
	{
		.name = "experiment",
		.take_step = experiment_take_step,
		.yields = true,
	},
	{
		.name = "reproduce",
		.list = line_of_ends,
		.is_fresh = true,
		.is_pinned = true,
		.revise = keep_claimed_status,
	},
	{
		.name = "try",
		.is_pinned = true,
		.weighs_ends = true,
		.audit = AUDIT_ENDS,
		.finish = overview_finish,
	},
	{
		.name = "compare",
		.list = line_of_ends,
		.is_pinned = true,
		.weighs_ends = true,
		.audit = AUDIT_ENDS,
		.revise = blame_nobody,
		.finish = overview_finish,
	},
	{
		.name = "faster",
		.list = line_of_range,
		.is_pinned = true,
		.is_reversed = true,
		.names_gains = true,
		.survives = go_on_without,
		.audit = AUDIT_ENDS,
		.revise = gains_revise,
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
