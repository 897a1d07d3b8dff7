#include "web/triage_form.h"

#include "actions/triage.h"
#include "report/phrase.h"
#include "store/names.h"
#include "sys/text.h"
#include "web/parameters.h"
#include "web/parts.h"

#define EVERY_JOB "every job"

static void write_decisions(Page *page, const Report *report)
{
	Grid grid = part_section(page, NULL, "Finding|State");

	for (size_t i = 0; report->finding_count > 1 && i < report->finding_count; i++) {
		const char *decision = page_keep(page, phrase_decision(report->findings[i]));

		if (!decision)
			continue;
		part_text_cell(&grid, "name", page_keep(page, phrase_effect(report->findings[i])),
			       NULL);
		part_text_cell(&grid, "prose", decision, NULL);
	}
	part_grid_end(&grid);
}

static void write_form(Page *page, const Report *report)
{
	const ReportFinding *first = report->findings[0];

	html_add(page->out,
		 "<form class=\"fields\" method=\"post\" action=\"%s\"><label>findings"
		 "<select name=\"findings\"><option value=\"\">all of this commit in %s</option>"
		 "<option value=\"" EVERY_JOB "\">all of this commit in every job</option>",
		 page_url(page, "finding", report->commit.id, "job", first->hunt->job, NULL),
		 first->hunt->job);
	for (size_t i = 0; report->finding_count > 1 && i < report->finding_count; i++)
		html_add(page->out, "<option value=\"%s\">%s</option>",
			 page_id(page, report->findings[i]->id),
			 page_keep(page, phrase_effect(report->findings[i])));
	html_add(page->out, "</select></label>\n");
	part_select(page, "state", NULL, triage_names,
		    g_str_equal(first->triage, "open") ? "acknowledged" : first->triage);
	html_add(page->out,
		 "<label class=\"grow\">note<input name=\"note\" maxlength=\"%d\"></label>"
		 "<button>Set, as %s</button></form>\n",
		 TRIAGE_LONGEST_NOTE, page->request->user);
}

void triage_form_write(Page *page, const Report *report)
{
	const ReportHunt *hunt = report->findings[0]->hunt;

	if (!hunt->is_triaged || !report_is_real(report))
		return;
	part_heading(page, "Triage", NULL, NULL);
	write_decisions(page, report);
	if (page->site->user_header && page->request->user) {
		write_form(page, report);
		return;
	}
	html_add(page->out,
		 "<p class=\"note\">On the machine that serves this page, set it to acknowledged, "
		 "wont_fix, invalid, fixed or open:</p><p class=\"command\">"
		 "bisect triage %.12s acknowledged --job %s --note 'Why'</p>\n",
		 report->commit.id, page_keep(page, text_shell_word(hunt->job)));
}

static bool choose_findings(const char *findings, TriageChoice *choice, GError **error)
{
	if (g_strcmp0(findings, EVERY_JOB) == 0)
		choice->job = NULL;
	else if (findings &&
		 !g_ascii_string_to_signed(findings, 10, 1, G_MAXINT64, &choice->finding, NULL))
		return page_refuse(error, HTTP_BAD_REQUEST,
				   "\"findings\" must be a finding's id or \"" EVERY_JOB "\".");
	return true;
}

static bool check_choice(Page *page, const TriageChoice *choice, const char *note, GError **error)
{
	const ReportQuery query = {.commit = choice->commit, .job = choice->job};

	if (note && g_utf8_strlen(note, -1) > TRIAGE_LONGEST_NOTE)
		return page_refuse(error, HTTP_BAD_REQUEST,
				   "The note is longer than %d characters.", TRIAGE_LONGEST_NOTE);
	if (!page_load_reports(page, &query, error))
		return false;

	g_autoptr(GPtrArray) chosen = triage_choose(page->reports, choice);
	return chosen->len || page_refuse(error, HTTP_NOT_FOUND, "There is no such regression.");
}

const char *triage_form_submit(Page *page, GError **error)
{
	static const Parameter fields[MOST_PARAMETERS] = {
		{"state", PARAMETER_CHOICE, .required = true, .choices = triage_names},
		{"findings", PARAMETER_TEXT},
		{"note", PARAMETER_TEXT},
	};
	g_autoptr(GHashTable) form = parameters_new();
	const CommitRow *commit = parameters_parse(form, page->request->form, fields, error)
					  ? page_find_commit(page, page->argument, error)
					  : NULL;

	if (!commit)
		return NULL;

	TriageChoice choice = {commit->commit, page_text(page, "job")};
	const char *note = g_hash_table_lookup(form, "note");
	const char *user = page_keep(page, text_clean_line(page->request->user, 0));
	if (!choose_findings(g_hash_table_lookup(form, "findings"), &choice, error) ||
	    !check_choice(page, &choice, note, error) ||
	    !triage_set(page->state, &choice, g_hash_table_lookup(form, "state"), note, user,
			error))
		return NULL;
	return page_url(page, "finding", commit->commit, "job", page_text(page, "job"), NULL);
}
