#include "report/verdict.h"

#include "code/identity.h"
#include "job/timed.h"
#include "report/phrase.h"
#include "report/quantity.h"

#include <math.h>

static bool is_inconclusive(const ReportFinding *finding)
{
	return finding->status == SEARCH_INCONCLUSIVE;
}

/* The first such finding about a benchmark, or with NULL about any. */
static const ReportFinding *find(const Reports *reports, const ReportBenchmark *benchmark,
				 bool (*is_wanted)(const ReportFinding *finding))
{
	for (size_t i = 0; i < reports->count; i++)
		for (const ReportFinding **each = reports->reports[i].findings; *each; each++)
			if ((!benchmark || (*each)->benchmark == benchmark) && is_wanted(*each))
				return *each;
	return NULL;
}

static char *doubt_of_noise(const ReportHunt *hunt, const ReportBenchmark *benchmark)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s is too noisy to judge at %g%% overall and %g%% in a function. ",
			benchmark->name, hunt->thresholds.benchmark_threshold * 100,
			hunt->thresholds.function_threshold * 100);
	if (benchmark->ends.runs_needed)
		g_string_append_printf(text,
				       "About %u runs of it would resolve that; set budget.runs.",
				       benchmark->ends.runs_needed);
	else
		g_string_append(text, "Give it more work in a run, or a quieter board.");
	return g_string_free(text, FALSE);
}

static char *doubt_of_value(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	g_autofree char *name =
		quantity_name(&(Quantity){ends->unresolved->name, ends->unresolved_score});
	GString *text = g_string_new(NULL);

	g_string_printf(text, "The %s of %s is too noisy to judge at %g%%. ", name, benchmark->name,
			benchmark->noisy_threshold * 100);
	if (ends->runs_needed)
		g_string_append_printf(text,
				       "About %u runs of it would resolve that; set budget.runs",
				       ends->runs_needed);
	else
		g_string_append(text, "Give it more work in a run, or a quieter board");
	g_string_append(text, ", or raise that threshold.");
	return g_string_free(text, FALSE);
}

/* What only one end measured cannot look slower. */
static char *doubt_of_likeness(const ReportBenchmark *benchmark)
{
	/* Chosen: few real gains are as large, and a crash behind a pipe mostly is. */
	enum { SUSPECT_GAIN = 50, ENOUGH_SAMPLES = 100 };
	const EndRuns *runs = benchmark->end_runs;

	if (runs->lost_score && (runs->has_new_score || !runs->has_shared_score))
		return g_strdup_printf("%s no longer has the score %s, so that was not compared. "
				       "If it was renamed, hunt on each side of that commit.",
				       benchmark->name, runs->lost_score);
	if (runs->samples_before >= ENOUGH_SAMPLES &&
	    runs->weight_after * SUSPECT_GAIN < runs->weight_before &&
	    (!benchmark->is_verified || runs->weight_after == 0))
		return g_strdup_printf(
			"%s has lost nearly all its samples at the newer end. It may "
			"stop early, or work outside its \"objects\"; \"verify\" "
			"can show that it still does its work.",
			benchmark->name);
	return NULL;
}

static char *doubt_of_runs(const ReportHunt *hunt, const ReportBenchmark *benchmark)
{
	const char *name = benchmark->name;

	if (benchmark->is_unsampled)
		return g_strdup_printf("%s gave no samples. It is too short, or its work is done "
				       "where it is not sampled.",
				       name);
	if (!benchmark->ends.pairs)
		return g_strdup_printf("%s was not measured: no pair of runs compared the ends.",
				       name);

	char *unlike = benchmark->end_runs ? doubt_of_likeness(benchmark) : NULL;

	if (unlike)
		return unlike;
	if (benchmark->ends.is_fixed_in_time)
		return g_strdup_printf("%s seems to run for a fixed time, in which a slowdown only "
				       "means less work. Give it \"work\" or \"scores\".",
				       name);
	if (benchmark->ends.unresolved)
		return doubt_of_value(benchmark);
	if (benchmark->ends.too_noisy)
		return doubt_of_noise(hunt, benchmark);
	if (report_lacks_symbols(benchmark))
		return g_strdup_printf("%s was judged only as a whole: %.0f%% of its samples are "
				       "in no named function. Keep its symbols.",
				       name, benchmark->unresolved * 100);
	return NULL;
}

