#include "reproduce/origin.h"

#include "mail/extract.h"
#include "report/choose.h"
#include "report/render.h"
#include "store/catalog.h"
#include "sys/file.h"
#include "sys/http.h"
#include "sys/log.h"
#include "sys/text.h"

enum { LARGEST_FILE = 256 << 20 };

void origin_clear(Origin *origin)
{
	g_clear_pointer(&origin->manifest, manifest_free);
	g_clear_pointer(&origin->stored, job_free);
}

static GBytes *read_from(const char *from, GError **error)
{
	size_t size = 0;

	if (g_regex_match_simple("^https?://", from, G_REGEX_CASELESS, 0)) {
		g_auto(HttpReply) reply = {0};
		g_autofree char *shown = text_redact(from);

		if (http_get(from, &reply, error))
			return g_string_free_to_bytes(g_steal_pointer(&reply.body));
		error_prefix(error, "%s", shown);
		return NULL;
	}

	g_autofree char *local = g_filename_from_uri(from, NULL, NULL);
	const char *path = g_str_equal(from, "-") ? "/dev/stdin" : from;
	char *bytes = file_read(local ? local : path, LARGEST_FILE, &size, error);
	return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

static char **find_manifests(GBytes *content, GError **error)
{
	gsize size = 0;
	const char *bytes = g_bytes_get_data(content, &size);
	g_autofree char *text = size ? text_decode(bytes, size, NULL) : NULL;

	if (text && *g_strchug(text) == '{')
		return g_strdupv((char *[]){text, NULL});
	return mail_extract_manifests(size ? bytes : "", size, error);
}

static Manifest *choose_manifest(char **texts, const char *commit, const char *job, GError **error)
{
	g_autoptr(GString) others = g_string_new(NULL);

	for (char **text = texts; *text; text++) {
		g_autoptr(Manifest) manifest = manifest_parse(*text, error);

		if (!manifest)
			return NULL;
		if (manifest_is_about(manifest, commit) &&
		    (!job || g_str_equal(job, manifest->job->name)))
			return g_steal_pointer(&manifest);
		g_string_append_printf(others, "%s%.*s in job %s", others->len ? " and " : "",
				       REPORT_SHORT_ID, manifest->commit, manifest->job->name);
	}
	error_set(error, "it is about %s, not %s%s%s", others->str, commit, job ? " in job " : "",
		  job ? job : "");
	return NULL;
}

bool origin_from_file(Origin *origin, const char *from, const char *commit, const char *job,
		      GError **error)
{
	g_autoptr(GBytes) content = report_check_id(commit, error) ? read_from(from, error) : NULL;

	if (!content)
		return false;

	g_autofree char *shown = text_redact(from);
	g_auto(GStrv) texts = find_manifests(content, error);
	origin->manifest = texts ? choose_manifest(texts, commit, job, error) : NULL;
	origin->is_packed = true;
	return origin->manifest || error_prefix(error, "%s", shown);
}

/* Not by their recipes, which an upgrade of this machine changes too. */
static bool have_same_sources(const JobBuild *now, const JobBuild *then)
{
	for (size_t i = 0; i < MIN(now->file_count, then->file_count); i++)
		if (!g_str_equal(now->files[i].checksum, then->files[i].checksum))
			return false;
	return now->file_count == then->file_count;
}

static bool has_same_files(Job *job, const Job *stored, const char *state)
{
	if (!job_refresh_recipes(job, state, NULL))
		return false;
	for (size_t i = 0; i < job->component_count; i++)
		if (!have_same_sources(&job->components[i].build, &stored->components[i].build))
			return false;
	for (size_t i = 0; i < job->benchmark_count; i++) {
		const JobBenchmark *now = &job->benchmarks[i];

		if (!have_same_sources(&now->build, &job_find_benchmark(stored, now->name)->build))
			return false;
		for (char **input = now->spec.inputs; *input; input++)
			if (!g_file_test(*input, G_FILE_TEST_EXISTS))
				return false;
	}
	return g_file_test(job->folder, G_FILE_TEST_IS_DIR);
}

static void use_published_files(Origin *origin, const char *state, const ReportFinding *finding)
{
	g_autofree char *path =
		finding->manifest ? g_build_filename(state, finding->manifest, NULL) : NULL;
	g_autoptr(json_t) document = path ? json_read_file(path, NULL) : NULL;
	Manifest *published = document ? manifest_from_json(document, NULL) : NULL;

	if (!published) {
		log_warning("the job's files have changed since this was found; using today's");
		return;
	}
	log_info("the job's files have changed since this was found; using those of its manifest");
	manifest_free(origin->manifest);
	origin->manifest = published;
	origin->is_packed = true;
}

static void mention_other_jobs(const Report *report)
{
	for (size_t i = 1; i < report->hunt_count; i++)
		if (!g_str_equal(report->hunts[i]->job, report->hunts[0]->job))
			log_info("it was also found in job %s, which --job would choose",
				 report->hunts[i]->job);
}

static bool take_report(Origin *origin, Store *store, const Reports *reports, GError **error)
{
	const Report *report = reports->reports;
	g_autoptr(json_t) snapshot = store_config_snapshot(store, report->hunts[0]->config);
	g_autoptr(json_t) document = report_to_manifest(reports, report);

	if (report->status == SEARCH_IMPROVED)
		return error_set(error,
				 "%.*s ends an improvement, so there is no regression to "
				 "reproduce",
				 REPORT_SHORT_ID, report->commit.id);
	origin->stored = store_check(store, error) ? job_from_json(snapshot, error) : NULL;
	if (!origin->stored || !manifest_complete(document, origin->stored, false, error))
		return false;
	origin->manifest = manifest_from_json(document, error);
	if (!origin->manifest)
		return false;
	mention_other_jobs(report);
	if (!has_same_files(origin->manifest->job, origin->stored, reports->state))
		use_published_files(origin, reports->state, report->findings[0]);
	return true;
}

bool origin_from_state(Origin *origin, const char *state, const char *commit, const char *job,
		       GError **error)
{
	const ReportQuery query = {.commit = commit, .job = job, .depth = REPORT_FULL};
	g_autoptr(Store) store = store_open(state, STORE_READ, error);
	g_autoptr(Reports) reports = store ? reports_choose(store, state, &query, error) : NULL;

	return reports && take_report(origin, store, reports, error);
}
