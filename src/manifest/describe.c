/* What someone is asked to agree to. No command or setting is ever cut or left out. */
#include "manifest/manifest.h"
#include "sys/text.h"

enum { LABEL_WIDTH = 10, MOST_LISTED_FILES = 30 };

/* Each further line of a value is marked, so that it cannot pose as another entry. */
static void add(GString *out, const char *label, const char *value)
{
	if (!value)
		return;

	g_autofree char *clean = text_clean(value);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(clean), "\n", -1);
	for (char **line = lines; *line; line++)
		g_string_append_printf(out, "  %-*s %s\n", LABEL_WIDTH,
				       line == lines ? label : "  |", *line);
}

static void add_each(GString *out, const char *label, char *const *values)
{
	for (; *values; values++)
		add(out, label, *values);
}

static void add_heading(GString *out, const char *kind, const char *name)
{
	g_autofree char *clean = text_clean_line(name, 0);

	g_string_append_printf(out, "%s %s\n", kind, clean);
}

static void add_component(GString *out, const Manifest *manifest, size_t index)
{
	const JobComponent *component = &manifest->job->components[index];

	add_heading(out, "Component", component->name);
	add(out, "fetch", component->repo);
	add(out, "last good", manifest->claims[0].good[index]);
	add(out, "first bad", manifest->claims[0].bad[index]);
	add_each(out, "set", component->build.env);
	add(out, "build", component->build.command);
}

static void add_benchmark(GString *out, const JobBenchmark *benchmark)
{
	add_heading(out, "Benchmark", benchmark->name);
	add_each(out, "set", benchmark->build.env);
	add(out, "build", benchmark->build.command);
	add_each(out, "set to run", benchmark->spec.env);
	add_each(out, "warm up", benchmark->spec.warmup);
	add_each(out, "run", benchmark->spec.run);
	add(out, "verify", benchmark->spec.verify);
}

static void add_files(GString *out, const Manifest *manifest)
{
	size_t listed = MIN(manifest->file_count, MOST_LISTED_FILES);

	if (listed)
		g_string_append(out, "Files, which those commands may run\n");
	for (size_t i = 0; i < listed; i++)
		add(out, manifest->files[i].content ? "carried" : "your copy",
		    manifest->files[i].path);
	if (listed < manifest->file_count)
		g_string_append_printf(out, "  and %zu more, under \"files\" in the manifest\n",
				       manifest->file_count - listed);
}

char *manifest_describe(const Manifest *manifest)
{
	const Job *job = manifest->job;
	GString *out = g_string_new(NULL);

	add_heading(out, "Job", job->name);
	add(out, "commit", manifest->subject);
	for (size_t i = 0; i < manifest->claim_count; i++)
		add(out, "finding", manifest->claims[i].summary);
	add(out, "target", job->target);
	add_each(out, "set", job->env);
	for (size_t i = 0; i < job->component_count; i++)
		add_component(out, manifest, i);
	for (size_t i = 0; i < job->benchmark_count; i++)
		add_benchmark(out, &job->benchmarks[i]);
	add_files(out, manifest);
	return g_string_free(out, FALSE);
}
