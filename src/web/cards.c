#include "web/cards.h"

#include "report/phrase.h"
#include "report/quantity.h"
#include "sys/text.h"
#include "web/parts.h"

const Reports *cards_load(Page *page, ReportQuery query, int64_t *older, GError **error)
{
	size_t most = query.limit++, count;
	const ListedCulprit *listed =
		store_report_culprits(page->store, page->arena, &query, &count);
	const char **commits = arena_array(page->arena, const char *, count);

	for (size_t i = 0; i < MIN(count, most); i++)
		commits[i] = listed[i].commit;
	if (older)
		*older = count > most ? listed[most - 1].newest : 0;
	query.culprits = commits;
	query.limit = 0;
	query.before = 0;
	return page_load_reports(page, &query, error);
}

const Reports *cards_load_open(Page *page, const char *job, unsigned most, GError **error)
{
	enum { MOST_IN_JSON = 30 };
	const ReportQuery open = {.job = job,
				  .triage = "open",
				  .only_real = true,
				  .limit = page->wants_json ? MOST_IN_JSON : most};

	return cards_load(page, open, NULL, error);
}

static const char *finding_url(Page *page, const ReportFinding *finding)
{
	const ReportHunt *hunt = finding->hunt;

	return page_url(page, "finding", finding->first_bad.id, "job", hunt->job, "hunt",
			hunt->is_triaged ? NULL : page_id(page, hunt->id), NULL);
}

/* As the sentence beside it has it: a speed that halves is -50%. */
static const char *size_of(Page *page, const ReportFinding *finding)
{
	if (report_finding_is_failure(finding))
		return "fails";
	if (finding->quantity.higher_is_better)
		return part_percent(
			page, quantity_plain_change(&finding->quantity, finding->change.change));
	return page_keep(page, phrase_finding_percent(finding));
}

static size_t count_in_job(const Report *report, size_t end, const char *job)
{
	size_t count = 0;

	for (size_t i = 0; i < end; i++)
		count += g_str_equal(report->findings[i]->hunt->job, job);
	return count;
}

void cards_write_jobs(Page *page, const Report *report, const char *current)
{
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];
		const char *job = finding->hunt->job;

		if (!count_in_job(report, i, job))
			html_add(page->out, " <a class=\"chip%s\" href=\"%s\">%s <b>%s</b></a>",
				 g_strcmp0(job, current) == 0 ? " current" : "",
				 finding_url(page, finding), job, size_of(page, finding));
	}
}

static void write_byline(Page *page, const Report *report, bool has_other_jobs)
{
	const ReportFinding *first = report->findings[0];

	html_add(page->out, "<p class=\"note\">");
	if (!report_names_commit(report)) {
		part_commit(page, first->last_good.id);
		html_add(page->out, " to ");
	}
	part_commit(page, report->commit.id);
	if (report->author_name)
		html_add(page->out, " %s &middot; %s",
			 page_keep(page, text_clean_line(report->commit.subject, 100)),
			 page_keep(page, text_clean_line(report->author_name, 60)));
	if (has_other_jobs)
		cards_write_jobs(page, report, NULL);
	else
		html_add(page->out, " &middot; %s", first->hunt->job);
	html_add(page->out, "</p>");
}

static void write_tag(Page *page, const char *word, const char *meaning)
{
	html_add(page->out, "<span class=\"state grey\" title=\"%s\">%s</span> ", meaning, word);
}

/* What experiments have shown of the finding that leads the card. */
static void write_cause(Page *page, const Report *report)
{
	const Cause *cause = report->findings[0]->cause;

	if (!cause)
		return;
	if (report_is_luck(report))
		write_tag(page, "layout luck", "The slowdown goes when the code is laid out anew");
	if (cause->pass.name)
		write_tag(page,
			  page_format(page, "pass %s",
				      page_keep(page, text_clean_line(cause->pass.name, 24))),
			  "The compiler pass at which the two versions part");
	if (cause->revert.outcome == REVERT_CURES)
		write_tag(page, "revert cures", "Reverted on the tip, the slowdown goes");
	if (cause->is_running)
		write_tag(page, "experimenting", "Experiments on its cause are under way");
}

static void write_states(Page *page, const Report *report)
{
	const ReportFinding *first = report->findings[0];
	const ReportCommit *fix = report_fixed_by(report);
	const char *triage = page_keep(page, phrase_triage(report));

	html_add(page->out, "<div class=\"states\">");
	if (report_finding_is_hidden(first) && report_is_real(report))
		write_tag(page, "hidden", "The benchmark as a whole does not show it");
	if (report_is_layout_effect(report) && !report_is_luck(report))
		write_tag(page, "layout", "The commit only moved the code");
	write_cause(page, report);
	if (first->is_dropped)
		write_tag(page, "dropped", "It is not in the job's branch");
	if (fix)
		html_add(page->out, "<a class=\"state green\" href=\"%s\" title=\"%s\">%s</a> ",
			 page_url(page, "commit", fix->id, NULL), fix->subject ? fix->subject : "",
			 page_keep(page, phrase_fix(first)));
	else if (!g_str_equal(triage, "open"))
		part_state(page, triage);
	part_state(page, status_names[report->status]);
	html_add(page->out, "</div>");
}

static void write_card(Page *page, const Report *report)
{
	const ReportFinding *first = report->findings[0];
	size_t own = count_in_job(report, report->finding_count, first->hunt->job);
	const char *status = status_names[report->status];

	html_add(page->out, "<li><div class=\"size %s\">%s</div>",
		 report_finding_is_live(first) ? part_tone(status) : "grey", size_of(page, first));
	html_add(page->out, "<div><a class=\"effect\" href=\"%s\" title=\"%s\">%s</a> ",
		 finding_url(page, first), first->function ? first->function : "",
		 page_keep(page, phrase_effect(first)));
	if (own > 1)
		html_add(page->out, "<span class=\"note\">and %zu more</span>", own - 1);
	write_byline(page, report, own < report->finding_count);
	html_add(page->out, "</div>");
	write_states(page, report);
	html_add(page->out, "</li>\n");
}

void cards_write(Page *page, const char *if_none)
{
	if (page->reports->count == 0) {
		part_empty(page, if_none);
		return;
	}
	html_add(page->out, "<ul class=\"cards sheet\">\n");
	for (size_t i = 0; i < page->reports->count; i++)
		write_card(page, &page->reports->reports[i]);
	html_add(page->out, "</ul>\n");
}

void cards_write_open(Page *page, const char *job, int64_t count, size_t most)
{
	bool has_more = count > (int64_t)most;
	const char *all = page_format(page, "All %" G_GINT64_FORMAT " open culprits", count);

	part_heading(page, has_more ? "Newest open findings" : "Open findings", "All findings",
		     page_url(page, "findings", NULL, "job", job, NULL));
	cards_write(page, "No regression is open.");
	if (!has_more)
		return;
	html_add(page->out, "<p class=\"buttons\">");
	part_button(page, all,
		    page_url(page, "findings", NULL, "job", job, "triage", "open", NULL));
	html_add(page->out, "</p>\n");
}
