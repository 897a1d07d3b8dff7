#include "report/cause.h"

#include "render/number.h"
#include "report/address.h"
#include "report/layout_pass.h"
#include "report/phrase.h"
#include "report/quantity.h"
#include "state/paths.h"
#include "sys/json.h"

#include <math.h>

/* Each finding of a report has its own outcomes, but a reader wants those of the largest. */
enum { MOST_SHOWN = 5 };

static SearchChange over_layouts(const CauseLayout *layout)
{
	Estimate all = layouts_estimate(layout->layouts, layout->count);
	double margin = size_margin(all);

	return (SearchChange){expm1(all.mean), expm1(all.mean - margin), expm1(all.mean + margin)};
}

/* On x86-64 and aarch64, compilers put functions at multiples of 16 bytes if they align at all. */
static bool moved_loops(const CauseLayout *layout)
{
	for (size_t i = 1; i < layout->count; i++)
		if (layout->layouts[i].after_at % 16 != layout->layouts->after_at % 16)
			return true;
	return false;
}

static bool is_pending(const Cause *cause, const CauseState *state)
{
	return state->is_due && cause->is_running;
}

static bool any_is_pending(const Cause *cause)
{
	return is_pending(cause, &cause->layout.state) || is_pending(cause, &cause->pass.state) ||
	       is_pending(cause, &cause->revert.state);
}

static const char *why_untested(const Cause *cause, const CauseState *state)
{
	if (is_pending(cause, state))
		return "it is under way";
	if (state->is_due)
		return cause->problem ? cause->problem : "it was stopped";
	return state->reason ? state->reason : "nobody has asked for it";
}

/* Layouts in which the commit gains at least half of what it was found to lose. */
static size_t count_reversals(const CauseLayout *layout, double size)
{
	size_t count = 0;

	for (size_t i = 0; i < layout->count; i++)
		count += layout->layouts[i].mean < -size / 2;
	return count;
}

static char *say_layout(const ReportFinding *finding)
{
	const CauseLayout *layout = &finding->cause->layout;
	double size = log1p(finding->change.change);

	if (layout->outcome == LAYOUT_NOT_TESTED)
		return NULL;

	g_autofree char *change = phrase_change(over_layouts(layout));

	if (layout->outcome == LAYOUT_SURVIVES)
		return g_strdup_printf(moved_loops(layout)
					       ? "Not layout: over %zu shuffled layouts it is %s."
					       : "Not where its functions lie: over %zu shuffled "
						 "layouts it is %s, but no loop moved within them.",
				       layout->count, change);

	GString *text = g_string_new(NULL);

	g_string_printf(text, "Layout luck: over %zu shuffled layouts the change is %s.",
			layout->count, change);
	if (count_reversals(layout, size))
		g_string_append_printf(text, " In %zu of them the commit is the faster side.",
				       count_reversals(layout, size));
	if (layout->alignment)
		g_string_append_printf(text, " Compiling with %s cures it.", layout->alignment);
	else if (layout->is_incurable)
		g_string_append(text, " Aligning loops or functions does not cure it.");
	return g_string_free(text, FALSE);
}

static bool read_pass(const CausePass *pass, PassResult *result, Arena *arena)
{
	return pass->details &&
	       record_from_json(RECORD(PassResult), result, pass->details, arena, NULL);
}

static char *say_pass(const CausePass *pass)
{
	g_autoptr(Arena) arena = arena_new();
	PassResult result;

	return pass->name && read_pass(pass, &result, arena) ? pass_summary(&result) : NULL;
}

static char *say_revert(const CauseRevert *revert)
{
	static const char *const outcomes[] = {[REVERT_CURES] = "cures it",
					       [REVERT_DOES_NOT_CURE] = "does not cure it",
					       [REVERT_CONFLICTS] = "conflicts"};
	const char *reason = revert->state.reason;

	if (revert->outcome == REVERT_NOT_TESTED)
		return NULL;
	return g_strdup_printf("Reverting the commit on the tip %s%s%s.", outcomes[revert->outcome],
			       reason ? ": " : "", reason ? reason : "");
}

