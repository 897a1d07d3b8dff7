/* The phrases on a finding about elapsed time, memory or a score. */
#include "report/phrase.h"
#include "report/quantity.h"

#include <math.h>

char *phrase_place(const ReportFinding *finding)
{
	return report_finding_is_value(finding) ? quantity_name(&finding->quantity)
						: g_strdup(finding->short_function);
}

char *phrase_cost(const ReportFinding *finding, double cost)
{
	return report_finding_is_value(finding) ? quantity_format(&finding->quantity, cost)
						: format_number(cost);
}

char *phrase_unit(const ReportFinding *finding)
{
	if (!report_finding_is_value(finding))
		return g_strdup(finding->metric->unit);

	g_autofree char *name = quantity_name(&finding->quantity);
	return g_strconcat(name, quantity_basis(&finding->quantity), NULL);
}

char *phrase_value_effect(const ReportFinding *finding)
{
	g_autofree char *name = phrase_unit(finding);
	double change = quantity_plain_change(&finding->quantity, finding->change.change);
	g_autofree char *size = format_magnitude(change);
	bool rose = change >= 0;
	const char *direction = rose ? "higher" : "lower";

	if (finding->metric->is_duration)
		direction = rose ? "longer" : "shorter";
	if (finding->status == SEARCH_DISMISSED)
		return g_strdup_printf("%s has not regressed in %s", name,
				       finding->benchmark->name);
	return g_strdup_printf("%s %s %s %s in %s", name,
			       finding->status == SEARCH_INCONCLUSIVE ? "may be" : "is", size,
			       direction, finding->benchmark->name);
}

static void append_seconds(GString *text, const char *label, double before, double after)
{
	g_autofree char *from = format_seconds(before), *to = format_seconds(after);

	g_string_append_printf(text, "%s from %s to %s", label, from, to);
}

/* Per unit of work, a count can be far below one. */
static void append_count(GString *text, const char *label, double before, double after)
{
	const char *format = fmax(before, after) < 100 ? "%.3g" : "%.0f";
	char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];

	g_string_append_printf(text, "%s from %s to %s", label,
			       g_ascii_formatd(from, sizeof from, format, before),
			       g_ascii_formatd(to, sizeof to, format, after));
}

char *phrase_usage(const ReportFinding *finding)
{
	static const char *const leads[] = {
		[SINK_UNKNOWN] = "No one part accounts for most of the change.",
		[SINK_USER] = "Most of the added time is spent in user code.",
		[SINK_KERNEL] = "Most of the added time is spent in the kernel.",
		[SINK_WAITING] = "Most of the added time is spent waiting.",
	};
	const FindingUsage *usage = finding->usage;

	if (!usage)
		return NULL;

	const MeanUsage *before = &usage->before, *after = &usage->after;
	TimeSink sink = report_time_sink(finding);
	GString *text = g_string_new(leads[sink]);

	if (sink == SINK_KERNEL && usage->kernel_function_count)
		g_string_append_printf(text, " There, %s grew the most.",
				       usage->kernel_functions->name);
	else if (sink == SINK_KERNEL)
		g_string_append(text, " The board gave no samples of the kernel's functions.");
	append_seconds(text, " User code went", before->user_seconds, after->user_seconds);
	append_seconds(text, ", the kernel", before->kernel_seconds, after->kernel_seconds);
	append_seconds(text, " and waiting", before->waiting_seconds, after->waiting_seconds);
	append_count(text, "; page faults", before->page_faults, after->page_faults);
	append_count(text, " and context switches", before->context_switches,
		     after->context_switches);
	g_string_append_printf(text, "%s.",
			       finding->quantity.is_per_work ? ", all per unit of work" : "");
	return g_string_free(text, FALSE);
}
