#include "report/phrase.h"

#include "job/timed.h"
#include "report/quantity.h"
#include "store/names.h"
#include "sys/text.h"

#include <math.h>

char *phrase_change(SearchChange change)
{
	if (!(change.low < change.high))
		return format_percent(change.change);

	g_autofree char *estimate = format_percent(change.change);
	g_autofree char *interval = format_interval(change.low, change.high);
	return g_strjoin(" ", estimate, interval, NULL);
}

static char *phrase_value_amount(const ReportFinding *finding)
{
	const Quantity *quantity = &finding->quantity;
	g_autofree char *change = phrase_change(finding->change);
	g_autofree char *before = quantity_format(quantity, finding->before);
	g_autofree char *after = quantity_format(quantity, finding->after);

	if (!(finding->before > 0 && finding->after > 0))
		return g_strconcat(change, ".", NULL);
	if (quantity->higher_is_better)
		return g_strdup_printf("From %s to %s, and higher is better. As a cost that is %s: "
				       "a score that halves costs 100%% more.",
				       before, after, change);
	return g_strdup_printf("%s, from %s to %s%s%s.", change, before, after,
			       quantity_basis(quantity),
			       quantity->score ? "; lower is better" : "");
}

/* Its change is a ratio to the half sample that stands in for none, and would only mislead. */
static bool is_new(const ReportFinding *finding)
{
	return finding->function && finding->before == 0 && finding->after > 0;
}

char *phrase_finding_percent(const ReportFinding *finding)
{
	return is_new(finding) ? g_strdup("new") : format_percent(finding->change.change);
}

char *phrase_finding_change(const ReportFinding *finding)
{
	return is_new(finding) ? g_strdup("new") : phrase_change(finding->change);
}

char *phrase_effect(const ReportFinding *finding)
{
	const char *name = finding->benchmark->name;
	g_autofree char *benchmark = g_strconcat(is_timed_build(name) ? "the build of " : "",
						 timed_build_benchmark(name), NULL);
	const Metric *metric = finding->metric;

	if (finding->kind == SEARCH_CRASHES)
		return g_strdup_printf("%s crashes", benchmark);
	if (finding->kind == SEARCH_ANSWERS_WRONGLY)
		return g_strdup_printf("%s gives wrong output", benchmark);
	if (finding->kind == SEARCH_TIMES_OUT)
		return g_strdup_printf("%s runs out of time", benchmark);
	if (report_finding_is_value(finding) && metric != &metric_build_time)
		return phrase_value_effect(finding);

	g_autofree char *size = format_magnitude(finding->change.change);
	const char *verb = finding->status == SEARCH_INCONCLUSIVE ? "may be" : "is";
	GString *effect = g_string_new(finding->function ? finding->short_function : benchmark);

	if (finding->status == SEARCH_DISMISSED)
		g_string_append(effect, " has not regressed");
	else if (is_new(finding))
		g_string_append_printf(effect, " %s %s", verb, metric->appeared);
	else
		g_string_append_printf(effect, " %s %s %s", verb, size,
				       finding->change.change >= 0 ? metric->worse
								   : metric->better);
	if (finding->function)
		g_string_append_printf(effect, " in %s", benchmark);
	return g_string_free(effect, FALSE);
}

char *phrase_title(const Report *report)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *effect = phrase_effect(first);
	g_autofree char *fix = report_fixed_by(report) ? phrase_fix(first) : NULL;
	GString *title = g_string_new(effect);

	if (report_names_commit(report))
		g_string_append_printf(title, " after %s %.*s", report->component, REPORT_SHORT_ID,
				       report->commit.id);
	else
		g_string_append_printf(title, " over %s %.*s..%.*s", report->component,
				       REPORT_SHORT_ID, first->last_good.id, REPORT_SHORT_ID,
				       report->commit.id);
	if (report->finding_count > 1)
		g_string_append_printf(title, " (and %zu more)", report->finding_count - 1);
	if (fix)
		g_string_append_printf(title, ", since %s", fix);
	return g_string_free(title, FALSE);
}

