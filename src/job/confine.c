#include "job/confine.h"

#include "job/needs.h"
#include "sys/text.h"

#define REMEDY "or set \"trusted\": true in \"reviews\" to run pull requests unconfined"

bool job_check_confinement(const Job *job, GError **error)
{
	const SandboxPaths paths = {job->reviews.readable, (char *[]){NULL}};
	g_autoptr(GError) why = NULL;

	if (job->reviews.trusted)
		return true;
	if (job->builders.use_slurm)
		return error_set(error, "builds on Slurm cannot be confined; build here, " REMEDY);
	return sandbox_check(&paths, &why) ||
	       error_set_code(error, why->code, "%s; mend that, " REMEDY, why->message);
}

json_t *job_for_review(const Job *job, const char *state, const char *const *secrets,
		       GError **error)
{
	g_autoptr(json_t) snapshot = job_to_json(job);

	if (!job_check_confinement(job, error))
		return NULL;
	if (!job->reviews.trusted) {
		json_t *hidden = json_from_strv(secrets);
		g_autofree char *absolute = g_canonicalize_filename(state, NULL);
		g_autofree char *id = text_unique_id();

		json_array_append_new(hidden, json_text(absolute));
		json_object_set_new(
			snapshot, "confinement",
			json_pack("{s:s, s:s, s:o, s:o}", "id", id, "component",
				  job->reviews.component, "readable",
				  json_from_strv((const char *const *)job->reviews.readable),
				  "hidden", hidden));
	}

	g_autoptr(Job) own = job_from_json(snapshot, error);
	return own && job_refresh_recipes(own, state, error) ? job_to_json(own) : NULL;
}

void job_inherit_confinement(Job *job, const Job *other)
{
	const JobConfinement *from = &other->confinement;

	if (from->enabled)
		job->confinement = (JobConfinement){
			true,
			g_strdup(from->id),
			g_strdup(from->component),
			{g_strdupv(from->paths.readable), g_strdupv(from->paths.hidden)}};
}

bool job_is_tainted(const Job *job, size_t component)
{
	g_autofree bool *needed = job_needed(job, component);

	for (size_t i = 0; job->confinement.enabled && i <= component; i++)
		if ((needed[i] || i == component) &&
		    g_str_equal(job->components[i].name, job->confinement.component))
			return true;
	return false;
}
