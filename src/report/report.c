#include "report/report.h"

#include "sys/arena.h"

void reports_free(Reports *reports)
{
	if (reports)
		arena_free(reports->arena);
}

bool report_is_real(const Report *report)
{
	return report->status == SEARCH_CONFIRMED || report->status == SEARCH_NARROWED ||
	       report->status == SEARCH_GRADUAL;
}

bool report_names_commit(const Report *report)
{
	return report->status == SEARCH_CONFIRMED ||
	       (report->status == SEARCH_IMPROVED && report->findings[0]->candidate_count == 1);
}

bool reports_any_real(const Reports *reports)
{
	return reports->count && report_is_real(reports->reports);
}

bool report_lacks_symbols(const ReportBenchmark *benchmark)
{
	return benchmark->unresolved > 0.5;
}

bool report_finding_is_live(const ReportFinding *finding)
{
	return !finding->triage || g_str_equal(finding->triage, "open") ||
	       g_str_equal(finding->triage, "acknowledged");
}

bool report_finding_is_failure(const ReportFinding *finding)
{
	return finding->kind == SEARCH_CRASHES || finding->kind == SEARCH_ANSWERS_WRONGLY ||
	       finding->kind == SEARCH_TIMES_OUT;
}

bool report_finding_is_value(const ReportFinding *finding)
{
	return finding->quantity.metric != NULL;
}

bool report_finding_is_hidden(const ReportFinding *finding)
{
	return finding->function &&
	       finding->benchmark_change.high < finding->hunt->thresholds.benchmark_threshold;
}

TimeSink report_time_sink(const ReportFinding *finding)
{
	const FindingUsage *usage = finding->usage;
	double added = finding->after - finding->before;

	if (!usage || !(added > 0))
		return SINK_UNKNOWN;

	const double growth[] = {
		[SINK_USER] = usage->after.user_seconds - usage->before.user_seconds,
		[SINK_KERNEL] = usage->after.kernel_seconds - usage->before.kernel_seconds,
		[SINK_WAITING] = usage->after.waiting_seconds - usage->before.waiting_seconds,
	};
	TimeSink most = SINK_USER;

	for (TimeSink sink = SINK_KERNEL; sink <= SINK_WAITING; sink++)
		if (growth[sink] > growth[most])
			most = sink;
	return growth[most] > added / 2 ? most : SINK_UNKNOWN;
}

const ReportCommit *report_fixed_by(const Report *report)
{
	const ReportCommit *fix = &report->findings[0]->fixed_by;

	for (size_t i = 0; i < report->finding_count; i++)
		if (!fix->id || g_strcmp0(report->findings[i]->fixed_by.id, fix->id) != 0)
			return NULL;
	return fix;
}

static bool has_layout_outcome(const ReportFinding *finding, LayoutOutcome outcome)
{
	return finding->cause && finding->cause->layout.outcome == outcome;
}

/* A slowdown that survives other layouts has another cause, such as the function's data. */
static bool was_only_moved(const ReportFinding *finding)
{
	return finding->code == SEARCH_CODE_MOVED && !report_finding_is_failure(finding) &&
	       !has_layout_outcome(finding, LAYOUT_SURVIVES);
}

bool report_is_layout_effect(const Report *report)
{
	for (size_t i = 0; i < report->finding_count; i++)
		if (!was_only_moved(report->findings[i]))
			return false;
	return true;
}

bool report_is_luck(const Report *report)
{
	bool has_luck = false;

	for (size_t i = 0; i < report->finding_count; i++) {
		if (has_layout_outcome(report->findings[i], LAYOUT_LUCK))
			has_luck = true;
		else if (!was_only_moved(report->findings[i]))
			return false;
	}
	return has_luck;
}