char *phrase_verdict(const Report *report)
{
	const ReportFinding *first = report->findings[0];
	g_autofree char *title = phrase_title(report);
	const char *ending = "";

	if (report_fixed_by(report))
		return g_strconcat(title, ".", NULL);
	if (report->status == SEARCH_CONFIRMED && report_is_layout_effect(report))
		ending = ", a layout effect: the commit only moved the code";
	else if (report_is_luck(report))
		ending = ", by layout luck: other layouts of the same code do not show it";
	else if (report->status == SEARCH_CONFIRMED && report_finding_is_hidden(first))
		ending = ", though the benchmark as a whole hides it";
	else if (report_is_real(report) && (first->hunt->has_claims ||
					    (first->hunt->compares_ends && !first->hunt->is_trial)))
		ending = "";
	else if (report->status == SEARCH_NARROWED)
		ending = "; commits that cannot be measured hide the culprit";
	else if (report->status == SEARCH_GRADUAL)
		ending = ", in steps that each stay under the threshold";
	else if (report->status == SEARCH_INCONCLUSIVE)
		ending = "; the hunt ended before it could tell";
	return g_strconcat(title, ending, ".", NULL);
}

static void append_benchmark_change(GString *text, const ReportFinding *finding)
{
	g_autofree char *change = phrase_change(finding->benchmark_change);
	double threshold = finding->hunt->thresholds.benchmark_threshold;

	g_string_append_printf(text, " The whole benchmark: %s", change);
	if (report_finding_is_hidden(finding))
		g_string_append_printf(text, ", under its %g%% threshold", threshold * 100);
	else if (finding->hidden)
		g_string_append_printf(text, ", which may or may not pass its %g%% threshold",
				       threshold * 100);
	g_string_append_c(text, '.');
}

static void append_share(GString *text, const ReportFinding *finding)
{
	g_autofree char *share = format_magnitude(finding->share);
	g_autofree char *loss = format_magnitude(finding->loss);

	if (!(finding->loss > 0))
		return;
	if (finding->share > 0)
		g_string_append_printf(text, " It was %s of the benchmark, so it adds %s to that.",
				       share, loss);
	else
		g_string_append_printf(text, " It adds %s to the benchmark.", loss);
}

/* What a function of the toolchain means for the whole build. */
static void append_build_change(GString *text, const ReportFinding *finding)
{
	g_autofree char *share = format_magnitude(finding->share);
	g_autofree char *whole = phrase_change(finding->benchmark_change);

	if (finding->share > 0)
		g_string_append_printf(text, " It had %s of the build's samples.", share);
	g_string_append_printf(text, " The build time: %s.", whole);
}

char *phrase_amount(const ReportFinding *finding)
{
	if (report_finding_is_failure(finding))
		return NULL;
	if (report_finding_is_value(finding))
		return phrase_value_amount(finding);

	g_autofree char *change = phrase_finding_change(finding);
	GString *text = g_string_new(change);

	text->str[0] = g_ascii_toupper(text->str[0]);
	if (finding->before > 0 || finding->after > 0) {
		g_autofree char *before = format_number(finding->before);
		g_autofree char *after = format_number(finding->after);

		g_string_append_printf(text, ", from %s to %s %s", before, after,
				       finding->metric->unit_of_mean);
	}
	g_string_append_c(text, '.');
	if (finding->metric == &metric_build_samples) {
		append_build_change(text, finding);
	} else if (finding->function) {
		append_share(text, finding);
		append_benchmark_change(text, finding);
	}
	return g_string_free(text, FALSE);
}