static char *doubt_of_build_time(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	const char *name = timed_build_benchmark(benchmark->name);

	if (!ends->pairs)
		return g_strdup_printf("The build of %s was not timed: no pair compared the ends.",
				       name);
	if (!ends->too_noisy)
		return NULL;
	return g_strdup_printf("The build time of %s is too noisy to judge at its threshold. About "
			       "%u builds would resolve that; set budget.runs, or keep this "
			       "machine quieter.",
			       name, ends->runs_needed);
}

static bool range_is_empty(const ReportHunt *hunt)
{
	return g_strv_equal(hunt->good, hunt->bad);
}

char *verdict_doubt(const Reports *reports, const ReportHunt *hunt,
		    const ReportBenchmark *benchmark)
{
	const ReportFinding *open = find(reports, benchmark, is_inconclusive);
	g_autofree char *place = open ? phrase_place(open) : NULL;
	const char *name = benchmark->name;

	if (benchmark->left_out)
		return g_strdup_printf("%s was left out, as %s.", name, benchmark->left_out);
	if (!benchmark->compared)
		return g_strdup_printf("%s was not compared: %s.", name,
				       range_is_empty(hunt) ? "the range is empty"
							    : "the hunt has not got that far");
	if (open)
		return g_strdup_printf("%s%s%s is inconclusive: %s", place ? place : "",
				       place ? " in " : "", name, open->reason);
	if (hunt->is_unaudited)
		return g_strdup_printf("%s rests on builds that could not be checked: one from "
				       "clean trees ran out of time. Raise time_limits.build.",
				       name);
	if (is_timed_build(name) && !benchmark->ends.identical && !hunt->has_claims)
		return doubt_of_build_time(benchmark);
	if (benchmark->identity && payload_identity_is_empty(benchmark->identity))
		return g_strdup_printf(
			"%s has an empty payload, so all commits look alike. Its "
			"build must copy what is to be measured from $BISECT_PREFIX.",
			name);
	/* Claims are all that their hunt is asked about, and each has its finding. */
	if (benchmark->ends.identical || hunt->has_claims || !metric_needs_runs(hunt->metric))
		return NULL;
	return doubt_of_runs(hunt, benchmark);
}

static void doubt_clear(void *doubt)
{
	g_free(((Doubt *)doubt)->text);
}

GArray *verdict_doubts(const Reports *reports)
{
	GArray *doubts = g_array_new(FALSE, FALSE, sizeof(Doubt));

	g_array_set_clear_func(doubts, doubt_clear);
	for (size_t h = 0; reports->whole && h < reports->hunt_count; h++) {
		const ReportHunt *hunt = reports->hunts[h];

		for (size_t i = 0; i < hunt->benchmark_count; i++) {
			g_autofree char *text = verdict_doubt(reports, hunt, &hunt->benchmarks[i]);
			Doubt doubt = {hunt, &hunt->benchmarks[i]};

			if (!text)
				continue;
			doubt.text = reports->hunt_count > 1
					     ? g_strdup_printf("In %s, %s", hunt->job, text)
					     : g_steal_pointer(&text);
			g_array_append_val(doubts, doubt);
		}
	}
	return doubts;
}

RangeVerdict reports_verdict(const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);

	if (reports_any_real(reports))
		return VERDICT_REGRESSED;
	if (doubts->len > 0 || !reports->whole || find(reports, NULL, is_inconclusive))
		return VERDICT_UNPROVEN;
	for (size_t i = 0; i < reports->hunt_count; i++) {
		const ReportHunt *hunt = reports->hunts[i];

		if (!hunt->benchmark_count ||
		    (hunt->state != HUNT_CONCLUDED && hunt->state != HUNT_DONE))
			return VERDICT_UNPROVEN;
	}
	return VERDICT_CLEAR;
}

const char *verdict_name(RangeVerdict verdict)
{
	static const char *const names[] = {
		[VERDICT_CLEAR] = "clear",
		[VERDICT_REGRESSED] = "regressed",
		[VERDICT_UNPROVEN] = "unproven",
	};

	return names[verdict];
}

