/* A hunt and its job, as a report describes them. */
#include "compare/effect.h"
#include "job/timed.h"
#include "render/number.h"
#include "report/loader.h"
#include "store/catalog.h"
#include "sys/array.h"
#include "sys/text.h"

#include <math.h>

const char **loader_lines(Loader *loader, const char *const *texts)
{
	size_t count = texts ? g_strv_length((char **)texts) : 0;
	const char **lines = arena_array(loader->arena, const char *, count);

	for (size_t i = 0; i < count; i++)
		lines[i] = arena_line(loader->arena, texts[i]);
	return lines;
}

const char **loader_point(Loader *loader, const ReportHunt *hunt, const json_t *commits)
{
	const char **point = arena_array(loader->arena, const char *, hunt->component_count);

	for (size_t i = 0; i < hunt->component_count; i++) {
		const char *commit = json_get_text(commits, hunt->components[i].name);

		point[i] = commit ? commit : "";
	}
	return point;
}

const ReportBenchmark *loader_benchmark(const ReportHunt *hunt, const char *name)
{
	for (size_t i = 0; i < hunt->benchmark_count; i++)
		if (g_str_equal(hunt->benchmarks[i].name, name))
			return &hunt->benchmarks[i];
	return NULL;
}

ReportCommit loader_commit(Loader *loader, const ReportHunt *hunt, const char *component,
			   const char *id, const char *subject)
{
	const JobComponent *owner = job_find_component(((const LoadedHunt *)hunt)->job, component);
	g_autofree char *url = owner ? job_commit_url(owner, id) : NULL;

	return (ReportCommit){arena_line(loader->arena, id), arena_line(loader->arena, subject),
			      arena_line(loader->arena, url)};
}

static const Job *load_job(Loader *loader, int64_t config, GError **error)
{
	Job *job = g_hash_table_lookup(loader->jobs, &config);

	if (job)
		return job;

	g_autoptr(json_t) snapshot = store_config_snapshot(loader->store, config);
	job = store_check(loader->store, error) ? job_from_json(snapshot, error) : NULL;
	if (job)
		g_hash_table_insert(loader->jobs, g_memdup2(&config, sizeof config), job);
	return job;
}

static const char *command_line(Arena *arena, const char *command)
{
	g_autofree char *redacted = text_redact(command);
	g_autoptr(GString) line = g_string_new(g_strstrip(redacted));

	g_string_replace(line, "\\\n", " ", 0);
	g_string_replace(line, "\n", " \u21b5 ", 0);
	return arena_line(arena, line->str);
}

static void describe_job(Arena *arena, ReportHunt *hunt, const Job *job)
{
	ReportComponent *components = arena_array(arena, ReportComponent, job->component_count);

	for (size_t i = 0; i < job->component_count; i++) {
		const JobComponent *component = &job->components[i];

		components[i] = (ReportComponent){arena_line(arena, component->name),
						  arena_line(arena, component->repo),
						  command_line(arena, component->build.command)};
	}
	hunt->components = components;
	hunt->component_count = job->component_count;
	hunt->job = arena_line(arena, job->name);
	hunt->target = arena_line(arena, job->target);
	hunt->flags = arena_line(arena, job->flags);
	hunt->dashboard_url = arena_line(arena, job->dashboard_url);
	hunt->metric = job->metric;
	hunt->thresholds = (Thresholds){job->thresholds.hot, job->thresholds.function,
					job->thresholds.benchmark};
}

/* The search gives 0 where it had nothing to resolve, and its bound where it could not. */
static double real_resolution(const ReportBenchmark *benchmark, double resolution)
{
	bool is_real = benchmark->ends.pairs && !benchmark->is_unsampled && resolution > 0 &&
		       log1p(resolution) < WIDEST_MARGIN / 2;

	return is_real ? resolution : NAN;
}

static void drop_false_resolutions(ReportBenchmark *benchmark, const Metric *metric)
{
	SearchSummary *ends = &benchmark->ends;

	if (ends->identical || metric->noise == METRIC_NOISE_NONE)
		return;
	ends->resolution = real_resolution(benchmark, ends->resolution);
	ends->function_resolution = report_lacks_symbols(benchmark)
					    ? NAN
					    : real_resolution(benchmark, ends->function_resolution);
}

static const char *list_judged_values(Loader *loader, const Job *job, const JobBenchmark *recipe,
				      const ReportBenchmark *benchmark)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GString) text = g_string_new(NULL);
	size_t count, scores = 0;
	const ValueRow *values =
		store_run_values(loader->store, arena, benchmark->last_run, &count);

	for (const ValueRow *row = values; row < ARRAY_END(values, count); row++) {
		const Metric *metric = metric_find(row->quantity.metric);
		double threshold =
			job_threshold(job, recipe, row->quantity.metric, row->quantity.score);

		if (!metric || !(threshold > 0) ||
		    (metric->is_duration && benchmark->run_is_fixed_in_time))
			continue;
		if (row->quantity.score)
			scores++;
		else
			g_string_append_printf(text, ", %s at %g%%", metric->quantity,
					       threshold * 100);
	}

	g_autofree char *counted = format_count(scores, "score");
	if (scores)
		g_string_append_printf(text, ", %s", counted);
	return text->len ? arena_line(loader->arena, text->str + strlen(", ")) : NULL;
}

