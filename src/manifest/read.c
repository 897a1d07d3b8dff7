#include "manifest/manifest.h"
#include "repo/history.h"

enum { CHECKSUM_LENGTH = 64, MOST_CLAIMS = 10000, MOST_FILES = 200000 };

void manifest_free(Manifest *manifest)
{
	if (!manifest)
		return;
	for (size_t i = 0; i < manifest->claim_count; i++) {
		g_free(manifest->claims[i].good);
		g_free(manifest->claims[i].bad);
	}
	for (size_t i = 0; i < manifest->file_count; i++)
		g_clear_pointer(&manifest->files[i].content, g_bytes_unref);
	g_free(manifest->claims);
	g_free(manifest->files);
	job_free(manifest->job);
	json_decref(manifest->document);
	g_free(manifest);
}

static bool is_hexadecimal(const char *text, size_t length)
{
	return text && strlen(text) == length && strspn(text, "0123456789abcdef") == length;
}

static bool check_version(const json_t *document, GError **error)
{
	json_int_t version = json_get_integer(document, "version");

	if (g_strcmp0(json_get_text(document, "format"), "bisect-manifest") != 0)
		return error_set(error, "this JSON is not a manifest, which is the manifest.json "
					"beside a report, or the attachment of its message");
	if (version < 1)
		return error_set(error, "\"version\" must be a whole number from 1");
	if (version > MANIFEST_VERSION)
		return error_set(error,
				 "a newer bisect wrote this manifest (version %lld, and this one "
				 "reads up to %d); upgrade bisect",
				 (long long)version, MANIFEST_VERSION);
	return true;
}

/* Whatever else it holds, such as boards or mail, is dropped unread. */
static bool read_job(Manifest *manifest, GError **error)
{
	g_autoptr(json_t) snapshot =
		manifest_portable_job(json_object_get(manifest->document, "job"));

	manifest->job = job_from_json(snapshot, error);
	if (!manifest->job)
		return false;
	if (!g_path_is_absolute(manifest->job->folder))
		return error_set(error, "job.folder must be an absolute path");
	if (!job_find_component(manifest->job, manifest->component))
		return error_set(error, "\"component\" must name one of the job's");
	return true;
}

static bool read_point(const Job *job, const json_t *claim, const char *side, const char ***point,
		       GError **error)
{
	*point = g_new0(const char *, job->component_count + 1);
	for (size_t i = 0; i < job->component_count; i++) {
		const char *name = job->components[i].name;

		(*point)[i] = json_get_text(json_object_get(claim, side), name);
		if (!is_hexadecimal((*point)[i], COMMIT_ID_LENGTH))
			return error_set(error, "\"%s\" lacks the full id of a commit of %s", side,
					 name);
	}
	return true;
}

static bool read_value(const json_t *entry, ManifestClaim *claim, GError **error)
{
	claim->metric = json_get_text(entry, "metric");
	claim->score = json_get_text(entry, "score");

	const Metric *metric = metric_find(claim->metric);
	if (json_object_get(entry, "metric") &&
	    (!metric || metric->source != METRIC_FROM_RUN || claim->function))
		return error_set(error, "\"metric\" must name a value of a whole run, such as "
					"\"elapsed\", and goes with no \"function\"");
	if ((metric == &metric_score) != (claim->score != NULL))
		return error_set(error, "\"score\" and the metric \"score\" go together");
	return true;
}

static bool read_claim(const Job *job, const json_t *entry, ManifestClaim *claim, GError **error)
{
	claim->benchmark = json_get_text(entry, "benchmark");
	claim->function = json_get_text(entry, "function");
	claim->status = json_get_text(entry, "status");
	claim->summary = json_get_text(entry, "summary");
	if (!job_find_benchmark(job, claim->benchmark))
		return error_set(error, "\"benchmark\" must name one of the job's");
	return read_value(entry, claim, error) &&
	       read_point(job, entry, "good", &claim->good, error) &&
	       read_point(job, entry, "bad", &claim->bad, error);
}

