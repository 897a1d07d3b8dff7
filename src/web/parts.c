#include "web/parts.h"

#include "render/number.h"
#include "report/quantity.h"
#include "sys/text.h"

#include <math.h>
#include <time.h>

void part_trail(Page *page, ...)
{
	va_list pairs;

	html_add(page->out, "<p class=\"trail\"><a href=\"%s\">Overview</a>", page->root);
	va_start(pairs, page);
	for (const char *label; (label = va_arg(pairs, const char *));)
		html_add(page->out, " / <a href=\"%s\">%s</a>", va_arg(pairs, const char *), label);
	va_end(pairs);
	html_add(page->out, "</p>\n");
}

void part_title(Page *page, const char *title, const char *note)
{
	page->title = page_keep(page, text_clean_line(title, 300));
	html_add(page->out, "<h1>%s</h1>\n", page->title);
	part_remark(page, note);
}

void part_heading(Page *page, const char *heading, const char *label, const char *url)
{
	html_add(page->out, "<div class=\"heading\"><h2>%s</h2>", heading);
	if (url)
		html_link(page->out, url, label);
	html_add(page->out, "</div>\n");
}

void part_remark(Page *page, const char *text)
{
	if (text)
		html_add(page->out, "<p class=\"note\">%s</p>",
			 page_keep(page, text_clean_line(text, 300)));
}

void part_empty(Page *page, const char *text)
{
	html_add(page->out, "<p class=\"empty\">%s</p>\n", text);
}

const char *part_tone(const char *state)
{
	static const struct {
		const char *tone, *states[12];
	} tones[] = {
		{"red",
		 {"confirmed", "slower", "failed", "set_aside", "stalled", "crashed", "timed_out",
		  "wrong_output", "build_failed", "regressed"}},
		{"amber",
		 {"narrowed", "gradual", "retrying", "blocked", "problem", "waiting", "new",
		  "unproven", "commits unjudged", "no daemon", "owed"}},
		{"green", {"improved", "faster", "fixed", "up", "up to date", "ok", "clear"}},
		{"blue", {"running", "hunting", "catching up", "concluded", "acknowledged"}},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tones); i++)
		if (g_strv_contains(tones[i].states, state))
			return tones[i].tone;
	return "grey";
}

void part_state(Page *page, const char *state)
{
	html_add(page->out, "<span class=\"state %s\">%s</span> ", part_tone(state),
		 page_keep(page, g_strdelimit(g_strdup(state), "_", ' ')));
}

void part_button(Page *page, const char *label, const char *url)
{
	if (url)
		html_add(page->out, "<a class=\"button\" href=\"%s\">%s</a>\n", url, label);
}

void part_commit(Page *page, const char *commit)
{
	if (commit)
		html_add(page->out, "<a class=\"id\" href=\"%s\">%.12s</a>",
			 page_url(page, "commit", commit, NULL), commit);
}

void part_range(Page *page, const char *good, const char *bad)
{
	part_commit(page, good);
	html_add(page->out, " to ");
	part_commit(page, bad);
}

void part_age(Page *page, OptionalInt then)
{
	if (then.is_set)
		html_add(
			page->out, "<span title=\"%s\">%s ago</span>",
			page_keep(page, text_time(then.value)),
			page_keep(page, text_duration(fmax((double)(time(NULL) - then.value), 0))));
}

void part_select(Page *page, const char *name, const char *any, const char *const *choices,
		 const char *chosen)
{
	html_add(page->out, "<label>%s<select name=\"%s\">", name, name);
	if (any)
		html_add(page->out, "<option value=\"\">%s</option>", any);
	for (; *choices; choices++)
		html_add(page->out, "<option value=\"%s\"%s>%s</option>", *choices,
			 g_strcmp0(*choices, chosen) == 0 ? " selected" : "", *choices);
	html_add(page->out, "</select></label>\n");
}

void part_select_job(Page *page, const char *any, const char *chosen)
{
	size_t count;
	const NamedRow *jobs = store_list_jobs(page->store, page->arena, &count);
	const char **names = arena_array(page->arena, const char *, count);

	for (size_t i = 0; i < count; i++)
		names[i] = jobs[i].name;
	part_select(page, "job", any, names, chosen);
}

