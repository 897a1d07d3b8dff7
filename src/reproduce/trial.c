#include "reproduce/trial.h"

#include "actions/request.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "report/verdict.h"

void trial_clear(Trial *trial)
{
	g_clear_pointer(&trial->reports, g_ptr_array_unref);
}

static bool have_same_points(const ManifestClaim *one, const ManifestClaim *other)
{
	return g_strv_equal(one->good, other->good) && g_strv_equal(one->bad, other->bad);
}

static const char *status_if_real(const ManifestClaim *claim)
{
	if (g_strcmp0(claim->status, "confirmed") == 0)
		return NULL;
	return g_strcmp0(claim->status, "gradual") == 0 ? "gradual" : "narrowed";
}

/* The claims about the same two points as the one at `index`; none if an earlier one is. */
static GArray *claims_led_by(const Manifest *manifest, size_t index)
{
	GArray *claims = g_array_new(FALSE, FALSE, sizeof(HuntClaim));

	for (size_t i = 0; i < manifest->claim_count; i++) {
		HuntClaim claim = {manifest->claims[i].benchmark, manifest->claims[i].function,
				   status_if_real(&manifest->claims[i]), manifest->claims[i].metric,
				   manifest->claims[i].score};

		if (!have_same_points(&manifest->claims[i], &manifest->claims[index]))
			continue;
		if (i < index)
			break;
		g_array_append_val(claims, claim);
	}
	return claims;
}

static bool run_hunt(Trial *trial, Store *store, const char *state, const HuntRequest *request,
		     GError **error)
{
	const ReportQuery query = {.hunt = hunt_request(store, state, request, error),
				   .depth = REPORT_FULL};
	Reports *reports = query.hunt && hunt_await(store, state, query.hunt, error)
				   ? reports_load(store, state, &query, error)
				   : NULL;

	if (!reports)
		return false;
	g_ptr_array_add(trial->reports, reports);

	RangeVerdict verdict = reports_verdict(reports);
	if (verdict != VERDICT_CLEAR)
		trial->verdict = MAX(trial->verdict,
				     verdict == VERDICT_REGRESSED ? TRIAL_PRESENT : TRIAL_UNSURE);
	return true;
}

bool trial_run(Trial *trial, const Manifest *manifest, const Job *job, const char *state,
	       const char *fix, GError **error)
{
	g_autoptr(Store) store = store_open(state, STORE_WRITE, error);

	*trial = (Trial){g_ptr_array_new_with_free_func((GDestroyNotify)reports_free)};
	for (size_t i = 0; store && i < manifest->claim_count; i++) {
		const ManifestClaim *claim = &manifest->claims[i];
		g_autoptr(GArray) claims = claims_led_by(manifest, i);
		g_autofree const char **fixed =
			fix ? manifest_point_with(manifest, claim->bad, fix) : NULL;
		const HuntRequest request = {.kind = "reproduce",
					     .job = job,
					     .good = claim->good,
					     .bad = fix ? fixed : claim->bad,
					     .variant = fix ? VARIANT_FIX : VARIANT_NONE,
					     .claims = (const HuntClaim *)claims->data,
					     .claim_count = claims->len};

		if (claims->len && !run_hunt(trial, store, state, &request, error))
			return false;
	}
	return store != NULL;
}

static void add_rows(Table *table, const char *side, const Report *report)
{
	for (const ReportFinding **each = report->findings; *each; each++) {
		const ReportFinding *finding = *each;
		g_autofree char *place = phrase_place(finding);

		table_start_row(table);
		table_add(table, CELL_TEXT, side);
		table_add(table, CELL_TEXT, finding->benchmark->name);
		table_add(table, CELL_CODE, place ? place : "(whole)");
		table_take(table, CELL_NUMBER,
			   report_finding_is_failure(finding)
				   ? g_strdup(report_kind_name(finding->kind))
				   : phrase_finding_change(finding));
		table_take(table, CELL_NUMBER, g_strdup_printf("%u", finding->pair_count));
		table_add(table, CELL_TEXT, report_status_name(finding->status));
		if (!report_is_real(report))
			table_add(table, CELL_PROSE, finding->reason);
	}
}

static void add_trial(Table *table, const char *side, const Trial *trial)
{
	for (guint i = 0; i < trial->reports->len; i++) {
		const Reports *reports = trial->reports->pdata[i];

		for (size_t r = 0; r < reports->count; r++)
			add_rows(table, side, &reports->reports[r]);
	}
}

static const char *conclusion(const Trial *trial, const Trial *fixed)
{
	static const char *const without_fix[] = {
		[TRIAL_ABSENT] = "Not reproduced: the regression is not there on this board.",
		[TRIAL_UNSURE] =
			("Inconclusive: these runs neither show the regression nor rule it "
			 "out. Try a quieter board."),
		[TRIAL_PRESENT] = "Reproduced: the regression is there.",
	};

	if (!fixed)
		return without_fix[trial->verdict];
	if (fixed->verdict == TRIAL_PRESENT)
		return "The fix does not work: the regression is still there.";
	if (trial->verdict != TRIAL_PRESENT)
		return "The fix is untested: the regression did not show here without it either.";
	if (fixed->verdict == TRIAL_UNSURE)
		return "Inconclusive: the regression is there without the fix, and these runs "
		       "cannot tell whether it is with it. Try a quieter board.";
	return "The fix works: the regression is there without it, and gone with it.";
}

char *trial_to_text(const Trial *trial, const Trial *fixed, const RenderOptions *options)
{
	static const char *const headings[] = {"Side",  "Benchmark", "Function", "Change",
					       "Pairs", "Status",    NULL};
	Document document = {&document_text, g_string_new(NULL), options->color};
	const Trial *last = fixed ? fixed : trial;
	g_autoptr(Table) table = table_new(headings);

	for (guint i = 0; i < last->reports->len; i++) {
		const Reports *reports = last->reports->pdata[i];

		for (size_t r = 0; r < reports->count && report_is_real(&reports->reports[r]); r++)
			layout_report(&document, &reports->reports[r], options);
	}
	add_trial(table, "first bad", trial);
	if (fixed)
		add_trial(table, "with the fix", fixed);
	document.format->heading(&document, "Measured afresh against last good");
	document.format->table(&document, table);
	document.format->paragraph(&document, conclusion(trial, fixed));
	return g_string_free(document.out, FALSE);
}

static json_t *merge_reports(const Trial *trial)
{
	static const char *const verdicts[] = {"absent", "inconclusive", "present"};
	json_t *all = reports_to_json(trial->reports->pdata[0]);

	for (guint i = 1; i < trial->reports->len; i++) {
		g_autoptr(json_t) more = reports_to_json(trial->reports->pdata[i]);
		const char *key;
		json_t *list;

		json_object_foreach (more, key, list)
			if (json_is_array(list))
				json_array_extend(json_object_get(all, key), list);
	}
	json_object_set_new(all, "verdict", json_string(verdicts[trial->verdict]));
	return all;
}

json_t *trial_to_json(const Trial *trial, const Trial *fixed)
{
	json_t *document = merge_reports(fixed ? fixed : trial);

	json_object_set_new(document, "conclusion", json_string(conclusion(trial, fixed)));
	if (fixed)
		json_object_set_new(document, "without_fix", merge_reports(trial));
	return document;
}
