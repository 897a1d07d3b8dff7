/* The outcome of experiments that a report did not wait for, in its thread and to its readers. */
#include "report/cause.h"
#include "notify/audience.h"

bool notify_cause(const Notice *notice, GError **error)
{
	g_auto(Culprit) culprit = {0};
	const Report *own = &culprit.own;

	if (!culprit_load(&culprit, notice, SEARCH_CONFIRMED, notice->row->sha, error))
		return false;
	if (!own->finding_count)
		return true;

	g_autofree char *title = g_strdup_printf("The experiments on %s %.*s have ended",
						 own->component, REPORT_SHORT_ID, own->commit.id);
	g_autofree char *text = cause_sequel_to_text(own, title);
	/* An author who was blamed for luck is the one who most needs to hear of it. */
	const Draft draft = {.author = audience_shuns_author(notice, own) ? NULL : own,
			     .thread = culprit.thread,
			     .subject = title,
			     .text = text,
			     .about = own};

	return audience_follow_up(notice, draft, draft_list_findings(own), error);
}