static void append_sentence(GString *text, char *sentence)
{
	if (sentence)
		g_string_append_printf(text, "%s%s", text->len ? " " : "", sentence);
	g_free(sentence);
}

static char *say_what_is_missing(const ReportFinding *finding)
{
	const Cause *cause = finding->cause;
	const CauseState *layout = &cause->layout.state;

	if (any_is_pending(cause))
		return g_strdup("Experiments are under way, and their outcome will follow.");
	if (layout->needs_flags || cause->pass.state.needs_flags)
		return g_strdup_printf(
			"To have %s looked into, let the job pass $BISECT_CFLAGS to the compiler "
			"and $BISECT_LDFLAGS to the linker of the measured code, and run `bisect "
			"explain %.*s`.",
			!layout->needs_flags            ? "the compiler's passes"
			: cause->pass.state.needs_flags ? "layout and the compiler's passes"
							: "layout",
			REPORT_SHORT_ID, finding->first_bad.id);
	if (cause->experiment && cause->layout.outcome == LAYOUT_NOT_TESTED && !layout->is_moot)
		return g_strdup_printf("Whether it is layout is not known: %s.",
				       why_untested(cause, layout));
	return NULL;
}

char *cause_summary(const ReportFinding *finding)
{
	const Cause *cause = finding->cause;

	if (!cause)
		return NULL;

	GString *text = g_string_new(NULL);

	append_sentence(text, say_layout(finding));
	append_sentence(text, say_pass(&cause->pass));
	append_sentence(text, say_revert(&cause->revert));
	append_sentence(text, say_what_is_missing(finding));
	return g_string_free(text, text->len == 0);
}

static char *list_layouts(const CauseLayout *layout)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < layout->count; i++) {
		g_autofree char *change = format_percent(expm1(layout->layouts[i].mean));

		g_string_append_printf(text, "%s%s", i ? ", " : "", change);
	}
	return g_string_free(text, FALSE);
}

static char *describe_tip(const CauseRevert *revert)
{
	if (!revert->tip || !isfinite(revert->gain))
		return g_strndup(revert->tip, REPORT_SHORT_ID);

	g_autofree char *change =
		phrase_change((SearchChange){revert->gain, revert->low, revert->high});
	g_autofree char *pairs = format_count(revert->pairs, "pair");

	return g_strdup_printf("%.*s, which is %s against its revert%s%s", REPORT_SHORT_ID,
			       revert->tip, change, revert->pairs ? ", in " : "",
			       revert->pairs ? pairs : "");
}

/* Takes over `outcome`. */
static void add_outcome(Table *facts, const char *label, const Cause *cause,
			const CauseState *state, char *outcome)
{
	if (!outcome && !state->is_moot)
		outcome = g_strdup_printf("%s: %s.", state->was_had ? "No answer" : "Not tested",
					  why_untested(cause, state));
	table_take_fact(facts, label, CELL_PROSE, outcome);
}

static void write_outcomes(Document *document, const ReportFinding *finding, bool names_place)
{
	const Cause *cause = finding->cause;
	g_autoptr(Table) facts = table_new(NULL);
	g_autofree char *place = phrase_place(finding);

	add_outcome(facts, "Layout", cause, &cause->layout.state, say_layout(finding));
	table_take_fact(facts, "Each layout", CELL_PROSE, list_layouts(&cause->layout));
	add_outcome(facts, "Pass", cause, &cause->pass.state, say_pass(&cause->pass));
	add_outcome(facts, "Revert", cause, &cause->revert.state, say_revert(&cause->revert));
	table_take_fact(facts, "The tip", CELL_PROSE, describe_tip(&cause->revert));
	if (names_place)
		document_section(document, facts, "Experiments: %s%s%s", place ? place : "",
				 place ? " in " : "", finding->benchmark->name);
	else
		document_section(document, facts, "Experiments");
}

