#include "hunt/details.h"

#include "manifest/manifest.h"
#include "repo/commit.h"
#include "repo/reverts.h"
#include "report/why.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/http.h"
#include "sys/interrupt.h"

#include <unistd.h>

enum { UPLOAD_TRIES = 3 };

static RECORD_DEFINE(WantedFile, FIELDS(WantedFile, side, kind, from, name));
static RECORD_DEFINE(WantedSide, FIELDS(WantedSide, identity),
		     FIELD_LIST(WantedSide, runs, run_count, SideRun));
static RECORD_DEFINE(WantedFinding, FIELDS(WantedFinding, id, function, group),
		     FIELD_RECORD(WantedFinding, before, WantedSide),
		     FIELD_RECORD(WantedFinding, after, WantedSide),
		     FIELD_LIST(WantedFinding, files, file_count, WantedFile));
static RECORD_DEFINE(WantedReport,
		     FIELDS(WantedReport, sha, component, folder, is_confirmed, manifest),
		     FIELD_LIST(WantedReport, findings, finding_count, WantedFinding));
RECORD_DEFINE(DetailsRequest, FIELDS(DetailsRequest, upload),
	      FIELD_LIST(DetailsRequest, reports, report_count, WantedReport));
RECORD_DEFINE(DetailsResult, FIELDS(DetailsResult, warnings),
	      FIELD_LIST(DetailsResult, reports, report_count, PublishedReport));

typedef struct {
	const Job *job;
	const char *state;
	Arena *arena;
	bool uploads;
	GPtrArray *warnings; /* in the arena */
	json_t *kept;        /* path -> URL or null, of the files that are in their folder */
	GHashTable *sides;   /* WhySide, by its request */
} Gatherer;

/* Takes over `cause`. Passes it on if trying again later may help, and else makes it a warning. */
static bool do_without(Gatherer *gatherer, const char *what, GError *cause, GError **error)
{
	if (!error_is(cause, ERROR_FAILED)) {
		g_propagate_error(error, cause);
		return false;
	}

	g_autofree char *warning = g_strdup_printf("The report lacks %s: %s", what, cause->message);
	g_ptr_array_add(gatherer->warnings, (char *)arena_text(gatherer->arena, warning));
	g_error_free(cause);
	return true;
}

static char *url_under(const char *base, const char *path)
{
	g_autofree char *escaped = g_uri_escape_string(strchr(path, '/'), "/", FALSE);

	return g_build_path("/", base, escaped, NULL);
}

static bool upload(const Gatherer *gatherer, const char *path, GError **error)
{
	const JobUpload *settings = &gatherer->job->upload;
	g_autoptr(GError) cause = NULL;
	g_autofree char *token = job_secret_read(&settings->token, &cause);
	g_autofree char *file = state_resolve(gatherer->state, path);
	g_autofree char *url = url_under(settings->url, path);
	const HttpPut put = {url, file, token, settings->ca_file};

	for (unsigned try = 1; !cause; try++) {
		if (http_put(&put, &cause))
			return true;
		if (error_is(cause, ERROR_TRANSIENT) && try < UPLOAD_TRIES) {
			g_clear_error(&cause);
			sleep(try);
		}
	}
	/* A server that is down must not hold the report back. */
	return interrupt_check(error) && error_set(error, "%s", cause->message);
}

/* Notes that a file is in its report's folder, and uploads it if the job asks. */
static bool publish_file(Gatherer *gatherer, const char *path, GError **error)
{
	GError *cause = NULL;
	g_autofree char *url = NULL;

	if (gatherer->uploads && upload(gatherer, path, &cause))
		url = url_under(gatherer->job->upload.public_url, path);
	if (cause)
		gatherer->uploads = false;
	json_object_set_new(gatherer->kept, path, json_text(url));
	return !cause || do_without(gatherer, "links to its uploaded files", cause, error);
}

static bool keep_file(Gatherer *gatherer, const char *from, const char *path, GError **error)
{
	g_autofree char *source = state_resolve(gatherer->state, from);
	g_autofree char *target = state_resolve(gatherer->state, path);

	if (json_object_get(gatherer->kept, path) || access(source, R_OK) != 0)
		return true;
	unlink(target);
	/* A later build replaces a tarball, but writes its log in place. */
	bool is_linked = !g_str_has_suffix(source, ".log") && link(source, target) == 0;

	if (!is_linked && !file_copy_tree(source, target, error))
		return false;
	return publish_file(gatherer, path, error);
}

static json_t *keep_files(Gatherer *gatherer, const char *folder, const WantedFinding *finding,
			  GError **error)
{
	json_t *files = arena_keep_json(gatherer->arena, json_array());

	for (size_t i = 0; i < finding->file_count; i++) {
		const WantedFile *file = &finding->files[i];
		g_autofree char *path = g_build_filename(folder, file->name, NULL);

		if (!keep_file(gatherer, file->from, path, error))
			return NULL;

		json_t *url = json_object_get(gatherer->kept, path);
		if (url)
			json_array_append_new(files, json_pack("{s:s,s:s,s:s,s:O}", "side",
							       file->side, "kind", file->kind,
							       "path", path, "url", url));
	}
	return files;
}

