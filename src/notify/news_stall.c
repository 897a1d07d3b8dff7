/* One message to the maintainers of a job that has stopped moving. */
#include "notify/letter.h"
#include "store/news.h"
#include "sys/text.h"

static char *describe(const News *news, const json_t *stall, const char *problem)
{
	g_autofree char *since = text_time(json_get_integer(stall, "progressed_at"));
	json_int_t behind = json_get_integer(stall, "behind");
	GString *text = g_string_new(NULL);

	g_string_printf(text, "Job %s has made no progress since %s.\n", news->job->name, since);
	if (behind)
		g_string_append_printf(text, "Commits that wait to be judged: %lld.\n", behind);
	if (problem)
		g_string_append_printf(text, "\nThe cause:\n\n  %s\n", problem);
	g_string_append_printf(text,
			       "\nFor its work and its boards, run `bisect status` on %s.\n"
			       "It keeps trying, and this is the only message about this stall.\n",
			       g_get_host_name());
	if (news->job->dashboard_url)
		g_string_append_printf(text, "\nDashboard: %s\n", news->job->dashboard_url);
	return g_string_free(text, FALSE);
}

bool news_tell_stall(const News *news, GError **error)
{
	const Job *job = news->job;
	g_autoptr(json_t) stall = store_stall(news->store, news->job_id);

	if (!stall)
		return true;

	const char *cause = json_get_text(stall, "problem");
	g_autofree char *problem = cause ? text_redact(cause) : NULL;
	g_autofree char *title = g_strdup_printf("Job %s has stalled", job->name);
	g_autofree char *text = describe(news, stall, problem);
	Letter letter = {
		.to = (const char *const *)job->mail.maintainers, .subject = title, .text = text};

	if (job->mail.enabled && letter.to[0] && !letter_post(news, &letter, error))
		return false;
	if (job->webhook.enabled)
		letter_post_event(news, NULL, title,
				  json_pack("{s:O, s:o}", "progressed_at",
					    json_object_get(stall, "progressed_at"), "problem",
					    json_text(problem)));
	return true;
}