/* A test stops when its runs look bad enough, so those runs tend to overstate the change. */
static char *origin_of_size(const ReportFinding *finding)
{
	if (!finding->size_pair_count)
		return g_strdup("The change is from those same pairs, which tend to overstate it.");
	return g_strdup_printf("The change and its 95%% interval are from %u further pairs, made "
			       "after the verdict.",
			       finding->size_pair_count);
}

static char *certainty_of_culprit(const ReportFinding *finding)
{
	const char *parent = finding->last_good.id;
	g_autofree char *pairs =
		format_count(finding->pair_count - finding->size_pair_count, "fresh pair");

	if (!metric_needs_runs(finding->metric))
		return g_strdup_printf("Exact: read from the builds of this commit and of the one "
				       "before it, %.*s.",
				       REPORT_SHORT_ID, parent);
	if (report_finding_is_failure(finding))
		return g_strdup_printf("Confirmed on %s of runs; the commit before it, %.*s, "
				       "runs correctly.",
				       pairs, REPORT_SHORT_ID, parent);

	g_autofree char *size = origin_of_size(finding);
	return g_strdup_printf("Confirmed on %s of runs against the commit before it, %.*s, each "
			       "back to back on one board. %s",
			       pairs, REPORT_SHORT_ID, parent, size);
}

static char *as_sentence(const char *text)
{
	if (!text || !*text)
		return g_strdup("");
	return g_strdup_printf("%c%s%s", g_ascii_toupper(text[0]), text + 1,
			       g_str_has_suffix(text, ".") ? "" : ".");
}

char *phrase_certainty(const ReportFinding *finding)
{
	if ((finding->status == SEARCH_CONFIRMED && !finding->hunt->has_claims) ||
	    (finding->status == SEARCH_IMPROVED && finding->candidate_count == 1))
		return certainty_of_culprit(finding);

	bool is_reproduced = finding->hunt->has_claims && finding->status <= SEARCH_GRADUAL;
	g_autofree char *reason = as_sentence(
		is_reproduced ? "it shows again on fresh builds of both sides" : finding->reason);
	if (!finding->pair_count)
		return g_steal_pointer(&reason);

	g_autofree char *pairs =
		format_count(finding->pair_count - finding->size_pair_count, "pair");
	g_autofree char *size = finding->size_pair_count ? origin_of_size(finding) : NULL;
	char *text =
		g_strdup_printf("%s Measured on %s of runs. %s", reason, pairs, size ? size : "");

	return g_strstrip(text);
}

char *phrase_fix(const ReportFinding *finding)
{
	if (!finding->fixed_by.id)
		return NULL;
	return g_strdup_printf("%s by %.*s", finding->is_reverted ? "reverted" : "fixed",
			       REPORT_SHORT_ID, finding->fixed_by.id);
}

static const char *triage_in_words(const char *triage)
{
	return g_str_equal(triage, "wont_fix") ? "will not fix" : triage;
}

char *phrase_triage(const Report *report)
{
	GString *text = g_string_new(NULL);

	for (const char *const *state = triage_names; *state; state++) {
		size_t count = 0;

		for (size_t i = 0; i < report->finding_count; i++)
			count += g_strcmp0(report->findings[i]->triage, *state) == 0;
		if (count == report->finding_count)
			g_string_append(text, triage_in_words(*state));
		else if (count)
			g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "", count,
					       triage_in_words(*state));
	}
	return g_string_free(text, FALSE);
}

char *phrase_decision(const ReportFinding *finding)
{
	if (!finding->triage || (g_str_equal(finding->triage, "open") && !finding->triaged_at))
		return NULL;

	g_autofree char *time = text_time(finding->triaged_at);
	GString *text = g_string_new(triage_in_words(finding->triage));
	if (finding->triage_note)
		g_string_append_printf(text, ": %s", finding->triage_note);
	if (finding->triaged_by && finding->triaged_at)
		g_string_append_printf(text, " (by %s at %s)", finding->triaged_by, time);
	return g_string_free(text, FALSE);
}