static void describe_values(Loader *loader, const Job *job, const JobBenchmark *recipe,
			    ReportBenchmark *benchmark)
{
	benchmark->ends.unresolved = metric_find(benchmark->noisy_metric);
	benchmark->ends.unresolved_score = arena_line(loader->arena, benchmark->noisy_score);
	if (recipe && benchmark->ends.unresolved)
		benchmark->noisy_threshold =
			job_threshold(job, recipe, benchmark->noisy_metric, benchmark->noisy_score);
	if (recipe && benchmark->last_run && !loader->is_list)
		benchmark->judged_values = list_judged_values(loader, job, recipe, benchmark);
}

static const Overview *load_overview(Loader *loader, const ReportHunt *hunt, const char *benchmark)
{
	Arena *arena = loader->arena;
	Overview *overview = store_overview(loader->store, arena, hunt->id, benchmark);

	if (!overview)
		return NULL;
	for (size_t i = 0; i < overview->metric_count; i++) {
		Quantity *quantity = &overview->metrics[i].quantity;

		quantity->score = arena_line(arena, quantity->score);
		quantity->unit = arena_line(arena, quantity->unit);
	}
	for (size_t i = 0; i < overview->hot_count; i++)
		overview->hot[i].name = arena_line(arena, overview->hot[i].name);
	for (size_t i = 0; i < overview->changed_count; i++)
		overview->changed[i].name = arena_line(arena, overview->changed[i].name);
	return overview;
}

static const EndRuns *load_end_runs(Loader *loader, const ReportHunt *hunt, const char *benchmark)
{
	EndRuns *runs = store_report_end_runs(loader->store, loader->arena, hunt->id, benchmark);

	if (runs)
		runs->lost_score = arena_line(loader->arena, runs->lost_score);
	return runs;
}

static void load_benchmarks(Loader *loader, ReportHunt *hunt, const Job *job)
{
	Arena *arena = loader->arena;
	ReportBenchmark *all =
		store_report_benchmarks(loader->store, arena, hunt->id, &hunt->benchmark_count);

	for (ReportBenchmark *benchmark = all; benchmark < ARRAY_END(all, hunt->benchmark_count);
	     benchmark++) {
		const JobBenchmark *recipe = job_find_benchmark(job, benchmark->name);
		g_autofree char *run = recipe && !is_timed_build(benchmark->name)
					       ? g_strjoinv("; ", recipe->spec.run)
					       : NULL;

		if (hunt->compares_ends)
			benchmark->overview = load_overview(loader, hunt, benchmark->name);
		if (benchmark->last_run && !loader->is_list)
			benchmark->end_runs = load_end_runs(loader, hunt, benchmark->name);
		benchmark->name = arena_line(arena, benchmark->name);
		benchmark->left_out = arena_line(arena, benchmark->left_out);
		describe_values(loader, job, recipe, benchmark);
		drop_false_resolutions(benchmark, hunt->metric);
		if (recipe) {
			benchmark->is_verified = recipe->spec.verify != NULL;
			benchmark->build = command_line(arena, recipe->build.command);
			benchmark->run = run ? command_line(arena, run) : NULL;
		}
	}
	hunt->benchmarks = all;
}

static ReportHunt read_hunt(Loader *loader, int64_t id, const HuntReportRow *row)
{
	return (ReportHunt){
		.id = id,
		.config = row->config,
		.kind = arena_line(loader->arena, row->kind),
		.state = row->state,
		.mails = row->mails,
		.is_triaged = row->is_triaged,
		.is_trial = row->is_trial,
		.compares_ends = row->compares_ends,
		.names_gains = row->names_gains,
		.has_claims = row->has_claims,
		.is_unaudited = row->is_unaudited,
		.boards = loader_lines(loader, row->boards),
		.warnings = loader_lines(loader, row->warnings),
		.builds = row->builds,
		.runs = row->runs,
		.started = row->started_at,
		.ended = row->ended_at,
	};
}

const LoadedHunt *loader_hunt(Loader *loader, int64_t id, GError **error)
{
	LoadedHunt *loaded = g_hash_table_lookup(loader->hunts, &id);

	if (loaded)
		return loaded;

	const HuntReportRow *row = store_report_hunt(loader->store, loader->arena, id);
	if (!row) {
		if (store_check(loader->store, error))
			error_set(error, "there is no hunt %" G_GINT64_FORMAT, id);
		return NULL;
	}
	loaded = arena_array(loader->arena, LoadedHunt, 0);
	loaded->job = load_job(loader, row->config, error);
	if (!loaded->job)
		return NULL;
	loaded->good_point = row->good;
	loaded->hunt = read_hunt(loader, id, row);
	describe_job(loader->arena, &loaded->hunt, loaded->job);
	loaded->hunt.good = loader_point(loader, &loaded->hunt, row->good_commits);
	loaded->hunt.bad = loader_point(loader, &loaded->hunt, row->bad_commits);
	load_benchmarks(loader, &loaded->hunt, loaded->job);
	g_hash_table_insert(loader->hunts, &loaded->hunt.id, loaded);
	return loaded;
}