static const WhySide *load_side(Gatherer *gatherer, const WantedSide *wanted)
{
	g_autoptr(json_t) json = record_to_json(RECORD(WantedSide), wanted);
	g_autofree char *key = json_to_text(json);
	WhySide *side = g_hash_table_lookup(gatherer->sides, key);

	if (!side) {
		side = why_side_load(gatherer->state, wanted->identity, wanted->runs,
				     wanted->run_count);
		g_hash_table_insert(gatherer->sides, g_steal_pointer(&key), side);
	}
	return side;
}

static bool explain(Gatherer *gatherer, const WantedFinding *finding, Explanation *result,
		    GError **error)
{
	GError *cause = NULL;

	if (!finding->before.identity || !finding->after.identity)
		return true;

	json_t *why =
		why_gather(finding->function, finding->group, load_side(gatherer, &finding->before),
			   load_side(gatherer, &finding->after), &cause);
	if (!why)
		return do_without(gatherer, "its instructions", cause, error);
	result->why = arena_keep_json(gatherer->arena, why);
	return interrupt_check(error);
}

static bool add_findings(Gatherer *gatherer, const WantedReport *report, PublishedReport *result,
			 GError **error)
{
	result->findings = arena_array(gatherer->arena, Explanation, report->finding_count);
	result->finding_count = report->finding_count;
	for (size_t i = 0; i < report->finding_count; i++) {
		const WantedFinding *finding = &report->findings[i];
		Explanation *explanation = &result->findings[i];

		explanation->id = finding->id;
		explanation->files = keep_files(gatherer, report->folder, finding, error);
		if (!explanation->files || !explain(gatherer, finding, explanation, error))
			return false;
	}
	g_hash_table_remove_all(gatherer->sides);
	return true;
}

static bool add_commit(Gatherer *gatherer, const WantedReport *report, PublishedReport *result,
		       GError **error)
{
	const JobComponent *component = job_find_component(gatherer->job, report->component);
	GError *cause = NULL;

	if (!component || !report->is_confirmed)
		return true;

	g_autoptr(Mirror) mirror = mirror_open_existing(gatherer->state, component->repo, &cause);
	char *text = mirror ? commit_show(mirror, report->sha, COMMIT_TEXT_LINES, &cause) : NULL;
	if (!text)
		return do_without(gatherer, "the commit", cause, error);
	result->commit_text = arena_keep(gatherer->arena, text);
	result->patch_id = arena_keep(gatherer->arena, commit_patch_id(mirror, report->sha));
	return true;
}

static bool add_manifest(Gatherer *gatherer, const WantedReport *report, PublishedReport *result,
			 GError **error)
{
	g_autoptr(json_t) manifest = json_deep_copy(report->manifest);
	g_autofree char *path = g_build_filename(report->folder, "manifest.json", NULL);
	g_autofree char *file = state_resolve(gatherer->state, path);
	GError *cause = NULL;

	if (!manifest_complete(manifest, gatherer->job, true, &cause))
		return do_without(gatherer, "its manifest", cause, error);
	if (!manifest_save(manifest, file, error) || !publish_file(gatherer, path, error))
		return false;
	result->manifest = arena_text(gatherer->arena, path);
	result->manifest_url = arena_text(gatherer->arena, json_get_text(gatherer->kept, path));
	return true;
}

static bool add_report(Gatherer *gatherer, const WantedReport *report, PublishedReport *result,
		       GError **error)
{
	g_autofree char *folder = state_resolve(gatherer->state, report->folder);

	result->sha = report->sha;
	result->folder = report->folder;
	return file_make_folder(folder, error) && add_commit(gatherer, report, result, error) &&
	       add_manifest(gatherer, report, result, error) &&
	       add_findings(gatherer, report, result, error);
}

DetailsResult *details_gather(const Job *job, const char *state, const DetailsRequest *request,
			      Arena *arena, GError **error)
{
	DetailsResult *result = arena_array(arena, DetailsResult, 1);
	g_autoptr(GPtrArray) warnings = g_ptr_array_new();
	g_autoptr(json_t) kept = json_object();
	g_autoptr(GHashTable) sides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)why_side_free);
	Gatherer gatherer = {job,      state, arena, job->upload.enabled && request->upload,
			     warnings, kept,  sides};

	result->reports = arena_array(arena, PublishedReport, request->report_count);
	result->report_count = request->report_count;
	for (size_t i = 0; i < request->report_count; i++)
		if (!add_report(&gatherer, &request->reports[i], &result->reports[i], error))
			return NULL;
	g_ptr_array_add(warnings, NULL);
	result->warnings = arena_keep(arena, g_ptr_array_steal(warnings, NULL));
	return result;
}