static bool read_claims(Manifest *manifest, GError **error)
{
	const json_t *entries = json_object_get(manifest->document, "findings");
	size_t count = json_array_size(entries);

	if (count < 1 || count > MOST_CLAIMS)
		return error_set(error, "\"findings\" must list from 1 to %d", MOST_CLAIMS);
	manifest->claims = g_new0(ManifestClaim, count);
	manifest->claim_count = count;
	for (size_t i = 0; i < count; i++)
		if (!read_claim(manifest->job, json_array_get(entries, i), &manifest->claims[i],
				error))
			return error_prefix(error, "findings[%zu]", i);
	return true;
}

static GBytes *read_content(const json_t *entry)
{
	const char *text = json_get_text(entry, "text"), *encoded = json_get_text(entry, "base64");
	gsize size = 0;

	if (text)
		return g_bytes_new(text, strlen(text));
	if (!encoded)
		return NULL;

	guchar *bytes = g_base64_decode(encoded, &size);
	return g_bytes_new_take(bytes, size);
}

static bool read_file(const json_t *entry, ManifestFile *file, GError **error)
{
	*file = (ManifestFile){
		.path = json_get_text(entry, "path"),
		.checksum = json_get_text(entry, "checksum"),
		.is_input = g_strcmp0(json_get_text(entry, "role"), "input") == 0,
		.is_executable = json_get_flag(entry, "executable"),
		.content = read_content(entry),
	};
	if (!file->path || !*file->path || !is_hexadecimal(file->checksum, CHECKSUM_LENGTH))
		return error_set(error, "it needs a \"path\", and SHA-256 as its \"checksum\"");
	if (!file->content)
		return true;
	if (g_path_is_absolute(file->path))
		return error_set(error, "%s is outside the job's folder, so it cannot be carried",
				 file->path);

	g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content);
	return g_str_equal(checksum, file->checksum) ||
	       error_set(error, "%s does not match its checksum: it was edited or damaged",
			 file->path);
}

static bool read_files(Manifest *manifest, GError **error)
{
	const json_t *entries = json_object_get(manifest->document, "files");
	size_t count = json_array_size(entries);

	if (!json_is_array(entries) || count > MOST_FILES)
		return error_set(error, "\"files\" must be a list of at most %d", MOST_FILES);
	manifest->files = g_new0(ManifestFile, count);
	manifest->file_count = count;
	for (size_t i = 0; i < count; i++)
		if (!read_file(json_array_get(entries, i), &manifest->files[i], error))
			return error_prefix(error, "files[%zu]", i);
	return true;
}

Manifest *manifest_from_json(json_t *document, GError **error)
{
	g_autoptr(Manifest) manifest = g_new0(Manifest, 1);

	manifest->document = json_incref(document);
	manifest->component = json_get_text(document, "component");
	manifest->commit = json_get_text(document, "commit");
	manifest->subject = json_get_text(document, "subject");
	manifest->candidates = json_object_get(document, "candidates");
	if (!check_version(document, error))
		return NULL;
	if (!is_hexadecimal(manifest->commit, COMMIT_ID_LENGTH)) {
		error_set(error, "\"commit\" must be the full id of a commit");
		return NULL;
	}
	if (!read_job(manifest, error) || !read_claims(manifest, error) ||
	    !read_files(manifest, error))
		return NULL;
	return g_steal_pointer(&manifest);
}

Manifest *manifest_parse(const char *text, GError **error)
{
	json_error_t problem;
	g_autoptr(json_t) document = json_loads(text, JSON_REJECT_DUPLICATES, &problem);

	if (document)
		return manifest_from_json(document, error);
	error_set(error, "the manifest is cut short or damaged at line %d: %s", problem.line,
		  problem.text);
	return NULL;
}

bool manifest_is_about(const Manifest *manifest, const char *start)
{
	const json_t *candidate;
	size_t i;

	json_array_foreach (manifest->candidates, i, candidate)
		if (json_is_string(candidate) &&
		    commit_id_starts_with(json_string_value(candidate), start))
			return true;
	return commit_id_starts_with(manifest->commit, start);
}

const char **manifest_point_with(const Manifest *manifest, const char **point, const char *commit)
{
	const Job *job = manifest->job;
	const char **changed = g_memdup2(point, (job->component_count + 1) * sizeof *point);

	changed[job_find_component(job, manifest->component) - job->components] = commit;
	return changed;
}