/* On a page by its path, to be linked; elsewhere by whatever leads its reader to it. */
static char *name_archive(const ReportHunt *hunt, const char *archive, const RenderOptions *options)
{
	if (!archive || options->root)
		return g_strdup(archive);
	if (hunt->dashboard_url && (options->travels || !options->state))
		return address_of_file(hunt, archive);
	return options->state ? state_resolve(options->state, archive) : g_strdup(archive);
}

static void write_pass(Document *document, const ReportFinding *finding,
		       const RenderOptions *options)
{
	g_autofree char *archive = name_archive(
		finding->hunt, json_get_text(finding->cause->pass.details, "archive"), options);
	g_autoptr(Arena) arena = arena_new();
	PassResult result;

	if (!read_pass(&finding->cause->pass, &result, arena) || !result.before.command)
		return;
	document_heading(document, "Inside the compiler: %s", finding->short_function);
	layout_pass(document, &result, archive, options);
}

void layout_cause(Document *document, const Report *report, const RenderOptions *options)
{
	for (size_t i = 0, shown = 0; i < report->finding_count && shown < MOST_SHOWN; i++) {
		const ReportFinding *finding = report->findings[i];

		if (finding->cause && finding->cause->experiment) {
			write_outcomes(document, finding, report->finding_count > 1);
			if (finding->cause->pass.details)
				write_pass(document, finding, options);
			shown++;
		}
	}
}

char *cause_sequel_to_text(const Report *report, const char *title)
{
	Document document = {&document_text, g_string_new(NULL)};
	GString *text = g_string_new(title);

	g_string_append_c(text, '.');
	append_sentence(text, cause_summary(report->findings[0]));
	if (report_is_luck(report))
		g_string_append(text, " Nothing is asked of the commit's author.");
	document_take_paragraph(&document, g_string_free(text, FALSE));
	layout_cause(&document, report, &(RenderOptions){0});
	return g_string_free(document.out, FALSE);
}

static json_t *reason_to_json(const Cause *cause, const CauseState *state, bool has_outcome)
{
	return json_text(has_outcome ? state->reason : why_untested(cause, state));
}

static json_t *layout_to_json(const Cause *cause)
{
	const CauseLayout *layout = &cause->layout;
	SearchChange all = layout->count ? over_layouts(layout) : (SearchChange){NAN, NAN, NAN};
	json_t *each = json_array();

	for (size_t i = 0; i < layout->count; i++)
		json_array_append_new(each, json_finite(expm1(layout->layouts[i].mean)));
	return change_add_to_json(json_pack("{s:o,s:o,s:b,s:b,s:o}", "reason",
					    reason_to_json(cause, &layout->state, layout->outcome),
					    "layouts", each, "moved_loops", moved_loops(layout),
					    "reordered", layout->is_reordered, "alignment",
					    json_text(layout->alignment)),
				  all);
}

static json_t *revert_to_json(const Cause *cause)
{
	const CauseRevert *revert = &cause->revert;
	json_t *details = json_pack("{s:o,s:o,s:i}", "reason",
				    reason_to_json(cause, &revert->state, revert->outcome), "tip",
				    json_text(revert->tip), "pairs", revert->pairs);

	return change_add_to_json(details, (SearchChange){revert->gain, revert->low, revert->high});
}

static json_t *pass_to_json(const Cause *cause)
{
	const CausePass *pass = &cause->pass;
	json_t *details = pass->details ? json_deep_copy(pass->details) : json_object();

	json_object_set_new(details, "reason", reason_to_json(cause, &pass->state, pass->name));
	return details;
}

json_t *cause_to_json(const ReportFinding *finding)
{
	const Cause *cause = finding->cause;
	g_autofree char *summary = cause_summary(finding);

	if (!cause)
		return json_null();
	return json_pack("{s:s,s:o,s:s,s:o,s:b,s:o,s:o,s:o}", "layout",
			 layout_outcome_names[cause->layout.outcome], "pass",
			 json_text(cause->pass.name), "revert",
			 revert_outcome_names[cause->revert.outcome], "summary", json_text(summary),
			 "pending", any_is_pending(cause), "layout_details", layout_to_json(cause),
			 "pass_details", pass_to_json(cause), "revert_details",
			 revert_to_json(cause));
}
