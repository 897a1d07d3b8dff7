#include "hunt/values.h"

#include "profile/summary.h"

enum { KERNEL_FUNCTIONS_KEPT = 20 };

static void add_kernel_counts(const Profile *profile, Arena *arena, RunSummary *run)
{
	const ProfileEvent *event = profile ? profile_main_event(profile) : NULL;

	if (!event)
		return;

	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_CANONICAL_NAME);
	KernelCount *counts = arena_array(arena, KernelCount, KERNEL_FUNCTIONS_KEPT);
	for (unsigned i = 0; i < MIN(summary->functions->len, KERNEL_FUNCTIONS_KEPT); i++) {
		const SummaryFunction *function = summary->functions->pdata[i];

		if (function->resolved)
			counts[run->kernel_function_count++] = (KernelCount){
				arena_text(arena, function->name),
				summary_share(summary, function->self) * run->usage.kernel_seconds};
	}
	run->kernel_counts = counts;
}

void values_summarize(const RunResult *result, unsigned repeat, Arena *arena, RunSummary *run)
{
	const Usage *usage = &result->usage;
	const GPtrArray *scores = result->scores->all;
	RunValue *values = arena_array(arena, RunValue, scores->len + 2);
	double elapsed = (result->seconds - usage->stolen_seconds) / MAX(repeat, 1);

	run->work = result->work;
	run->is_fixed_in_time = result->scores->is_fixed_in_time && result->work <= 0;
	run->usage = (RunUsage){true,
				usage->user_seconds,
				usage->kernel_seconds,
				usage->waiting_seconds,
				usage->stolen_seconds,
				(int64_t)usage->page_faults,
				(int64_t)usage->context_switches};
	run->values = values;
	if (elapsed > 0)
		values[run->value_count++] = (RunValue){metric_elapsed.name, .value = elapsed};
	if (usage->peak_memory)
		values[run->value_count++] =
			(RunValue){metric_memory.name, .value = (double)usage->peak_memory};
	for (unsigned i = 0; i < scores->len; i++) {
		const Score *score = scores->pdata[i];

		values[run->value_count++] =
			(RunValue){metric_score.name, arena_text(arena, score->name), score->unit,
				   score_value(score), score->higher_is_better};
	}
	add_kernel_counts(result->kernel_profile, arena, run);
}

bool values_need_quiet(const Job *job, const JobBenchmark *benchmark)
{
	return job_threshold(job, benchmark, metric_elapsed.name, NULL) > 0 ||
	       benchmark->spec.score_count || benchmark->spec.results;
}

bool values_are_crowded(const RunSummary *run)
{
	const RunUsage *usage = &run->usage;
	double left = run->seconds - usage->stolen_seconds;
	/* Chosen: more than one thread's worth, by more than the estimates err. */
	bool is_parallel = usage->user_seconds + usage->kernel_seconds > 1.25 * left;

	return usage->is_known && is_parallel && usage->stolen_seconds > left && left > 0.05;
}

static void choose(const Job *job, const JobBenchmark *benchmark, double finer,
		   bool is_fixed_in_time, ObservedRun *run)
{
	ObservedValue *values = (ObservedValue *)run->values;
	size_t kept = 0;

	for (size_t i = 0; i < run->n_values; i++) {
		ObservedValue value = values[i];

		value.threshold =
			job_threshold(job, benchmark, value.metric->name, value.score) / finer;
		if (value.threshold > 0 && !(is_fixed_in_time && value.metric->is_duration))
			values[kept++] = value;
	}
	run->n_values = kept;
	/* Such a harness gives a faster entry more rounds, so its costs say nothing of a commit. */
	if (is_fixed_in_time)
		run->n_counts = run->n_calls = 0;
}

void values_choose(const Job *job, const JobBenchmark *benchmark, double finer, StoredPair *pair)
{
	pair->pair.values_only = pair->is_fixed_in_time;
	choose(job, benchmark, finer, pair->is_fixed_in_time, &pair->pair.a);
	choose(job, benchmark, finer, pair->is_fixed_in_time, &pair->pair.b);
}

double values_threshold(const Job *job, const char *benchmark, const char *function,
			const char *metric, const char *score)
{
	if (function)
		return job->thresholds.function;
	if (g_str_equal(metric, job->metric->name))
		return job->thresholds.benchmark;
	return job_threshold(job, job_find_benchmark(job, benchmark), metric, score);
}
