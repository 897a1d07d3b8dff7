/* All findings, the newest first, a page of whole commits at a time. */
#include "report/render.h"
#include "store/names.h"
#include "web/cards.h"
#include "web/parts.h"

enum { USUAL_LIMIT = 25, LIMIT_IN_JSON = 50, MOST_COMMITS = 500 };

static const void *load_findings(Page *page, GError **error)
{
	const ReportQuery query = {
		.job = page_text(page, "job"),
		.status = page_text(page, "status"),
		.triage = page_text(page, "triage"),
		/* Only a real regression is triaged; the others would all seem open. */
		.only_real = page_text(page, "triage") != NULL,
		.before = page_number(page, "before", 0),
		.limit = page_number(page, "limit", page->wants_json ? LIMIT_IN_JSON : USUAL_LIMIT),
	};
	int64_t *older = arena_array(page->arena, int64_t, 0);

	if (query.job && !page_find_job(page, query.job, error))
		return NULL;
	return cards_load(page, query, older, error) ? older : NULL;
}

static json_t *findings_to_json(Page *page, const void *older)
{
	json_t *findings = reports_to_json(page->reports);
	int64_t cursor = *(const int64_t *)older;

	json_object_set_new(findings, "older", cursor ? json_integer(cursor) : json_null());
	return findings;
}

static void write_findings(Page *page, const void *view)
{
	int64_t older = *(const int64_t *)view;

	part_trail(page, NULL);
	part_title(page, "Findings", NULL);
	html_add(page->out, "<form class=\"fields\">");
	part_select_job(page, "any", page_text(page, "job"));
	part_select(page, "status", "any", status_names, page_text(page, "status"));
	part_select(page, "triage", "any", triage_names, page_text(page, "triage"));
	html_add(page->out, "<button>Filter</button></form>\n");
	cards_write(page, "No finding matches.");
	html_add(page->out, "<p class=\"buttons\">");
	part_button(page, "Newest",
		    page_text(page, "before") ? page_url_with(page, "before", NULL, NULL) : NULL);
	part_button(page, "Older",
		    older ? page_url_with(page, "before", page_id(page, older), NULL) : NULL);
	html_add(page->out, "</p>\n");
}

const PageKind findings_page = {
	"findings",
	.parameters = {{"job", PARAMETER_TEXT},
		       {"status", PARAMETER_CHOICE, .choices = status_names},
		       {"triage", PARAMETER_CHOICE, .choices = triage_names},
		       {"before", PARAMETER_NUMBER},
		       {"limit", PARAMETER_NUMBER, .most = MOST_COMMITS}},
	load_findings,
	write_findings,
	findings_to_json,
};
