/* What needs attention: open findings, work in hand, jobs, boards and the outbox. */
#include "store/names.h"
#include "sys/array.h"
#include "web/cards.h"
#include "web/overview.h"
#include "web/parts.h"

#include <math.h>

enum { MOST_CARDS = 8, LONGEST_REFRESH = 86400 };

static const void *load_home(Page *page, GError **error)
{
	return cards_load_open(page, NULL, MOST_CARDS, error)
		       ? status_gather(page->store, page->arena, page->state)
		       : NULL;
}

static json_t *home_to_json(Page *page, const void *view)
{
	const Status *status = view;
	json_t *home = record_to_json(RECORD(Status), status);

	for (size_t i = 0; i < status->job_count; i++)
		json_array_set_new(json_object_get(home, "jobs"), i,
				   overview_job_to_json(page, &status->jobs[i], status->daemon));
	json_object_set_new(home, "regressions", page_findings_to_json(page, "regressions"));
	json_object_set_new(home, "open_culprits",
			    json_integer(store_total_open_culprits(page->store)));
	return home;
}

static void write_tile(Page *page, const char *label, const char *value, bool is_alarming)
{
	html_add(page->out, "<div class=\"sheet\"><dt>%s</dt><dd class=\"%s\">%s</dd></div>\n",
		 label, is_alarming ? "red" : "", value);
}

static void write_tiles(Page *page, const Status *status, int64_t open)
{
	size_t used = 0, up = 0, followed = 0, owed = 0;

	for (size_t i = 0; i < status->board_count; i++) {
		used += status->boards[i].is_used;
		up += status->boards[i].is_used && status->boards[i].state == BOARD_UP;
	}
	for (size_t i = 0; i < status->job_count; i++) {
		followed += status->jobs[i].progressed_at.value > 0;
		owed += status->jobs[i].stuck;
	}
	html_add(page->out, "<dl class=\"tiles\">\n");
	write_tile(page, "Open culprits", page_format(page, "%" G_GINT64_FORMAT, open), open > 0);
	write_tile(page, "Stretches owed", page_format(page, "%zu", owed), owed > 0);
	write_tile(page, "Hunts in hand", page_format(page, "%zu", status->hunt_count), false);
	write_tile(page, "Boards up", page_format(page, "%zu of %zu", up, used), up < used);
	write_tile(page, "Daemon",
		   status->daemon ? "running"
		   : followed     ? "not running"
				  : "not used",
		   followed && !status->daemon);
	html_add(page->out, "</dl>\n");
}

static void write_hunts(Page *page, const StatusHunt *hunts, size_t count)
{
	Grid grid = part_section(page, "Work in hand", "Hunt|Job|?Kind|?Range|Progress|?Started");

	for (const StatusHunt *hunt = hunts; hunt < ARRAY_END(hunts, count); hunt++) {
		const char *id = page_id(page, hunt->id);

		part_text_cell(&grid, "text", page_format(page, "#%s", id),
			       page_url(page, "hunt", id, NULL));
		part_text_cell(&grid, "name", hunt->job, page_url(page, "job", hunt->job, NULL));
		part_text_cell(&grid, "text", hunt->kind, NULL);
		part_cell(&grid, "text");
		part_range(page, hunt->good, hunt->bad);
		part_cell(&grid, "prose");
		overview_write_progress(page, hunt);
		part_age_cell(&grid, hunt->started_at);
	}
	part_grid_end(&grid);
}

static void write_steps(Page *page, const StatusWork *work, size_t count)
{
	Grid grid = part_section(page, "Under way now", "On|Step|?Started");

	for (const StatusWork *step = work; step < ARRAY_END(work, count); step++) {
		part_text_cell(&grid, "name", step->resource, NULL);
		part_text_cell(&grid, "prose", step->summary, NULL);
		part_age_cell(&grid, (OptionalInt){(int64_t)step->started_at, true});
	}
	part_grid_end(&grid);
}

static void write_jobs(Page *page, const StatusJob *jobs, size_t count, bool has_daemon)
{
	Grid grid = part_section(
		page, "Jobs",
		"Job|State|>Open|>?Owed|?Baseline|>?Commits behind|?Fetched|?Last hunt");

	for (const StatusJob *job = jobs; job < ARRAY_END(jobs, count); job++) {
		JobSummary summary = store_job_summary(page->store, page->arena, job->name);

		part_text_cell(&grid, "text", job->name, page_url(page, "job", job->name, NULL));
		part_cell(&grid, "name");
		overview_write_job_state(page, job, has_daemon);
		part_count_cell(&grid, summary.open_culprits);
		part_count_cell(&grid, (OptionalInt){job->stuck, job->stuck > 0});
		part_cell(&grid, "text");
		part_commit(page, job->baseline);
		part_count_cell(&grid, job->behind);
		part_age_cell(&grid, job->looked_at);
		part_age_cell(&grid, summary.last_hunt_at);
	}
	part_grid_end(&grid);
}

static const char *describe_noise(Page *page, double noise)
{
	return isfinite(noise) ? page_format(page, "%.1f%%", 100 * noise) : "not known";
}

static void write_boards(Page *page, const StatusBoard *boards, size_t count)
{
	Grid grid =
		part_section(page, "Boards", "Board|State|>Run noise|>?Function noise|?Last run");

	for (const StatusBoard *board = boards; board < ARRAY_END(boards, count); board++) {
		part_text_cell(&grid, "name", board->name, NULL);
		part_cell(&grid, "name");
		part_state(page, board->is_used ? board_state_names[board->state] : "not in use");
		if (board->is_used && board->state != BOARD_UP)
			part_remark(page, board->problem);
		part_text_cell(&grid, "text", describe_noise(page, board->noise_common), NULL);
		part_text_cell(&grid, "text", describe_noise(page, board->noise_own), NULL);
		part_age_cell(&grid, board->worked_at);
	}
	part_grid_end(&grid);
}

static void write_outbox(Page *page, const StatusMessage *messages, size_t count)
{
	Grid grid = part_section(page, "Not delivered", "Message|State|?Job|>?Tries");

	for (const StatusMessage *message = messages; message < ARRAY_END(messages, count);
	     message++) {
		part_text_cell(&grid, "prose", message->subject, NULL);
		part_remark(page, message->problem);
		part_cell(&grid, "text");
		part_state(page, message->state);
		part_text_cell(&grid, "name", message->job, NULL);
		part_count_cell(&grid, (OptionalInt){message->tries, true});
	}
	part_grid_end(&grid);
}

static void write_home(Page *page, const void *view)
{
	const Status *status = view;
	int64_t open = store_total_open_culprits(page->store);

	part_title(page, "Overview", NULL);
	if (status->job_count == 0) {
		part_empty(page,
			   "Nothing has been measured yet. \"bisect run\" and \"bisect daemon\" "
			   "fill this page, and \"bisect demo\" makes something to look at.");
		return;
	}
	write_tiles(page, status, open);
	write_jobs(page, status->jobs, status->job_count, status->daemon);
	cards_write_open(page, NULL, open, MOST_CARDS);
	write_hunts(page, status->hunts, status->hunt_count);
	write_steps(page, status->work, status->work_count);
	write_boards(page, status->boards, status->board_count);
	write_outbox(page, status->outbox.messages, status->outbox.message_count);
}

const PageKind home_page = {
	"",           .parameters = {{"refresh", PARAMETER_NUMBER, .most = LONGEST_REFRESH}},
	load_home,    write_home,
	home_to_json,
};
