#include "hunt/explanation.h"

#include "manifest/manifest.h"
#include "repo/commit.h"
#include "report/why.h"
#include "sys/file.h"
#include "sys/http.h"
#include "sys/interrupt.h"

#include <unistd.h>

enum { UPLOAD_TRIES = 3 };

typedef struct {
	const Job *job;
	const char *state;
	bool uploads;
	json_t *warnings;
	json_t *kept;      /* path -> URL or null, of the files that are in their folder */
	GHashTable *sides; /* WhySide, by its request */
} Gatherer;

/* Takes over `cause`. Passes it on if trying again later may help, and else makes it a warning. */
static bool do_without(Gatherer *gatherer, const char *what, GError *cause, GError **error)
{
	if (!error_is(cause, ERROR_FAILED)) {
		g_propagate_error(error, cause);
		return false;
	}

	g_autofree char *warning = g_strdup_printf("The report lacks %s: %s", what, cause->message);
	json_array_append_new(gatherer->warnings, json_text(warning));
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
	g_autofree char *file = g_build_filename(gatherer->state, path, NULL);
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
	g_autofree char *source = g_build_filename(gatherer->state, from, NULL);
	g_autofree char *target = g_build_filename(gatherer->state, path, NULL);

	if (json_object_get(gatherer->kept, path) || access(source, R_OK) != 0)
		return true;
	unlink(target);
	/* A later build replaces a tarball, but writes its log in place. */
	bool is_linked = !g_str_has_suffix(source, ".log") && link(source, target) == 0;

	if (!is_linked && !file_copy_tree(source, target, error))
		return false;
	return publish_file(gatherer, path, error);
}

static json_t *keep_files(Gatherer *gatherer, const char *folder, const json_t *wanted,
			  GError **error)
{
	g_autoptr(json_t) files = json_array();
	const json_t *file;
	size_t i;

	json_array_foreach (wanted, i, file) {
		g_autofree char *path = g_build_filename(folder, json_get_text(file, "name"), NULL);

		if (!keep_file(gatherer, json_get_text(file, "from"), path, error))
			return NULL;

		json_t *url = json_object_get(gatherer->kept, path);
		if (url)
			json_array_append_new(files, json_pack("{s:s,s:s,s:s,s:O}", "side",
							       json_get_text(file, "side"), "kind",
							       json_get_text(file, "kind"), "path",
							       path, "url", url));
	}
	return g_steal_pointer(&files);
}

static const WhySide *load_side(Gatherer *gatherer, const json_t *request)
{
	g_autofree char *key = json_to_text(request);
	WhySide *side = g_hash_table_lookup(gatherer->sides, key);

	if (!side) {
		side = why_side_load(gatherer->state, json_get_text(request, "identity"),
				     json_object_get(request, "runs"));
		g_hash_table_insert(gatherer->sides, g_steal_pointer(&key), side);
	}
	return side;
}

static bool explain(Gatherer *gatherer, const json_t *finding, json_t *result, GError **error)
{
	const json_t *before = json_object_get(finding, "before");
	const json_t *after = json_object_get(finding, "after");
	g_auto(GStrv) group = json_to_strv(json_object_get(finding, "group"));
	GError *cause = NULL;

	if (!before || !after)
		return true;

	json_t *why = why_gather(json_get_text(finding, "function"), (const char *const *)group,
				 load_side(gatherer, before), load_side(gatherer, after), &cause);
	if (!why)
		return do_without(gatherer, "its instructions", cause, error);
	json_object_set_new(result, "why", why);
	return interrupt_check(error);
}

static bool add_findings(Gatherer *gatherer, const json_t *report, json_t *result, GError **error)
{
	const json_t *finding;
	size_t i;

	json_array_foreach (json_object_get(report, "findings"), i, finding) {
		json_t *files = keep_files(gatherer, json_get_text(report, "folder"),
					   json_object_get(finding, "files"), error);
		if (!files)
			return false;

		json_t *entry = json_pack("{s:I,s:o}", "id", json_get_integer(finding, "id"),
					  "files", files);
		json_array_append_new(json_object_get(result, "findings"), entry);
		if (!explain(gatherer, finding, entry, error))
			return false;
	}
	g_hash_table_remove_all(gatherer->sides);
	return true;
}

static bool add_commit(Gatherer *gatherer, const json_t *report, json_t *result, GError **error)
{
	const JobComponent *component =
		job_find_component(gatherer->job, json_get_text(report, "component"));
	GError *cause = NULL;

	if (!component || !json_get_flag(report, "is_confirmed"))
		return true;

	g_autoptr(Mirror) mirror = mirror_open_existing(gatherer->state, component->repo, &cause);
	g_autofree char *text = mirror ? commit_show(mirror, json_get_text(report, "sha"),
						     COMMIT_TEXT_LINES, &cause)
				       : NULL;
	if (!text)
		return do_without(gatherer, "the commit", cause, error);
	json_object_set_new(result, "commit_text", json_text(text));
	return true;
}

static bool add_manifest(Gatherer *gatherer, const json_t *report, json_t *result, GError **error)
{
	g_autoptr(json_t) manifest = json_deep_copy(json_object_get(report, "manifest"));
	g_autofree char *path =
		g_build_filename(json_get_text(report, "folder"), "manifest.json", NULL);
	g_autofree char *file = g_build_filename(gatherer->state, path, NULL);
	GError *cause = NULL;

	if (!manifest_complete(manifest, gatherer->job, true, &cause))
		return do_without(gatherer, "its manifest", cause, error);
	if (!manifest_save(manifest, file, error) || !publish_file(gatherer, path, error))
		return false;
	json_object_set_new(result, "manifest", json_string(path));
	json_object_set(result, "manifest_url", json_object_get(gatherer->kept, path));
	return true;
}

static bool add_report(Gatherer *gatherer, const json_t *report, json_t *results, GError **error)
{
	const char *folder = json_get_text(report, "folder");
	g_autofree char *absolute = g_build_filename(gatherer->state, folder, NULL);
	json_t *result = json_pack("{s:s,s:s,s:[]}", "sha", json_get_text(report, "sha"), "folder",
				   folder, "findings");

	json_array_append_new(results, result);
	return file_make_folder(absolute, error) && add_commit(gatherer, report, result, error) &&
	       add_manifest(gatherer, report, result, error) &&
	       add_findings(gatherer, report, result, error);
}

json_t *dossier_make(const Job *job, const char *state, const json_t *request, GError **error)
{
	g_autoptr(json_t) result = json_pack("{s:[],s:[]}", "warnings", "reports");
	g_autoptr(json_t) kept = json_object();
	g_autoptr(GHashTable) sides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)why_side_free);
	Gatherer gatherer = {job,
			     state,
			     job->upload.enabled && json_get_flag(request, "upload"),
			     json_object_get(result, "warnings"),
			     kept,
			     sides};
	const json_t *report;
	size_t i;

	json_array_foreach (json_object_get(request, "reports"), i, report)
		if (!add_report(&gatherer, report, json_object_get(result, "reports"), error))
			return NULL;
	return g_steal_pointer(&result);
}
