#include "review/comment.h"

#include "report/overview.h"
#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

enum { MOST_LISTED = 5, QUOTE_LIMIT = 300 };

#define ZERO_WIDTH_SPACE "\u200b"

/*
 * Code on one line is not rendered, and starts no quick action on GitLab. Bots read a comment's
 * source, so a mention is broken up too.
 */
static void quote(GString *out, const char *untrusted)
{
	g_autofree char *line = text_clean_line(untrusted ? untrusted : "", QUOTE_LIMIT);
	g_autoptr(GString) text = g_string_new(g_strdelimit(g_strstrip(line), "`", '\''));

	g_string_replace(text, "@", "@" ZERO_WIDTH_SPACE, 0);
	g_string_append_printf(out, "`%s`", text->len ? text->str : " ");
}

static void add_item(GString *out, char *untrusted)
{
	g_string_append(out, "- ");
	quote(out, untrusted);
	g_string_append_c(out, '\n');
	g_free(untrusted);
}

static void add_rest(GString *out, size_t count)
{
	if (count > MOST_LISTED)
		g_string_append_printf(out, "- and %zu more\n", count - MOST_LISTED);
}

static void add_culprit(GString *out, const Report *report)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *effect = phrase_effect(first);

	g_string_append_printf(out, "- %s ", report->commit.id);
	quote(out, report->commit.subject);
	g_string_append(out, ": ");
	quote(out, effect);
	if (!report_finding_is_failure(first)) {
		g_autofree char *change = phrase_finding_change(first);

		g_string_append_printf(out, ", %s", change);
	}
	if (report->finding_count > 1)
		g_string_append_printf(out, ", and %zu more", report->finding_count - 1);
	g_string_append_c(out, '\n');
}

static void describe_regressions(Comment *comment, const Reports *reports)
{
	const char *culprit = NULL;
	size_t count = 0;

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];
		bool is_named = report->status == SEARCH_CONFIRMED;

		if (!report_is_real(report) || count++ >= MOST_LISTED)
			continue;
		if (is_named)
			add_culprit(comment->details, report);
		else
			add_item(comment->details, phrase_title(report));
		if (is_named && !culprit)
			culprit = report->commit.id;
	}
	add_rest(comment->details, count);
	comment->summary =
		culprit ? g_strdup_printf("Regressed at %.12s%s", culprit,
					  count > 1 ? " and elsewhere" : "")
			: g_strdup("Regressed, but no single commit is proven to be the cause");
}

static void describe_doubts(Comment *comment, const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);

	for (unsigned i = 0; i < MIN(doubts->len, MOST_LISTED); i++)
		add_item(comment->details, g_strdup(g_array_index(doubts, Doubt, i).text));
	add_rest(comment->details, doubts->len);
	if (doubts->len == 0)
		add_item(comment->details, verdict_headline(reports));
	comment->summary = g_strdup("Could not tell whether it regresses");
}

Comment comment_of_reports(const Reports *reports, const char *component)
{
	const ReportHunt *hunt = reports->hunts[0];
	RangeVerdict verdict = reports_verdict(reports);
	Comment comment = {verdict_name(verdict), .details = g_string_new(NULL)};

	for (size_t i = 0; i < hunt->component_count; i++)
		if (g_strcmp0(hunt->components[i].name, component) == 0)
			comment.base = g_strdup(hunt->good[i]);
	if (verdict == VERDICT_REGRESSED) {
		comment.state = CHECK_STATE_FAILED;
		describe_regressions(&comment, reports);
	} else if (verdict == VERDICT_UNPROVEN) {
		comment.state = CHECK_STATE_UNDECIDED;
		describe_doubts(&comment, reports);
	} else {
		comment.state = CHECK_STATE_PASSED;
		comment.summary =
			g_strdup_printf("No regression in %zu benchmark%s", hunt->benchmark_count,
					hunt->benchmark_count == 1 ? "" : "s");
	}

	g_autofree char *geomean = phrase_geomean(reports);
	if (geomean)
		g_string_append_printf(comment.details, "%s%s\n", comment.details->len ? "\n" : "",
				       geomean);
	return comment;
}

Comment comment_of_trouble(const char *problem)
{
	Comment comment = {"trouble", CHECK_STATE_UNDECIDED, g_strdup("Could not be tried"),
			   .details = g_string_new(NULL)};

	add_item(comment.details, text_redact(problem));
	return comment;
}

void comment_clear(Comment *comment)
{
	g_free(comment->summary);
	g_free(comment->base);
	g_string_free(comment->details, TRUE);
}

char *comment_text(const Comment *comment, const char *job, const char *head, const char *link)
{
	GString *out = g_string_new(NULL);

	g_string_printf(out, "**%s.** Job `%s`, at %s", comment->summary, job, head);
	if (comment->base)
		g_string_append_printf(out, " merged into %s", comment->base);
	g_string_append_printf(out, ".\n%s%s", comment->details->len ? "\n" : "",
			       comment->details->str);
	if (link)
		g_string_append_printf(out, "\n[Details](<%s>)\n", link);
	return g_string_free(out, FALSE);
}
