#include "manifest/manifest.h"
#include "report/phrase.h"
#include "report/render.h"

static json_t *claim_to_json(const ReportFinding *finding)
{
	g_autofree char *summary = phrase_effect(finding);

	return json_pack("{s:s,s:s,s:s?,s:s*,s:s*,s:s,s:o,s:o,s:o}", "status",
			 status_names[finding->status], "benchmark", finding->benchmark->name,
			 "function", finding->function, "metric", finding->quantity.metric, "score",
			 finding->quantity.score, "summary", summary, "change",
			 json_finite(finding->change.change), "good",
			 report_point_to_json(finding->hunt, finding->good_point), "bad",
			 report_point_to_json(finding->hunt, finding->bad_point));
}

static void add_finding(json_t *manifest, const ReportFinding *finding)
{
	json_t *candidates = json_object_get(manifest, "candidates");

	json_object_set_new(manifest, "component", json_text(finding->component));
	json_object_set_new(manifest, "subject", json_text(finding->first_bad.subject));
	if (report_finding_is_value(finding))
		json_object_set_new(manifest, "version", json_integer(MANIFEST_VERSION));
	json_array_append_new(json_object_get(manifest, "findings"), claim_to_json(finding));
	if (json_array_size(candidates) >= finding->candidate_count)
		return;
	json_array_clear(candidates);
	for (size_t i = 0; i < finding->candidate_count; i++)
		json_array_append_new(candidates, json_text(finding->candidates[i].id));
}

json_t *report_to_manifest(const Reports *reports, const Report *subject)
{
	const ReportHunt *hunt = subject->hunts[0];
	const char *commit = subject->commit.id;
	json_t *manifest = json_pack("{s:s,s:i,s:s,s:n,s:n,s:[],s:[],s:o}", "format",
				     "bisect-manifest", "version", MANIFEST_WITHOUT_VALUES,
				     "commit", commit, "component", "subject", "candidates",
				     "findings", "measured_on", json_from_strv(hunt->boards));

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		if (report != subject &&
		    !(report_is_real(report) && g_str_equal(report->commit.id, commit)))
			continue;
		for (const ReportFinding **finding = report->findings; *finding; finding++)
			if ((*finding)->hunt == hunt)
				add_finding(manifest, *finding);
	}
	return manifest;
}
