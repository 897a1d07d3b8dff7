#include "export/csv.h"
#include "export/summary.h"

static void add_finding(Csv *csv, const Report *report, const ReportFinding *finding)
{
	csv_number(csv, (double)finding->id);
	csv_time(csv, finding->hunt->ended);
	csv_text(csv, finding->hunt->job);
	csv_text(csv, status_names[finding->status]);
	csv_text(csv, kind_names[finding->kind]);
	csv_text(csv, finding->triage);
	csv_text(csv, finding->component);
	csv_text(csv, finding->last_good.id);
	csv_text(csv, finding->first_bad.id);
	csv_text(csv, finding->first_bad.subject);
	csv_text(csv, report->author_name);
	csv_text(csv, finding->benchmark->name);
	csv_text(csv, finding->function);
	csv_number(csv, finding->change.change);
	csv_number(csv, finding->change.low);
	csv_number(csv, finding->change.high);
	csv_number(csv, finding->benchmark_change.change);
	csv_text(csv, finding->hidden ? "true" : "false");
	csv_text(csv, code_names[finding->code]);
	csv_text(csv, finding->quantity.score ? finding->quantity.score : finding->metric->name);
	csv_text(csv, finding->fixed_by.id);
	csv_text(csv, finding->quantity.score);
	csv_end_row(csv);
}

char *export_findings_csv(const Reports *reports)
{
	Csv csv = {g_string_new("finding,time,job,status,kind,triage,component,last_good,first_bad,"
				"subject,author,benchmark,function,change,change_low,change_high,"
				"benchmark_change,hidden,code,metric,fixed_by,score\r\n")};

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		for (size_t f = 0; f < report->finding_count; f++)
			add_finding(&csv, report, report->findings[f]);
	}
	return g_string_free(csv.out, false);
}
