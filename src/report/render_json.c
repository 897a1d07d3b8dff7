#include "report/render.h"

#include "job/timed.h"
#include "report/address.h"
#include "report/cause.h"
#include "report/overview.h"
#include "report/phrase.h"
#include "report/quantity.h"
#include "report/verdict.h"
#include "store/names.h"

enum { JSON_VERSION = 1 };

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

static json_t *text_taken(char *text)
{
	json_t *value = json_text(text);

	g_free(text);
	return value;
}

json_t *report_point_to_json(const ReportHunt *hunt, const char *const *commits)
{
	json_t *point = json_object();

	for (size_t i = 0; i < hunt->component_count; i++)
		set(point, hunt->components[i].name, json_text(commits[i]));
	return point;
}

static json_t *step_to_json(const ReportStep *step)
{
	return json_pack("{s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:i,s:o,s:o}", "order", step->order,
			 "component", json_text(step->component), "commit",
			 json_text(step->commit.id), "subject", json_text(step->commit.subject),
			 "reason", json_text(step->reason), "failure", json_text(step->failure),
			 "log", json_text(step->log), "same_payload_as", json_text(step->same_as),
			 "runs", step->runs, "value", json_finite(step->cost), "change",
			 json_finite(step->change));
}

RECORD_DEFINE(ReportPair, FIELDS(ReportPair, before, after, board, is_for_size));

static json_t *evidence_to_json(const ReportFinding *finding)
{
	json_t *steps = json_array();

	for (size_t i = 0; i < finding->step_count; i++)
		json_array_append_new(steps, step_to_json(&finding->steps[i]));
	return json_pack("{s:o,s:o}", "pairs",
			 records_to_json(RECORD(ReportPair), finding->pairs, finding->pair_count),
			 "commits", steps);
}

static const char *const standings[] = {[MATRIX_AFFECTED] = "affected",
					[MATRIX_UNAFFECTED] = "unaffected",
					[MATRIX_UNJUDGED] = "unjudged",
					NULL};
static RECORD_DEFINE(ReportMatrixJob, FIELDS(ReportMatrixJob, job, reason),
		     FIELD_WORD(ReportMatrixJob, standing, standings));

static json_t *usage_to_json(const ReportFinding *finding)
{
	static const char *const sinks[] = {
		[SINK_USER] = "user", [SINK_KERNEL] = "kernel", [SINK_WAITING] = "waiting"};
	const FindingUsage *usage = finding->usage;

	if (!usage)
		return json_null();
	return json_pack("{s:s?,s:o,s:o,s:o,s:o}", "mostly", sinks[report_time_sink(finding)],
			 "summary", text_taken(phrase_usage(finding)), "before",
			 record_to_json(RECORD(MeanUsage), &usage->before), "after",
			 record_to_json(RECORD(MeanUsage), &usage->after), "kernel_functions",
			 records_to_json(RECORD(KernelChange), usage->kernel_functions,
					 usage->kernel_function_count));
}

static void add_details(json_t *entry, const Report *report, const ReportFinding *finding)
{
	set(entry, "share", json_finite(finding->share));
	set(entry, "loss", json_finite(finding->loss));
	set(entry, "detail", json_text(finding->detail));
	set(entry, "usage", usage_to_json(finding));
	set(entry, "evidence", evidence_to_json(finding));
	set(entry, "why", finding->why ? json_deep_copy(finding->why) : json_null());
	set(entry, "files",
	    records_to_json(RECORD(ReportFile), finding->files, finding->file_count));
	set(entry, "manifest", json_text(finding->manifest));
	set(entry, "manifest_url", json_text(finding->manifest_url));
	set(entry, "reproduce_elsewhere",
	    finding->manifest ? text_taken(address_reproduce(finding, &(RenderOptions){0}))
			      : json_null());
	set(entry, "report", json_text(report->folder));
	set(entry, "matrix",
	    records_to_json(RECORD(ReportMatrixJob), report->matrix, report->matrix_count));
}

static void add_measurement(json_t *entry, const ReportFinding *finding)
{
	const Quantity *quantity = &finding->quantity;
	bool is_value = report_finding_is_value(finding);

	set(entry, "metric", json_text(is_value ? quantity_key(quantity) : finding->metric->name));
	set(entry, "score", json_text(quantity->score));
	set(entry, "unit", json_text(is_value ? quantity_unit(quantity) : finding->metric->unit));
	set(entry, "better", json_string(quantity->higher_is_better ? "higher" : "lower"));
	set(entry, "per_work", json_boolean(quantity->is_per_work));
	change_add_to_json(entry, finding->change);
	set(entry, "benchmark_change", json_finite(finding->benchmark_change.change));
	set(entry, "benchmark_interval",
	    json_pack("[oo]", json_finite(finding->benchmark_change.low),
		      json_finite(finding->benchmark_change.high)));
	set(entry, "hidden", json_boolean(finding->hidden));
	set(entry, "code", json_text(code_names[finding->code]));
	set(entry, "kind", json_text(kind_names[finding->kind]));
	set(entry, "before", json_finite(finding->before));
	set(entry, "after", json_finite(finding->after));
	set(entry, "pairs", json_integer(finding->pair_count));
	set(entry, "size_pairs", json_integer(finding->size_pair_count));
	set(entry, "group", json_from_strv(finding->group));
	set(entry, "reason", json_text(finding->reason));
}

