#include "web/overview.h"

#include "sys/array.h"
#include "sys/text.h"
#include "web/files.h"
#include "web/parts.h"

enum { LONGEST_PROBLEM = 1500, MOST_STRETCHES = 20, MOST_BENCHMARKS = 4 };

static const char *state_of(const StatusJob *job, bool has_daemon)
{
	if (job->stalled_at.is_set)
		return "stalled";
	if (job->problem || job->review_problem)
		return "problem";
	/* What was true at its last look says nothing of the commits since. */
	if (!has_daemon && job->progressed_at.value)
		return "no daemon";
	return status_describe_job(job);
}

json_t *overview_job_to_json(Page *page, const StatusJob *job, bool has_daemon)
{
	JobSummary summary = store_job_summary(page->store, page->arena, job->name);
	json_t *entry = record_to_json(RECORD(StatusJob), job);

	json_object_update_new(entry, record_to_json(RECORD(JobSummary), &summary));
	json_object_set_new(entry, "state", json_string(state_of(job, has_daemon)));
	return entry;
}

/* The first commit that the text names and that is known, with where its id starts and ends. */
static const CommitRow *find_commit_in(Page *page, const char *text, int *start, int *end)
{
	g_autoptr(GRegex) id = g_regex_new("\\b[0-9a-f]{12,40}\\b", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(id, text, 0, &match) || !g_match_info_fetch_pos(match, 0, start, end))
		return NULL;
	return page_find_commit(page, page_keep(page, g_match_info_fetch(match, 0)), NULL);
}

void overview_write_problem(Page *page, const char *job, const char *benchmark, const char *problem)
{
	if (!problem)
		return;

	/* Further lines quote the log, which gets a link. */
	g_autofree char *first = g_strndup(problem, strcspn(problem, "\n"));
	const char *text = page_keep(page, text_clean_line(first, LONGEST_PROBLEM));
	int start, end;
	const CommitRow *commit = find_commit_in(page, text, &start, &end);
	if (!commit) {
		html_add(page->out, "<p class=\"note\">%s</p>",
			 page_keep(page, text_clean_line(problem, LONGEST_PROBLEM)));
		return;
	}

	const char *cause = strstr(text + end, ": ");
	const char *log =
		store_failure_log(page->store, page->arena, job, benchmark, commit->commit);
	html_add(page->out, "<p class=\"note\">%s", page_format(page, "%.*s", start, text));
	part_commit(page, commit->commit);
	html_add(page->out, " (%s, by %s)%s", page_keep(page, text_clean_line(commit->subject, 80)),
		 commit->author,
		 cause ? page_format(page, "%.*s", (int)(cause - text - end), text + end)
		       : text + end);
	if (files_have(page->state, log))
		html_add(page->out, " &middot; <a href=\"%s\">build log</a>",
			 page_url(page, "file", log, NULL));
	html_add(page->out, "</p>");
	if (cause)
		html_add(page->out, "<p class=\"cause\">%s</p>", cause + strlen(": "));
}

void overview_write_job_state(Page *page, const StatusJob *job, bool has_daemon)
{
	part_state(page, state_of(job, has_daemon));
	overview_write_problem(page, job->name, NULL, job->problem);
	overview_write_problem(page, job->name, NULL, job->notice);
	if (job->review_problem)
		part_remark(page, page_format(page, "Pull requests: %s", job->review_problem));
}

static bool is_same_stretch(const Unjudged *one, const Unjudged *other)
{
	return g_str_equal(one->from, other->from) && g_str_equal(one->to, other->to) &&
	       g_str_equal(one->reason, other->reason);
}

/* The benchmarks that share a stretch and its reason; NULL unless `first` is the first of them. */
static const char *list_benchmarks(Page *page, const StatusJob *job, const Unjudged *first)
{
	g_autoptr(GString) names = g_string_new(NULL);
	size_t count = 0;

	for (const Unjudged *each = job->unjudged;
	     each < ARRAY_END(job->unjudged, job->unjudged_count); each++) {
		if (!is_same_stretch(each, first))
			continue;
		if (each < first)
			return NULL;
		if (count++ < MOST_BENCHMARKS)
			g_string_append_printf(names, "%s%s", names->len ? ", " : "",
					       each->benchmark);
	}
	if (count > MOST_BENCHMARKS)
		g_string_append_printf(names, " and %zu more", count - MOST_BENCHMARKS);
	return arena_text(page->arena, names->str);
}

void overview_write_unjudged(Page *page, const StatusJob *job)
{
	Grid grid = part_section(page, "Commits that are not judged", "Benchmarks|?Range|Why");
	size_t rows = 0;

	for (const Unjudged *each = job->unjudged;
	     each < ARRAY_END(job->unjudged, job->unjudged_count); each++) {
		const char *benchmarks = list_benchmarks(page, job, each);

		if (!benchmarks || rows++ >= MOST_STRETCHES)
			continue;
		part_text_cell(&grid, "name", benchmarks, NULL);
		part_cell(&grid, "text");
		part_range(page, each->from, each->to);
		part_cell(&grid, "prose");
		part_state(page, each->is_stuck ? "owed" : "queued");
		overview_write_problem(page, job->name, each->benchmark, each->reason);
	}
	part_grid_end(&grid);
	if (rows > MOST_STRETCHES)
		part_remark(page, page_format(page, "And %zu more, which this page's JSON has.",
					      rows - MOST_STRETCHES));
}

void overview_write_progress(Page *page, const StatusHunt *hunt)
{
	/* No bar: how much is left depends on what the hunt will find. */
	html_add(page->out, "%s", page_keep(page, status_describe_effort(hunt)));
	part_remark(page, status_describe_pause(hunt));
	overview_write_problem(page, hunt->job, NULL, hunt->problem);
}
