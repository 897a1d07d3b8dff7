/* A hunt and its job, as a report describes them. */
#include "report/loader.h"
#include "store/catalog.h"
#include "sys/text.h"

const char *loader_text(Loader *loader, const json_t *row, const char *key)
{
	return arena_line(loader->arena, json_get_text(row, key));
}

const json_t *loader_json(Loader *loader, const json_t *row, const char *key)
{
	const char *text = json_get_text(row, key);

	return text ? arena_keep_json(loader->arena, json_loads(text, 0, NULL)) : NULL;
}

const char **loader_point(Loader *loader, const ReportHunt *hunt, const json_t *row,
			  const char *key)
{
	const json_t *commits = loader_json(loader, row, key);
	const char **point = arena_array(loader->arena, const char *, hunt->component_count);

	for (size_t i = 0; i < hunt->component_count; i++) {
		const char *commit = json_get_text(commits, hunt->components[i].name);

		point[i] = commit ? commit : "";
	}
	return point;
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
						  arena_line(arena, component->branch),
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

static ReportBenchmark read_benchmark(Loader *loader, const Job *job, const json_t *row)
{
	ReportBenchmark benchmark = {
		.name = loader_text(loader, row, "name"),
		.compared = json_is_integer(json_object_get(row, "identical")),
		.ends.identical = json_get_integer(row, "identical"),
		.ends.pairs = json_get_integer(row, "pairs"),
		.ends.change = {json_get_number(row, "change"), json_get_number(row, "low"),
				json_get_number(row, "high")},
		.ends.resolution = json_get_number(row, "resolution"),
		.ends.function_resolution = json_get_number(row, "function_resolution"),
		.ends.too_noisy = json_get_integer(row, "too_noisy"),
	};
	const JobBenchmark *recipe = job_find_benchmark(job, benchmark.name);

	if (recipe) {
		g_autofree char *run = g_strjoinv("; ", recipe->spec.run);

		benchmark.build = command_line(loader->arena, recipe->build.command);
		benchmark.run = command_line(loader->arena, run);
	}
	return benchmark;
}

static void load_benchmarks(Loader *loader, ReportHunt *hunt, const Job *job)
{
	g_autoptr(json_t) rows = store_report_benchmarks(loader->store, hunt->id);
	size_t count = json_array_size(rows);
	ReportBenchmark *benchmarks = arena_array(loader->arena, ReportBenchmark, count);

	for (size_t i = 0; i < count; i++)
		benchmarks[i] = read_benchmark(loader, job, json_array_get(rows, i));
	hunt->benchmarks = benchmarks;
	hunt->benchmark_count = count;
}

static char *describe_board(const json_t *row)
{
	const char *name = json_get_text(row, "name"), *event = json_get_text(row, "event");
	const char *architecture = json_get_text(row, "architecture");

	if (architecture && event)
		return g_strdup_printf("%s (%s, %s)", name, architecture, event);
	if (architecture || event)
		return g_strdup_printf("%s (%s)", name, event ? event : architecture);
	return g_strdup(name);
}

static char *describe_warning(const json_t *row)
{
	return g_strdup(json_get_text(row, "text"));
}

/* Takes over `rows`. */
static const char **describe_each(Arena *arena, json_t *rows, char *(*describe)(const json_t *row))
{
	const char **lines = arena_array(arena, const char *, json_array_size(rows));

	for (size_t i = 0; i < json_array_size(rows); i++) {
		g_autofree char *line = describe(json_array_get(rows, i));

		lines[i] = arena_line(arena, line);
	}
	json_decref(rows);
	return lines;
}

static void read_hunt(Loader *loader, ReportHunt *hunt, const json_t *row)
{
	hunt->id = json_get_integer(row, "id");
	hunt->config = json_get_integer(row, "config");
	hunt->kind = loader_text(loader, row, "kind");
	hunt->state = loader_text(loader, row, "state");
	hunt->is_reproduction = g_str_equal(hunt->kind, "reproduce");
	hunt->good = loader_point(loader, hunt, row, "good_commits");
	hunt->bad = loader_point(loader, hunt, row, "bad_commits");
	hunt->builds = json_get_integer(row, "builds");
	hunt->runs = json_get_integer(row, "runs");
	hunt->started = json_get_integer(row, "started_at");
	hunt->ended = json_get_integer(row, "ended_at");
	hunt->boards = describe_each(loader->arena, store_report_boards(loader->store, hunt->id),
				     describe_board);
	hunt->warnings = describe_each(
		loader->arena, store_report_warnings(loader->store, hunt->id), describe_warning);
}

const LoadedHunt *loader_hunt(Loader *loader, int64_t id, GError **error)
{
	LoadedHunt *loaded = g_hash_table_lookup(loader->hunts, &id);

	if (loaded)
		return loaded;

	g_autoptr(json_t) row = store_report_hunt(loader->store, id);
	if (!row) {
		if (store_check(loader->store, error))
			error_set(error, "there is no hunt %" G_GINT64_FORMAT, id);
		return NULL;
	}
	loaded = arena_array(loader->arena, LoadedHunt, 0);
	loaded->job = load_job(loader, json_get_integer(row, "config"), error);
	if (!loaded->job)
		return NULL;
	loaded->good_point = json_get_integer(row, "good");
	describe_job(loader->arena, &loaded->hunt, loaded->job);
	read_hunt(loader, &loaded->hunt, row);
	load_benchmarks(loader, &loaded->hunt, loaded->job);
	g_hash_table_insert(loader->hunts, &loaded->hunt.id, loaded);
	return loaded;
}