json_t *report_finding_to_json(const Report *report, const ReportFinding *finding)
{
	json_t *entry = json_object(), *candidates = json_array();

	for (size_t i = 0; i < finding->candidate_count; i++)
		json_array_append_new(candidates, json_text(finding->candidates[i].id));

	set(entry, "status", json_text(status_names[finding->status]));
	set(entry, "component", json_text(finding->component));
	set(entry, "benchmark", json_text(timed_build_benchmark(finding->benchmark->name)));
	set(entry, "function", json_text(finding->function));
	set(entry, "first_bad", json_text(finding->first_bad.id));
	set(entry, "last_good", json_text(finding->last_good.id));
	set(entry, "candidates", candidates);
	add_measurement(entry, finding);
	set(entry, "summary", text_taken(phrase_effect(finding)));
	set(entry, "subject", json_text(finding->first_bad.subject));
	set(entry, "author",
	    report->author_name ? json_pack("{s:o,s:o}", "name", json_text(report->author_name),
					    "email", json_text(report->author_email))
				: json_null());
	set(entry, "id", json_integer(finding->id));
	set(entry, "job", json_text(finding->hunt->job));
	set(entry, "hunt", json_integer(finding->hunt->id));
	set(entry, "triage", json_text(finding->triage));
	set(entry, "triage_note", json_text(finding->triage_note));
	set(entry, "triaged_by", json_text(finding->triaged_by));
	set(entry, "triaged_at",
	    finding->triaged_at ? json_integer(finding->triaged_at) : json_null());
	set(entry, "fixed_by", json_text(finding->fixed_by.id));
	set(entry, "cause", cause_to_json(finding));
	set(entry, "reverted", json_boolean(finding->is_reverted));
	set(entry, "reproduce",
	    report_is_real(report) ? text_taken(address_reproduce_here(finding, NULL))
				   : json_null());
	if (finding->steps)
		add_details(entry, report, finding);
	return entry;
}

static json_t *benchmark_to_json(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	json_t *entry = json_pack("{s:o,s:b}", "name", json_text(benchmark->name), "compared",
				  benchmark->compared);

	if (benchmark->compared) {
		set(entry, "identical", json_boolean(ends->identical));
		set(entry, "pairs", json_integer(ends->pairs));
		change_add_to_json(entry, ends->change);
		set(entry, "resolution", json_finite(ends->resolution));
		set(entry, "function_resolution", json_finite(ends->function_resolution));
		set(entry, "too_noisy", json_boolean(ends->too_noisy));
		set(entry, "noisy_metric",
		    json_text(ends->unresolved_score ? ends->unresolved_score
						     : benchmark->noisy_metric));
		set(entry, "fixed_in_time", json_boolean(ends->is_fixed_in_time));
		set(entry, "runs_needed",
		    ends->runs_needed ? json_integer(ends->runs_needed) : json_null());
		set(entry, "failed_runs", json_integer(ends->failed_runs));
		set(entry, "flaky", json_boolean(ends->failed_runs));
	}
	overview_add_benchmark(entry, benchmark);
	return entry;
}

static json_t *hunt_to_json(const ReportHunt *hunt)
{
	json_t *entry = json_object(), *benchmarks = json_array();

	for (size_t i = 0; i < hunt->benchmark_count; i++)
		json_array_append_new(benchmarks, benchmark_to_json(&hunt->benchmarks[i]));
	set(entry, "id", json_integer(hunt->id));
	set(entry, "job", json_text(hunt->job));
	set(entry, "kind", json_text(hunt->kind));
	set(entry, "state", json_text(hunt_state_names[hunt->state]));
	set(entry, "metric", json_text(hunt->metric->name));
	set(entry, "target", json_text(hunt->target));
	set(entry, "flags", json_text(hunt->flags));
	set(entry, "good", report_point_to_json(hunt, hunt->good));
	set(entry, "bad", report_point_to_json(hunt, hunt->bad));
	set(entry, "boards", json_from_strv(hunt->boards));
	set(entry, "builds", json_integer(hunt->builds));
	set(entry, "runs", json_integer(hunt->runs));
	set(entry, "benchmarks", benchmarks);
	set(entry, "warnings", json_from_strv(hunt->warnings));
	overview_add_geomean(entry, &hunt, 1);
	return entry;
}

static void add_verdict(json_t *document, const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);
	json_t *unjudged = json_array();

	for (unsigned i = 0; i < doubts->len; i++) {
		const Doubt *doubt = &g_array_index(doubts, Doubt, i);

		json_array_append_new(unjudged, json_pack("{s:s,s:s,s:s}", "benchmark",
							  doubt->benchmark->name, "reason",
							  doubt->text, "job", doubt->hunt->job));
	}
	set(document, "verdict", json_string(verdict_name(reports_verdict(reports))));
	set(document, "unjudged", unjudged);
	overview_add_geomean(document, reports->hunts, reports->hunt_count);
}

json_t *reports_to_json(const Reports *reports)
{
	json_t *regressions = json_array(), *improvements = json_array(), *hunts = json_array();

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];
		json_t *list = report->status == SEARCH_IMPROVED ? improvements : regressions;

		for (size_t f = 0; f < report->finding_count; f++)
			json_array_append_new(list,
					      report_finding_to_json(report, report->findings[f]));
	}
	for (size_t i = 0; i < reports->hunt_count; i++)
		json_array_append_new(hunts, hunt_to_json(reports->hunts[i]));
	for (const ReportHunt **hunt = reports->gain_hunts; *hunt; hunt++)
		json_array_append_new(hunts, hunt_to_json(*hunt));

	json_t *document = json_pack("{s:i,s:o,s:o,s:o}", "version", JSON_VERSION, "regressions",
				     regressions, "improvements", improvements, "hunts", hunts);
	if (reports->whole)
		add_verdict(document, reports);
	return document;
}
