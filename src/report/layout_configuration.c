/* The section on how a finding was built and run, and on the files that were kept. */
#include "report/address.h"
#include "report/layout.h"

static void add_component(Table *facts, const ReportFinding *finding, size_t index)
{
	const ReportComponent *component = &finding->hunt->components[index];
	const char *good = finding->good_point[index], *bad = finding->bad_point[index];

	table_take_fact(facts, "Component", CELL_CODE,
			g_strdup_printf("%s, from %s", component->name, component->repo));
	if (g_str_equal(good, bad)) {
		table_add_fact(facts, "at", CELL_CODE, good);
	} else {
		table_add_fact(facts, "last good", CELL_CODE, good);
		table_add_fact(facts, "first bad", CELL_CODE, bad);
	}
	table_add_fact(facts, "built by", CELL_CODE, component->build);
}

static bool is_first_of_benchmark(const Report *report, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (report->findings[i]->benchmark == report->findings[index]->benchmark)
			return false;
	return true;
}

/* The files of a hunt's report, which all lie in one folder. */
typedef struct {
	Table *table;
	GHashTable *seen;
	bool names_folder;
} FileList;

static void add_url(Table *table, const char *label, const char *url)
{
	table_add_fact(table, label, CELL_CODE, url);
	table_link(table, url);
}

static void add_file(FileList *files, const ReportHunt *hunt, const char *label, const char *path,
		     const char *url, const RenderOptions *options)
{
	if (!path || !g_hash_table_add(files->seen, (char *)path))
		return;

	g_autofree char *served = options->state ? NULL : address_of_file(hunt, path);
	g_autofree char *folder = g_path_get_dirname(path);
	if (!options->root && (url || served)) {
		add_url(files->table, label, url ? url : served);
		return;
	}
	if (!options->root && !files->names_folder)
		table_take_fact(files->table, "Files in", CELL_CODE,
				g_build_filename(options->state ? options->state : "$BISECT_STATE",
						 folder, NULL));
	files->names_folder = true;
	table_take_fact(files->table, label, CELL_CODE, g_path_get_basename(path));
	layout_link_file(files->table, path, options);
}

static void write_files(Document *document, const Report *report, const ReportHunt *hunt,
			const RenderOptions *options)
{
	g_autoptr(Table) table = table_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	FileList files = {table, seen};

	for (const ReportFinding **each = report->findings; *each; each++) {
		const ReportFinding *finding = *each;

		if (finding->hunt != hunt)
			continue;
		add_file(&files, hunt, "manifest", finding->manifest, finding->manifest_url,
			 options);
		for (size_t i = 0; i < finding->file_count; i++) {
			const ReportFile *file = &finding->files[i];
			g_autofree char *label = g_strdup_printf("%s, %s", file->kind, file->side);

			add_file(&files, hunt, label, file->path, file->url, options);
		}
	}
	if (table->rows->len)
		document->format->table(document, table);
}

void layout_configuration(Document *document, const Report *report, const ReportHunt *hunt,
			  const RenderOptions *options)
{
	g_autoptr(Table) facts = table_new(NULL);
	bool first = true;

	table_add_fact(facts, "Target", CELL_TEXT, hunt->target);
	table_add_fact(facts, "Flags", CELL_CODE, hunt->flags);
	for (const char **board = hunt->boards; board && *board; board++)
		table_add_fact(facts, "Board", CELL_PROSE, *board);
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];

		if (finding->hunt != hunt || !is_first_of_benchmark(report, i))
			continue;
		for (size_t c = 0; first && c < hunt->component_count; c++)
			add_component(facts, finding, c);
		table_add_fact(facts, "Benchmark", CELL_CODE, finding->benchmark->name);
		table_add_fact(facts, "built by", CELL_CODE, finding->benchmark->build);
		table_add_fact(facts, "run by", CELL_CODE, finding->benchmark->run);
		first = false;
	}
	if (hunt->dashboard_url && !options->root && hunt != report->findings[0]->hunt) {
		g_autofree char *url = address_of_page(hunt, report->commit.id);

		add_url(facts, "Dashboard", url);
	}
	for (const char **warning = hunt->warnings; warning && *warning; warning++)
		table_add_fact(facts, "Warning", CELL_PROSE, *warning);
	document_section(document, facts, "Configuration: %s", hunt->job);
	write_files(document, report, hunt, options);
}
