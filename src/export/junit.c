#include "export/summary.h"

#include "render/html.h"
#include "report/phrase.h"
#include "report/render.h"
#include "report/verdict.h"
#include "sys/text.h"

static const char declaration[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

typedef struct {
	unsigned tests, failures, skipped;
} Totals;

/* The two characters that are valid in UTF-8 and not in XML. */
static char *finish(GString *out)
{
	g_string_replace(out, "\xef\xbf\xbe", "\ufffd", 0);
	g_string_replace(out, "\xef\xbf\xbf", "\ufffd", 0);
	return g_string_free(out, false);
}

static const ReportFinding *finding_for(const Report *report, const ReportHunt *hunt,
					const ReportBenchmark *benchmark)
{
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];

		if (finding->hunt == hunt && g_str_equal(finding->benchmark->name, benchmark->name))
			return finding;
	}
	return NULL;
}

/* CI systems show one failure a case, so it holds every report on the benchmark. */
static bool add_failure(GString *out, const Reports *reports, const ReportHunt *hunt,
			const ReportBenchmark *benchmark)
{
	RenderOptions options = {.state = reports->state, .travels = true, .no_commit = true};
	bool failed = false;

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];
		const ReportFinding *finding = finding_for(report, hunt, benchmark);

		if (!finding || !report_is_real(report))
			continue;
		if (!failed) {
			g_autofree char *effect = phrase_effect(finding);

			html_add(out, "      <failure type=\"%s\" message=\"%s\">",
				 status_names[report->status], effect);
		}
		g_autofree char *text = report_to_text(report, &options);
		html_add(out, "%s%s", failed ? "\n" : "", text);
		failed = true;
	}
	if (failed)
		g_string_append(out, "</failure>\n");
	return failed;
}

/* A case keeps its name whatever is found, so that its history can be followed. */
static void add_case(GString *out, const Reports *reports, const ReportHunt *hunt,
		     const ReportBenchmark *benchmark, Totals *totals)
{
	g_autofree char *coverage = verdict_coverage(reports, hunt, benchmark);
	g_autofree char *skip = verdict_doubt(reports, hunt, benchmark);

	html_add(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"0\">\n", hunt->job,
		 benchmark->name);
	totals->tests++;
	if (add_failure(out, reports, hunt, benchmark)) {
		totals->failures++;
	} else if (skip) {
		html_add(out, "      <skipped message=\"%s\"/>\n", skip);
		totals->skipped++;
	}
	html_add(out, "      <system-out>%s</system-out>\n    </testcase>\n", coverage);
}

char *export_junit(const Reports *reports)
{
	GString *out = g_string_new(declaration);

	g_string_append(out, "<testsuites name=\"bisect\">\n");
	for (size_t i = 0; i < reports->hunt_count; i++) {
		const ReportHunt *hunt = reports->hunts[i];
		g_autoptr(GString) cases = g_string_new(NULL);
		Totals totals = {0};

		for (size_t b = 0; b < hunt->benchmark_count; b++)
			add_case(cases, reports, hunt, &hunt->benchmarks[b], &totals);
		html_add(out,
			 "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
			 "skipped=\"%u\" time=\"%lld\">\n",
			 hunt->job, totals.tests, totals.failures, totals.skipped,
			 (long long)MAX(hunt->ended - hunt->started, 0));
		g_string_append_printf(out, "%s  </testsuite>\n", cases->str);
	}
	g_string_append(out, "</testsuites>\n");
	return finish(out);
}

char *export_junit_trouble(const char *job, const char *message)
{
	g_autofree char *name = text_clean_line(job, 0);
	g_autofree char *brief = text_clean_line(message, 200);
	g_autofree char *full = text_clean(message);
	GString *out = g_string_new(declaration);

	html_add(out,
		 "<testsuites name=\"bisect\">\n"
		 "  <testsuite name=\"%s\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\" "
		 "time=\"0\">\n"
		 "    <testcase classname=\"%s\" name=\"bisect run\" time=\"0\">\n"
		 "      <error type=\"trouble\" message=\"%s\">%s</error>\n"
		 "    </testcase>\n  </testsuite>\n</testsuites>\n",
		 name, name, brief, full);
	return finish(out);
}
