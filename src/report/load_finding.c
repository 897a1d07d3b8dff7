/* One finding, from its row and from what was published about it. */
#include "report/loader.h"
#include "store/names.h"
#include "sys/array.h"
#include "sys/text.h"

#include <math.h>

static const ReportBenchmark *find_benchmark(Loader *loader, const ReportHunt *hunt,
					     const char *name)
{
	const ReportBenchmark *known = loader_benchmark(hunt, name);

	if (known)
		return known;

	ReportBenchmark *bare = arena_array(loader->arena, ReportBenchmark, 0);
	bare->name = name;
	return bare;
}

static void load_candidates(Loader *loader, ReportFinding *finding)
{
	size_t count;
	const PlaceRow *rows =
		store_report_candidates(loader->store, loader->arena, finding->id, &count);
	ReportCommit *candidates = arena_array(loader->arena, ReportCommit, count);

	for (size_t i = 0; i < count; i++)
		candidates[i] = loader_commit(loader, finding->hunt, rows[i].component, rows[i].sha,
					      rows[i].subject);
	finding->candidates = candidates;
	finding->candidate_count = count;
}

static void load_quantity(Loader *loader, ReportFinding *finding, const FindingRow *row)
{
	if (!finding->metric || finding->metric->source != METRIC_FROM_RUN ||
	    report_finding_is_failure(finding))
		return;
	finding->quantity =
		(Quantity){finding->metric->name, arena_line(loader->arena, row->score)};
	store_finding_quantity(loader->store, loader->arena, finding->id, &finding->quantity);
}

static const Cause *load_cause(Loader *loader, int64_t finding)
{
	Cause *cause = arena_array(loader->arena, Cause, 0);

	*cause = store_cause(loader->store, loader->arena, finding);
	cause->problem = arena_line(loader->arena, cause->problem);
	cause->pass.name = arena_line(loader->arena, cause->pass.name);
	return cause;
}

ReportFinding *loader_finding(Loader *loader, const ReportHunt *hunt, const FindingRow *row)
{
	Arena *arena = loader->arena;
	ReportFinding *finding = arena_array(arena, ReportFinding, 0);

	*finding = (ReportFinding){
		.id = row->id,
		.hunt = hunt,
		.status = row->status,
		.kind = row->kind,
		.metric = metric_find(row->metric),
		.code = row->code,
		.triage = triage_names[row->triage],
		.triage_note = arena_line(arena, row->triage_note),
		.triaged_by = arena_line(arena, row->triaged_by),
		.triaged_at = row->triaged_at,
		.same_as = row->same_as,
		.is_dropped = row->is_dropped,
		.reason = arena_line(arena, row->reason),
		.component = arena_line(arena, row->component),
		.benchmark = find_benchmark(loader, hunt, arena_line(arena, row->benchmark)),
		.function = arena_line(arena, row->function),
		.group = loader_lines(loader, row->function_group),
		.last_good = loader_commit(loader, hunt, row->component, row->last_good,
					   row->good_subject),
		.first_bad =
			loader_commit(loader, hunt, row->component, row->first_bad, row->subject),
		.good_point = loader_point(loader, hunt, row->good_commits),
		.bad_point = loader_point(loader, hunt, row->bad_commits),
		.change = row->change,
		.benchmark_change = row->benchmark_change,
		.hidden = row->hidden,
		.before = row->cost_before,
		.after = row->cost_after,
		.pair_count = row->pair_count,
		/* One pair gives no interval, and some other pair must have decided. */
		.size_pair_count =
			row->size_pair_count > 1 && row->size_pair_count < row->pair_count
				? row->size_pair_count
				: 0,
		.is_reverted = row->is_reverted,
		.share = NAN,
		.loss = NAN,
	};
	if (finding->function && finding->metric == &metric_build_time)
		finding->metric = &metric_build_samples;
	if (row->fixed_by)
		finding->fixed_by = loader_commit(loader, hunt, row->component, row->fixed_by,
						  row->fix_subject);
	load_quantity(loader, finding, row);
	load_candidates(loader, finding);
	if (finding->status == SEARCH_CONFIRMED)
		finding->cause = load_cause(loader, finding->id);
	return finding;
}

/* NULL once its file has been removed. */
static const char *existing_file(Loader *loader, const char *path)
{
	g_autofree char *whole = path ? g_build_filename(loader->state, path, NULL) : NULL;

	return whole && g_file_test(whole, G_FILE_TEST_EXISTS) ? arena_line(loader->arena, path)
							       : NULL;
}

void loader_add_published(Loader *loader, Report *report, ReportFinding *finding)
{
	Arena *arena = loader->arena;
	const PublishedRow *row = store_report_published(loader->store, arena, finding->id);

	if (!row)
		return;
	for (ReportFile *file = row->files; file < ARRAY_END(row->files, row->file_count); file++)
		*file = (ReportFile){arena_line(arena, file->side), arena_line(arena, file->kind),
				     arena_line(arena, file->path), arena_line(arena, file->url)};
	finding->files = row->files;
	finding->file_count = row->file_count;
	finding->why = row->why;
	finding->manifest = row->manifest_url ? arena_line(arena, row->manifest)
					      : existing_file(loader, row->manifest);
	finding->manifest_url = arena_line(arena, row->manifest_url);
	if (!report->folder)
		report->folder = arena_line(arena, row->folder);
	if (row->commit_text && !report->commit_text && report->status == SEARCH_CONFIRMED)
		report->commit_text = arena_keep(arena, text_clean(row->commit_text));
}
