#include "report/status.h"

#include "render/document.h"
#include "sys/text.h"

#include <math.h>

char *status_describe_effort(const json_t *hunt)
{
	int builds = (int)json_get_integer(hunt, "builds"),
	    runs = (int)json_get_integer(hunt, "runs");
	double seconds = json_get_number(hunt, "seconds_left");
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%d build%s, %d run%s", builds, builds == 1 ? "" : "s", runs,
			runs == 1 ? "" : "s");
	if (isfinite(seconds) && seconds >= 1) {
		g_autofree char *left = text_duration(seconds);

		g_string_append_printf(text, ", about %s left", left);
	}
	return g_string_free(text, FALSE);
}

const char *status_describe_job(const json_t *job)
{
	if (json_get_integer(job, "hunt"))
		return "hunting";
	if (json_get_text(job, "baseline"))
		return "up to date";
	return json_get_integer(job, "progressed_at") ? "waits for its first look" : "not followed";
}

const char *status_describe_pause(const json_t *hunt)
{
	if (json_get_flag(hunt, "served"))
		return NULL;
	if (json_get_flag(hunt, "attached") || g_str_equal(json_get_text(hunt, "state"), "blocked"))
		return "waits for its command to be run again";
	return "waits for a daemon";
}

static char *age(const json_t *row, const char *key, double now)
{
	double then = json_get_number(row, key);
	g_autofree char *span = isfinite(then) ? text_duration(MAX(now - then, 0)) : NULL;

	return span ? g_strconcat(span, " ago", NULL) : g_strdup("never");
}

static char *number(const json_t *row, const char *key)
{
	return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_get_integer(row, key));
}

static char *first_line(const char *text)
{
	return text ? g_strndup(text, strcspn(text, "\n")) : NULL;
}

static void add_job(Table *table, const json_t *job, double now)
{
	const char *baseline = json_get_text(job, "baseline"),
		   *notice = json_get_text(job, "notice");
	g_autofree char *problem = first_line(json_get_text(job, "problem"));
	const char *state = status_describe_job(job);

	table_add(table, CELL_TEXT, json_get_text(job, "name"));
	table_take(table, CELL_CODE, baseline ? g_strndup(baseline, 12) : NULL);
	table_take(table, CELL_NUMBER, baseline ? number(job, "behind") : NULL);
	table_take(table, CELL_TEXT, age(job, "looked_at", now));
	table_take(table, CELL_PROSE,
		   g_strdup_printf("%s%s%s%s",
				   json_get_integer(job, "stalled_at") ? "stalled: " : "",
				   problem ? problem : state, notice ? "; last notice: " : "",
				   notice ? notice : ""));
}

static void add_hunt(Table *table, const json_t *hunt, G_GNUC_UNUSED double now)
{
	g_autofree char *effort = status_describe_effort(hunt);
	g_autofree char *problem = first_line(json_get_text(hunt, "problem"));
	const char *pause = status_describe_pause(hunt);

	table_take(table, CELL_NUMBER, number(hunt, "id"));
	table_add(table, CELL_TEXT, json_get_text(hunt, "job"));
	table_add(table, CELL_TEXT, json_get_text(hunt, "kind"));
	table_take(table, CELL_CODE,
		   g_strdup_printf("%.8s..%.8s", json_get_text(hunt, "good"),
				   json_get_text(hunt, "bad")));
	table_take(table, CELL_PROSE,
		   g_strconcat(pause ? pause : "", pause ? "; " : "", effort, problem ? "; " : "",
			       problem, NULL));
}

static void add_work(Table *table, const json_t *work, double now)
{
	table_add(table, CELL_TEXT, json_get_text(work, "resource"));
	table_take(table, CELL_NUMBER,
		   json_get_integer(work, "hunt") ? number(work, "hunt") : NULL);
	table_take(table, CELL_TEXT, age(work, "started_at", now));
	table_add(table, CELL_PROSE, json_get_text(work, "summary"));
}

static void add_board(Table *table, const json_t *board, double now)
{
	double common = json_get_number(board, "noise_common"),
	       own = json_get_number(board, "noise_own");
	const char *problem = json_get_text(board, "problem");
	g_autofree char *state = g_strdelimit(g_strdup(json_get_text(board, "state")), "_", ' ');

	table_add(table, CELL_TEXT, json_get_text(board, "name"));
	table_take(table, CELL_NUMBER,
		   isfinite(common) ? g_strdup_printf("%.1f%%", 100 * hypot(common, own)) : NULL);
	table_take(table, CELL_TEXT, age(board, "worked_at", now));
	table_take(table, CELL_PROSE, g_strconcat(state, problem ? ": " : "", problem, NULL));
}

static void add_message(Table *table, const json_t *message, G_GNUC_UNUSED double now)
{
	const char *problem = json_get_text(message, "problem");

	table_add(table, CELL_TEXT, json_get_text(message, "job"));
	table_add(table, CELL_TEXT, json_get_text(message, "recipient"));
	table_take(table, CELL_NUMBER, number(message, "tries"));
	table_take(
		table, CELL_PROSE,
		g_strconcat(json_get_text(message, "state"), problem ? ": " : "", problem, NULL));
}

typedef struct {
	const char *heading, *key;
	const char *columns[6];
	void (*add)(Table *table, const json_t *row, double now);
} Section;

static void add_section(Document *document, const Section *section, const json_t *owner, double now)
{
	const json_t *rows = json_object_get(owner, section->key);
	g_autoptr(Table) table = table_new(section->columns);

	if (json_array_size(rows) == 0)
		return;
	for (size_t i = 0; i < json_array_size(rows); i++) {
		table_start_row(table);
		section->add(table, json_array_get(rows, i), now);
	}
	document->format->heading(document, section->heading);
	document->format->table(document, table);
}

char *status_to_text(const json_t *status, double now, bool color)
{
	static const Section sections[] = {
		{"Jobs", "jobs", {"job", "baseline", "behind", "fetched", "state"}, add_job},
		{"Hunts", "hunts", {"hunt", "job", "kind", "range", "state"}, add_hunt},
		{"Work in hand", "work", {"on", "hunt", "started", "step"}, add_work},
		{"Boards", "boards", {"board", "noise", "last run", "state"}, add_board},
	};
	static const Section messages = {
		"Outbox", "messages", {"job", "to", "tries", "state"}, add_message};
	const json_t *outbox = json_object_get(status, "outbox");
	Document document = {&document_text, g_string_new(NULL), color};
	g_autofree char *summary = g_strdup_printf(
		"%s daemon is running. Outbox: %d waiting, %d failed, %d sent in the last day.",
		json_get_flag(status, "daemon") ? "A" : "No",
		(int)json_get_integer(outbox, "waiting"), (int)json_get_integer(outbox, "failed"),
		(int)json_get_integer(outbox, "sent"));

	document.format->paragraph(&document, summary);
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		add_section(&document, &sections[i], status, now);
	add_section(&document, &messages, outbox, now);
	return g_string_free(document.out, FALSE);
}