static void open_cell(Grid *grid, const char *tag, const char *heading, const char *class)
{
	g_autofree char *marks = g_strndup(heading, strspn(heading, ">?"));

	html_add(grid->page->out, "<%s class=\"%s%s%s\">", tag, class,
		 strchr(marks, '>') ? " number" : "", strchr(marks, '?') ? " wide" : "");
}

static void open_grid(Grid *grid)
{
	Page *page = grid->page;

	if (grid->section)
		part_heading(page, grid->section, NULL, NULL);
	grid->is_open = true;
	html_add(page->out, "<div class=\"scroll sheet\"><table><thead><tr>");
	for (char **heading = grid->headings; *heading; heading++) {
		open_cell(grid, "th", *heading, "label");
		html_add(page->out, "%s</th>", *heading + strspn(*heading, ">?"));
	}
	html_add(page->out, "</tr></thead><tbody>");
}

Grid part_section(Page *page, const char *heading, const char *headings)
{
	return (Grid){page, g_strsplit(headings, "|", -1), heading};
}

Grid part_grid(Page *page, const char *headings)
{
	Grid grid = part_section(page, NULL, headings);

	open_grid(&grid);
	return grid;
}

void part_cell(Grid *grid, const char *class)
{
	unsigned column = grid->cells++ % g_strv_length(grid->headings);

	if (!grid->is_open)
		open_grid(grid);
	/* HTML ends a cell and a row where the next begins. */
	if (column == 0)
		html_add(grid->page->out, "\n<tr>");
	open_cell(grid, "td", grid->headings[column], class);
}

void part_grid_end(Grid *grid)
{
	if (grid->is_open)
		html_add(grid->page->out, "\n</tbody></table></div>\n");
	g_strfreev(grid->headings);
}

void part_text_cell(Grid *grid, const char *class, const char *text, const char *url)
{
	part_cell(grid, class);
	if (text)
		html_link(grid->page->out, url, page_keep(grid->page, text_clean_line(text, 300)));
}

void part_count_cell(Grid *grid, OptionalInt count)
{
	part_cell(grid, "text");
	if (count.is_set)
		html_add(grid->page->out, "%" G_GINT64_FORMAT, count.value);
}

void part_age_cell(Grid *grid, OptionalInt then)
{
	part_cell(grid, "text");
	part_age(grid->page, then);
}

void part_name_cell(Grid *grid, ShortNames *names, const char *name, const char *url)
{
	part_cell(grid, "name code");
	html_name(grid->page->out, url, short_names_get(names, name), name);
}

void part_quantity_cell(Grid *grid, const Quantity *quantity, const char *url)
{
	part_text_cell(grid, "name", page_keep(grid->page, quantity_name(quantity)), url);
	part_remark(grid->page, quantity->is_per_work ? "per unit of work" : NULL);
	part_remark(grid->page, quantity->higher_is_better ? "higher is better" : NULL);
}

void part_commit_cells(Grid *grid, const CommitRow *row)
{
	Page *page = grid->page;

	part_cell(grid, "text");
	part_commit(page, row->commit);
	part_text_cell(grid, "prose", row->subject, NULL);
	if (row->status) {
		html_add(page->out, " ");
		part_state(page, row->status);
	}
	part_text_cell(grid, "name", row->author, NULL);
	part_text_cell(grid, "text", part_date(page, row->committed_at), NULL);
}

const char *part_date(Page *page, int64_t unix_seconds)
{
	const char *time = page_keep(page, text_time(unix_seconds));

	return page_keep(page, g_strndup(time, strcspn(time, " ")));
}

const char *part_percent(Page *page, double fraction)
{
	return isfinite(fraction) ? page_keep(page, format_percent(fraction)) : "";
}

const char *part_amount(Page *page, double value, const char *event, int digits)
{
	static const char *const counts[] = {"", " k", " M", " G", " T"};
	static const char *const times[] = {" ns", " \u00b5s", " ms", " s"};
	bool is_time =
		g_str_has_prefix(event, "cpu-clock") || g_str_has_prefix(event, "task-clock");
	size_t last = (is_time ? G_N_ELEMENTS(times) : G_N_ELEMENTS(counts)) - 1, unit = 0;

	for (; fabs(value) >= 999.5 && unit < last; unit++)
		value /= 1000;
	return page_format(page, "%.*g%s", fabs(value) >= 999.5 ? 9 : digits,
			   fabs(value) >= 999.5 ? round(value) : value,
			   is_time ? times[unit] : counts[unit]);
}
