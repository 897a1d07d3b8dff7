/* What needs attention: open findings, work in hand, jobs, boards and the outbox. */
#include "web/overview.h"
#include "web/parts.h"

#include <math.h>

enum { MOST_FINDINGS = 30, LONGEST_REFRESH = 86400 };

static json_t *load_home(Page *page, GError **error)
{
	const ReportQuery open = {.triage = "open", .only_real = true, .limit = MOST_FINDINGS};
	g_autoptr(json_t) reports = page_load_reports(page, &open, error);

	if (!reports)
		return NULL;

	json_t *home = overview_load(page->store, page->state);
	json_object_set(home, "regressions", json_object_get(reports, "regressions"));
	return home;
}

static void write_tile(Page *page, const char *label, const char *value, bool is_alarming)
{
	html_add(page->out, "<div class=\"sheet\"><dt>%s</dt><dd class=\"%s\">%s</dd></div>\n",
		 label, is_alarming ? "red" : "", value);
}

static void write_tiles(Page *page, const json_t *home, bool has_more)
{
	const json_t *boards = json_object_get(home, "boards"), *row;
	size_t up = 0, followed = 0;
	bool has_daemon = json_get_flag(home, "daemon");

	EACH (row, boards)
		up += g_str_equal(json_get_text(row, "state"), "up");
	EACH (row, json_object_get(home, "jobs"))
		followed += json_get_integer(row, "progressed_at") > 0;
	html_add(page->out, "<dl class=\"tiles\">\n");
	write_tile(page, "Open findings",
		   page_format(page, "%zu%s", page->reports->count, has_more ? "+" : ""),
		   page->reports->count > 0);
	write_tile(page, "Hunts in hand",
		   page_format(page, "%zu", json_array_size(json_object_get(home, "hunts"))),
		   false);
	write_tile(page, "Boards up", page_format(page, "%zu of %zu", up, json_array_size(boards)),
		   up < json_array_size(boards));
	write_tile(page, "Daemon",
		   has_daemon ? "running"
		   : followed ? "not running"
			      : "not used",
		   false);
	html_add(page->out, "</dl>\n");
}

static void write_hunts(Page *page, const json_t *hunts)
{
	Grid grid = part_grid(page, "Hunt|Job|?Range|Progress|?Started");
	const json_t *hunt;

	EACH (hunt, hunts) {
		const char *id = page_id(page, json_get_integer(hunt, "id"));
		const char *job = json_get_text(hunt, "job");

		part_text_cell(&grid, "text", page_format(page, "#%s", id),
			       page_url(page, "hunt", id, NULL));
		part_text_cell(&grid, "name", job, page_url(page, "job", job, NULL));
		part_cell(&grid, "text");
		part_range(page, hunt);
		part_cell(&grid, "prose");
		overview_write_progress(page, hunt);
		part_cell(&grid, "text");
		part_age(page, hunt, "started_at");
	}
	part_grid_end(&grid);
}

static void write_steps(Page *page, const json_t *work)
{
	Grid grid = part_grid(page, "On|Step|?Started");
	const json_t *step;

	EACH (step, work) {
		part_text_cell(&grid, "name", json_get_text(step, "resource"), NULL);
		part_text_cell(&grid, "prose", json_get_text(step, "summary"), NULL);
		part_cell(&grid, "text");
		part_age(page, step, "started_at");
	}
	part_grid_end(&grid);
}

static void write_jobs(Page *page, const json_t *jobs)
{
	Grid grid =
		part_grid(page, "Job|State|>Open|?Baseline|>?Commits behind|?Fetched|Last hunt");
	const json_t *job;

	EACH (job, jobs) {
		const char *name = json_get_text(job, "name");

		part_text_cell(&grid, "name", name, page_url(page, "job", name, NULL));
		part_cell(&grid, "name");
		overview_write_job_state(page, job);
		part_count_cell(&grid, job, "open_culprits");
		part_cell(&grid, "text");
		part_commit(page, json_get_text(job, "baseline"));
		part_count_cell(&grid, job, "behind");
		part_cell(&grid, "text");
		part_age(page, job, "looked_at");
		part_cell(&grid, "text");
		part_age(page, job, "last_hunt_at");
	}
	part_grid_end(&grid);
}

static const char *describe_noise(Page *page, const json_t *board, const char *key)
{
	double noise = json_get_number(board, key);

	return isfinite(noise) ? page_format(page, "%.1f%%", 100 * noise) : "not known";
}

static void write_boards(Page *page, const json_t *boards)
{
	Grid grid = part_grid(page, "Board|State|>Run noise|>?Function noise|?Last run");
	const json_t *board;

	EACH (board, boards) {
		const char *state = json_get_text(board, "state");

		part_text_cell(&grid, "name", json_get_text(board, "name"), NULL);
		part_cell(&grid, "name");
		part_state(page, state);
		if (!g_str_equal(state, "up"))
			part_remark(page, json_get_text(board, "problem"));
		part_text_cell(&grid, "text", describe_noise(page, board, "noise_common"), NULL);
		part_text_cell(&grid, "text", describe_noise(page, board, "noise_own"), NULL);
		part_cell(&grid, "text");
		part_age(page, board, "worked_at");
	}
	part_grid_end(&grid);
}

static void write_outbox(Page *page, const json_t *messages)
{
	Grid grid = part_grid(page, "Message|State|?Job|>?Tries");
	const json_t *message;

	EACH (message, messages) {
		part_text_cell(&grid, "prose", json_get_text(message, "subject"), NULL);
		part_remark(page, json_get_text(message, "problem"));
		part_cell(&grid, "text");
		part_state(page, json_get_text(message, "state"));
		part_text_cell(&grid, "name", json_get_text(message, "job"), NULL);
		part_count_cell(&grid, message, "tries");
	}
	part_grid_end(&grid);
}

static void write_home(Page *page, const json_t *home)
{
	const json_t *jobs = json_object_get(home, "jobs");
	bool has_more = json_array_size(json_object_get(home, "regressions")) == MOST_FINDINGS;

	part_title(page, "Overview", NULL);
	if (json_array_size(jobs) == 0) {
		part_empty(page,
			   "Nothing has been measured yet. \"bisect run\" and \"bisect daemon\" "
			   "fill this page, and \"bisect demo\" makes something to look at.");
		return;
	}
	write_tiles(page, home, has_more);
	part_heading(page, "Open findings", has_more ? "All open findings" : "All findings",
		     page_url(page, "findings", NULL, "triage", has_more ? "open" : NULL, NULL));
	part_reports(page, "No regression is open.");
	part_section(page, "Work in hand", json_object_get(home, "hunts"), write_hunts);
	part_section(page, "Under way now", json_object_get(home, "work"), write_steps);
	part_section(page, "Jobs", jobs, write_jobs);
	part_section(page, "Boards", json_object_get(home, "boards"), write_boards);
	part_section(page, "Not delivered",
		     json_object_get(json_object_get(home, "outbox"), "messages"), write_outbox);
}

const PageKind home_page = {
	"",
	.parameters = {{"refresh", PARAMETER_NUMBER, .most = LONGEST_REFRESH}},
	load_home,
	write_home,
};
