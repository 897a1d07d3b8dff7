#include "actions/status.h"
#include "cli/cli.h"
#include "render/document.h"
#include "store/names.h"
#include "sys/array.h"
#include "sys/text.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

static char *age(double then)
{
	g_autofree char *span = then ? text_duration(MAX((double)time(NULL) - then, 0)) : NULL;

	return span ? g_strconcat(span, " ago", NULL) : g_strdup("never");
}

static char *number(int64_t value)
{
	return g_strdup_printf("%" G_GINT64_FORMAT, value);
}

static char *first_line(const char *text)
{
	return text ? g_strndup(text, strcspn(text, "\n")) : NULL;
}

static void add_job(Table *table, const StatusJob *job)
{
	g_autofree char *problem = first_line(job->problem);

	table_start_row(table);
	table_add(table, CELL_TEXT, job->name);
	table_take(table, CELL_CODE, g_strndup(job->baseline, 12));
	table_take(table, CELL_NUMBER, job->baseline ? number(job->behind.value) : NULL);
	table_take(table, CELL_TEXT, age((double)job->looked_at.value));
	table_take(table, CELL_PROSE,
		   g_strconcat(job->stalled_at.is_set ? "stalled: " : "",
			       problem ? problem : status_describe_job(job),
			       job->review_problem ? "; " : "",
			       job->review_problem ? job->review_problem : "",
			       job->notice ? "; last notice: " : "", job->notice, NULL));
}

static void add_unjudged(Table *table, const StatusJob *job)
{
	for (const Unjudged *each = job->unjudged; each < ARRAY_END(job->unjudged, job->stuck);
	     each++) {
		table_start_row(table);
		table_add(table, CELL_TEXT, job->name);
		table_add(table, CELL_TEXT, each->benchmark);
		table_take(table, CELL_CODE, g_strdup_printf("%.8s..%.8s", each->from, each->to));
		table_take(table, CELL_PROSE, first_line(each->reason));
	}
}

static void add_hunt(Table *table, const StatusHunt *hunt)
{
	g_autofree char *effort = status_describe_effort(hunt);
	g_autofree char *problem = first_line(hunt->problem);
	const char *pause = status_describe_pause(hunt);

	table_start_row(table);
	table_take(table, CELL_NUMBER, number(hunt->id));
	table_add(table, CELL_TEXT, hunt->job);
	table_add(table, CELL_TEXT, hunt->kind);
	table_take(table, CELL_CODE, g_strdup_printf("%.8s..%.8s", hunt->good, hunt->bad));
	table_take(table, CELL_PROSE,
		   g_strconcat(pause ? pause : "", pause ? "; " : "", effort, problem ? "; " : "",
			       problem, NULL));
}

static void add_work(Table *table, const StatusWork *work)
{
	table_start_row(table);
	table_add(table, CELL_TEXT, work->resource);
	table_take(table, CELL_NUMBER, work->hunt.is_set ? number(work->hunt.value) : NULL);
	table_take(table, CELL_TEXT, status_describe_time(work, (double)time(NULL)));
	table_add(table, CELL_PROSE, work->summary);
}

static void add_board(Table *table, const StatusBoard *board)
{
	double noise = hypot(board->noise_common, board->noise_own);
	g_autofree char *state = g_strdelimit(g_strdup(board_state_names[board->state]), "_", ' ');

	table_start_row(table);
	table_add(table, CELL_TEXT, board->name);
	table_take(table, CELL_NUMBER,
		   isfinite(noise) ? g_strdup_printf("%.1f%%", 100 * noise) : NULL);
	table_take(table, CELL_TEXT, age((double)board->worked_at.value));
	table_take(table, CELL_PROSE, g_strjoin(": ", state, board->problem, NULL));
}

static void add_message(Table *table, const StatusMessage *message)
{
	table_start_row(table);
	table_add(table, CELL_TEXT, message->job);
	table_add(table, CELL_TEXT, message->recipient);
	table_take(table, CELL_NUMBER, number(message->tries));
	table_take(table, CELL_PROSE, g_strjoin(": ", message->state, message->problem, NULL));
}

static void write_section(Document *document, const char *heading, const Table *table)
{
	if (table->rows->len < 2)
		return;
	document->format->heading(document, heading);
	document->format->table(document, table);
}

#define TABLE_OF(...) table_new((const char *[]){__VA_ARGS__, NULL})

static void print_status(const Status *status)
{
	const StatusOutbox *outbox = &status->outbox;
	g_autoptr(GString) text = g_string_new(NULL);
	Document document = {&document_text, text, cli_wants_color()};
	g_autofree char *summary = g_strdup_printf(
		"%s daemon is running. Outbox: %u waiting, %u failed, %u sent in the last day.",
		status->daemon ? "A" : "No", outbox->waiting, outbox->failed, outbox->sent);
	g_autoptr(Table) jobs = TABLE_OF("job", "baseline", "behind", "fetched", "state");
	g_autoptr(Table) unjudged = TABLE_OF("job", "benchmark", "range", "why");
	g_autoptr(Table) hunts = TABLE_OF("hunt", "job", "kind", "range", "state");
	g_autoptr(Table) work = TABLE_OF("on", "hunt", "running for", "step");
	g_autoptr(Table) boards = TABLE_OF("board", "noise", "last run", "state");
	g_autoptr(Table) messages = TABLE_OF("job", "to", "tries", "state");

	for (size_t i = 0; i < status->job_count; i++) {
		add_job(jobs, &status->jobs[i]);
		add_unjudged(unjudged, &status->jobs[i]);
	}
	for (size_t i = 0; i < status->hunt_count; i++)
		add_hunt(hunts, &status->hunts[i]);
	for (size_t i = 0; i < status->work_count; i++)
		add_work(work, &status->work[i]);
	for (size_t i = 0; i < status->board_count; i++)
		add_board(boards, &status->boards[i]);
	for (size_t i = 0; i < outbox->message_count; i++)
		add_message(messages, &outbox->messages[i]);

	document.format->paragraph(&document, summary);
	write_section(&document, "Jobs", jobs);
	write_section(&document, "Commits that are not judged", unjudged);
	write_section(&document, "Hunts", hunts);
	write_section(&document, "Work in hand", work);
	write_section(&document, "Boards", boards);
	write_section(&document, "Outbox", messages);
	fputs(text->str, stdout);
}

static int run_status(int argc, char **argv)
{
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &(CliSyntax){&status_command}, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Store) store = store_open(cli.state, STORE_READ, &error);
	if (!store)
		return cli_fail(&cli, error);
	store_begin(store);

	g_autoptr(Arena) arena = arena_new();
	const Status *status = status_gather(store, arena, cli.state);
	if (!store_commit(store, &error))
		return cli_fail(&cli, error);
	if (cli.json)
		cli_print_json(record_to_json(RECORD(Status), status));
	else
		print_status(status);
	return EXIT_OK;
}

const CliCommand status_command = {"status", "", "Show jobs, work in hand, boards and the outbox",
				   run_status};
