/* One message for each trouble of a job: a stall, a hunt that is set aside, a broken build. */
#include "notify/draft.h"
#include "store/browse.h"
#include "sys/text.h"

enum { LONGEST_SUBJECT = 200, LONGEST_CAUSE = 4000 };

/* A cause may quote a build's log. */
static char *safe_cause(const char *cause)
{
	g_autofree char *clean = text_clean(cause);
	g_autofree char *redacted = text_redact(clean);

	return cause ? g_utf8_substring(redacted, 0,
					MIN(g_utf8_strlen(redacted, -1), LONGEST_CAUSE))
		     : NULL;
}

/* The cause and the advice follow the draft's text. `details` is taken. */
static bool queue(const Notice *notice, Draft draft, const char *cause, const char *advice,
		  json_t *details, GError **error)
{
	g_autofree char *problem = safe_cause(cause);
	g_autoptr(GString) text = g_string_new(draft.text);

	if (problem) {
		g_auto(GStrv) lines = g_strsplit(g_strchomp(problem), "\n", -1);

		g_string_append(text, "\nThe cause:\n\n");
		for (char **line = lines; *line; line++)
			g_string_append_printf(text, "  %s\n", *line);
	}
	g_string_append_printf(
		text, "\n%s\nFor the job's work and its boards, run `bisect status` on %s.\n",
		advice, g_get_host_name());
	if (notice->job->dashboard_url)
		g_string_append_printf(text, "\nDashboard: %s\n", notice->job->dashboard_url);
	draft.text = text->str;
	json_object_set_new(details, "problem", json_text(problem));
	draft_queue_event(notice, &draft, details);
	return draft_queue_mail(notice, &draft, error);
}

bool notify_stall(const Notice *notice, GError **error)
{
	const Job *job = notice->job;
	const StallRow *stall = store_stall(notice->store, notice->arena, notice->row->job);

	if (!stall)
		return true;

	g_autofree char *title = g_strdup_printf("Job %s has stalled", job->name);
	g_autofree char *since = text_time(stall->progressed_at);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "Job %s has made no progress since %s.\n", job->name, since);
	if (stall->behind)
		g_string_append_printf(text,
				       "Commits that wait to be judged: %" G_GINT64_FORMAT ".\n",
				       stall->behind);
	return queue(notice,
		     (Draft){.to = (const char *const *)job->mail.maintainers,
			     .subject = title,
			     .text = text->str},
		     stall->problem,
		     "It keeps trying, and this is the only message about this stall.",
		     json_pack("{s:I}", "progressed_at", (json_int_t)stall->progressed_at), error);
}

bool notify_set_aside(const Notice *notice, GError **error)
{
	const Job *job = notice->job;
	const NoticeRow *row = notice->row;
	g_autofree char *title = g_strdup_printf(
		"Hunt %" G_GINT64_FORMAT " of job %s was set aside", row->hunt, job->name);
	g_autofree char *text = g_strconcat(title, ", without a verdict on its commits.\n", NULL);

	return queue(notice,
		     (Draft){.to = (const char *const *)job->mail.maintainers,
			     .subject = title,
			     .text = text},
		     row->cause,
		     "All other work goes on, and this is the only message about this hunt.",
		     json_pack("{s:I}", "hunt", (json_int_t)row->hunt), error);
}

bool notify_broken_build(const Notice *notice, GError **error)
{
	const NoticeRow *row = notice->row;
	size_t found;
	const CommitRow *commit =
		store_find_commits(notice->store, notice->arena, row->sha, 1, &found);
	g_autofree char *title = g_strdup_printf(
		"%s does not build after %.*s", row->benchmark ? row->benchmark : notice->job->name,
		REPORT_SHORT_ID, row->sha);
	g_autofree char *thread = g_strconcat("broken/", row->sha, NULL);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%s%s of job %s stopped building at this commit:\n\n  %s\n",
			row->benchmark ? "Benchmark " : "A component",
			row->benchmark ? row->benchmark : "", notice->job->name, row->sha);
	if (found) {
		g_autofree char *subject = text_clean_line(commit->subject, LONGEST_SUBJECT);
		g_autofree char *author = text_clean_line(commit->author, LONGEST_SUBJECT);

		g_string_append_printf(text, "  %s\n  by %s\n", subject, author);
	}
	return queue(
		notice,
		(Draft){.to = (const char *const *)notice->job->mail.to,
			.thread = thread,
			.subject = title,
			.text = text->str},
		row->cause,
		"What could not be judged is owed, and is caught up once it builds again.",
		json_pack("{s:o, s:s}", "benchmark", json_text(row->benchmark), "commit", row->sha),
		error);
}