char *verdict_headline(const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);
	size_t count = doubts->len, benchmarks = 0;
	const char *doubt = count > 0 ? g_array_index(doubts, Doubt, 0).text : NULL;

	for (size_t i = 0; i < reports->hunt_count; i++)
		benchmarks += reports->hunts[i]->benchmark_count;
	if (reports_verdict(reports) == VERDICT_CLEAR)
		return g_strdup("No regression was found.");
	if (count > 1)
		return g_strdup_printf("No regression was proved, but %zu of %zu benchmarks could "
				       "not be judged. %s",
				       count, benchmarks, doubt);
	if (doubt)
		return g_strconcat("No regression was proved, but one was not ruled out. ", doubt,
				   NULL);
	return g_strdup("No regression was proved.");
}

/* Upwards, so as not to claim more than the runs could show. */
static char *format_resolution(double fraction)
{
	double steps = fraction < 0.099 ? 1000 : 100;

	return format_magnitude(ceil(fraction * steps - 1e-6) / steps);
}

static void append_runs(GString *text, const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	const char *values = benchmark->judged_values;
	g_autofree char *change = phrase_change(ends->change);
	g_autofree char *pairs = format_count(ends->pairs, "pair");
	g_autofree char *whole = format_resolution(ends->resolution);
	g_autofree char *function = format_resolution(ends->function_resolution);

	if (isnan(ends->change.change)) {
		g_string_append_printf(text,
				       "Its harness runs for a fixed time, so its scores were "
				       "compared in place of its samples, on %s of runs.",
				       pairs);
		return;
	}
	if (isnan(ends->resolution) && values) {
		g_string_append_printf(
			text, "Its samples could not be judged. Compared on %s of runs: %s.", pairs,
			values);
		return;
	}
	if (isnan(ends->resolution)) {
		g_string_append_printf(text, "Its %s of runs could not have shown a slowdown.",
				       pairs);
		return;
	}
	g_string_append_printf(
		text,
		"%s over the range, on %s of runs. These could have shown a slowdown of %s overall",
		change, pairs, whole);
	if (!isnan(ends->function_resolution))
		g_string_append_printf(text, ", or of %s in any hot function", function);
	g_string_append_c(text, '.');
	if (values)
		g_string_append_printf(text, " That is of its samples. Also compared: %s.", values);
}

static char *coverage_of_build_time(const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;

	if (ends->identical)
		return g_strdup("The same toolchain at both ends, so no build had to be timed.");
	if (!ends->pairs)
		return g_strdup("Its build time was not compared.");

	g_autofree char *change = phrase_change(ends->change);
	g_autofree char *pairs = format_count(ends->pairs, "pair");
	return g_strdup_printf(
		"%s in build time over the range, from %s of builds.%s", change, pairs,
		benchmark->is_unsampled ? " They were not sampled, so no function can be named."
					: "");
}

char *verdict_flakiness(const ReportBenchmark *benchmark)
{
	g_autofree char *runs = format_count(benchmark->ends.failed_runs, "run");

	if (!benchmark->ends.failed_runs)
		return NULL;
	return g_strdup_printf(
		"%s is flaky: %s failed on builds that otherwise work. Nobody is blamed for that.",
		benchmark->name, runs);
}

char *verdict_coverage(const Reports *reports, const ReportHunt *hunt,
		       const ReportBenchmark *benchmark)
{
	const SearchSummary *ends = &benchmark->ends;
	const Metric *metric = hunt->metric;
	g_autofree char *change = format_percent(ends->change.change);
	g_autofree char *flakiness = verdict_flakiness(benchmark);
	g_autofree char *timed =
		is_timed_build(benchmark->name) ? coverage_of_build_time(benchmark) : NULL;
	GString *text = g_string_new(NULL);

	if (ends->pairs && find(reports, benchmark, report_finding_is_failure))
		g_string_append(text, "Where it works: ");
	if (timed)
		g_string_append(text, timed);
	else if (ends->identical)
		g_string_append(text,
				"The same code and data at both ends, so nothing had to be run.");
	else if (benchmark->compared && metric->noise == METRIC_NOISE_NONE)
		g_string_append_printf(text, "%s of %s over the range; %ss are exact.", change,
				       metric->quantity, metric->name);
	else if (!ends->pairs)
		g_string_append_printf(text, "Its %s was not compared.", metric->quantity);
	else
		append_runs(text, benchmark);
	if (flakiness)
		g_string_append_printf(text, " %s", flakiness);
	return g_string_free(text, FALSE);
}
