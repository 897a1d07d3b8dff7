/* One message to the maintainers of a job that has stopped moving. */
#include "notify/draft.h"
#include "sys/text.h"

static char *describe(const Notice *notice, const StallRow *stall, const char *problem)
{
	g_autofree char *since = text_time(stall->progressed_at);
	json_int_t behind = stall->behind;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "Job %s has made no progress since %s.\n", notice->job->name, since);
	if (behind)
		g_string_append_printf(text, "Commits that wait to be judged: %lld.\n", behind);
	if (problem)
		g_string_append_printf(text, "\nThe cause:\n\n  %s\n", problem);
	g_string_append_printf(text,
			       "\nFor its work and its boards, run `bisect status` on %s.\n"
			       "It keeps trying, and this is the only message about this stall.\n",
			       g_get_host_name());
	if (notice->job->dashboard_url)
		g_string_append_printf(text, "\nDashboard: %s\n", notice->job->dashboard_url);
	return g_string_free(text, FALSE);
}

bool notify_stall(const Notice *notice, GError **error)
{
	const Job *job = notice->job;
	const StallRow *stall = store_stall(notice->store, notice->arena, notice->row->job);

	if (!stall)
		return true;

	g_autofree char *problem = stall->problem ? text_redact(stall->problem) : NULL;
	g_autofree char *title = g_strdup_printf("Job %s has stalled", job->name);
	g_autofree char *text = describe(notice, stall, problem);
	Draft draft = {
		.to = (const char *const *)job->mail.maintainers, .subject = title, .text = text};

	if (job->mail.enabled && draft.to[0] && !draft_queue(notice, &draft, error))
		return false;
	if (job->webhook.enabled)
		draft_queue_event(notice, NULL, title,
				  json_pack("{s:I, s:o}", "progressed_at",
					    (json_int_t)stall->progressed_at, "problem",
					    json_text(problem)));
	return true;
}
