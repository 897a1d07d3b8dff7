#include "build/prefix.h"

#include "build/cache.h"
#include "build/layer.h"
#include "build/tree.h"
#include "job/confine.h"
#include "job/flags.h"
#include "job/needs.h"

#include <math.h>

#define LAYERS "layers"

typedef struct {
	BuildFlags flags;
	char *recipe;     /* with those flags */
	char *foundation; /* stands for the layers that it needs */
	char *key;        /* stands for those and itself */
	char *folder;
	CacheOrigin origin; /* the worst of its own and theirs */
	double not_before;
	bool rests_on_flags; /* so it is never cached, where it would push out layers of history */
	bool is_ready;
	bool is_in_prefix;
	bool must_be_clean;
	bool is_retry;
} Layer;

/* The making of one prefix. */
typedef struct {
	const BuildRequest *request;
	const BuildSlot *slot;
	Layer *layers;   /* one for each component, and a last that stands for the benchmarks */
	char *folder;    /* of the prefix */
	bool is_tracked; /* the prefix holds the layers that say so, and nothing else */
	Prefix *prefix;
} Assembly;

static void assembly_clear(Assembly *assembly)
{
	g_autofree char *layers = build_slot_path(assembly->slot, LAYERS);

	for (size_t i = 0; i <= assembly->request->job->component_count; i++) {
		g_free(assembly->layers[i].foundation);
		g_free(assembly->layers[i].recipe);
		g_free(assembly->layers[i].key);
		g_free(assembly->layers[i].folder);
	}
	g_free(assembly->layers);
	g_free(assembly->folder);
	file_remove_tree(layers, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assembly, assembly_clear)

void build_prefix_clear(Prefix *prefix)
{
	g_free(prefix->end.reason);
	g_strfreev(prefix->logs);
	g_free(prefix->key);
	*prefix = (Prefix){.builds = prefix->builds};
}

char *build_key_extend(const char *key, const char *recipe, const char *commit)
{
	g_autofree char *text = g_strjoin("\n", key, recipe, commit, NULL);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* It starts from the slot's path, which installed files may mention. */
static char *make_foundation(const BuildRequest *request, const BuildSlot *slot,
			     const Layer *layers, size_t user)
{
	g_autofree bool *needed = job_needed(request->job, user);
	char *key = build_key_extend(slot->visible, "", "");

	for (size_t i = 0; i < user; i++)
		if (needed[i]) {
			g_autofree char *shorter = key;

			key = build_key_extend(shorter, layers[i].recipe, request->commits[i]);
		}
	return key;
}

static bool is_unvaried(const BuildRequest *request, size_t index)
{
	g_autofree bool *needed = job_needed(request->job, index);
	bool all = request->unvaried != NULL;

	for (size_t i = 0; i <= index && all; i++)
		if (needed[i] || i == index)
			all = g_strv_contains(request->unvaried, request->job->components[i].name);
	return all;
}

static void give_flags(const BuildRequest *request, Layer *layers, size_t index)
{
	const JobBuild *build = &request->job->components[index].build;
	g_autofree bool *needed = job_needed(request->job, index);
	Layer *layer = &layers[index];

	if (!build_flags_are_plain(&request->flags) && job_build_takes_flags(request->job, build)) {
		layer->flags = request->flags;
		layer->rests_on_flags = true;
	}
	for (size_t i = 0; i < index; i++)
		layer->rests_on_flags |= needed[i] && layers[i].rests_on_flags;
	layer->recipe = build_flags_recipe(&layer->flags, build->recipe);
}

static Layer *make_layers(const BuildRequest *request, const BuildSlot *slot, bool clean)
{
	const Job *job = request->job;
	Layer *layers = g_new0(Layer, job->component_count + 1);

	for (size_t i = 0; i < job->component_count; i++)
		give_flags(request, layers, i);
	for (size_t i = 0; i <= job->component_count; i++)
		layers[i].foundation = make_foundation(request, slot, layers, i);
	for (size_t i = 0; i < job->component_count; i++) {
		layers[i].key = build_key_extend(layers[i].foundation, layers[i].recipe,
						 request->commits[i]);
		layers[i].folder = g_strdup_printf("%s/" LAYERS "/%zu", slot->folder, i);
		layers[i].must_be_clean =
			clean || request->clean || request->fresh || layers[i].rests_on_flags;
		layers[i].is_retry = clean;
		layers[i].not_before = is_unvaried(request, i) ? 0 : request->not_before;
	}
	return layers;
}

/* Leaves in the prefix exactly what `user` needs, and tells the worst of how that was made. */
static bool fill_prefix(Assembly *assembly, size_t user, CacheOrigin *origin, GError **error)
{
	size_t count = assembly->request->job->component_count;
	g_autofree bool *needed = job_needed(assembly->request->job, user);
	bool can_add = assembly->is_tracked, has_gap = false;

	for (size_t i = 0; i < count; i++) {
		if (assembly->layers[i].is_in_prefix && (!needed[i] || has_gap))
			can_add = false;
		has_gap |= needed[i] && !assembly->layers[i].is_in_prefix;
	}
	if (!can_add && !(file_remove_tree(assembly->folder, error) &&
			  file_make_folder(assembly->folder, error)))
		return false;
	*origin = (CacheOrigin){.built_at = INFINITY};
	for (size_t i = 0; i < count; i++) {
		Layer *layer = &assembly->layers[i];
		bool is_there = can_add && layer->is_in_prefix;

		layer->is_in_prefix = needed[i];
		if (!needed[i])
			continue;
		if (!is_there && !build_layer_apply(layer->folder, assembly->folder, error))
			return false;
		origin->incremental |= layer->origin.incremental;
		origin->built_at = MIN(origin->built_at, layer->origin.built_at);
	}
	assembly->is_tracked = true;
	return true;
}

static bool restore(const Assembly *assembly, Layer *layer)
{
	const CacheOrigin worst = {!layer->must_be_clean, layer->not_before};

	layer->is_ready = !assembly->request->fresh && !layer->rests_on_flags &&
			  build_cache_restore(assembly->slot, layer->key, worst, layer->folder,
					      &layer->origin);
	return layer->is_ready;
}

/* What cannot be checked out, such as a submodule's commit that is gone, is the commit's fault. */
static bool fail_checkout(const BuildStep *step, GError *failure, BuildEnd *end, GError **error)
{
	if (!error_is(failure, ERROR_FAILED)) {
		g_propagate_error(error, g_error_copy(failure));
		return false;
	}
	end->outcome = BUILD_FAILED;
	end->reason = g_strdup_printf("%s: %s", step->component, failure->message);
	return build_log_note(step->log, error, "%s", end->reason);
}

static bool run_in_tree(const Assembly *assembly, size_t index, const BuildLog *log, GError **error)
{
	const Job *job = assembly->request->job;
	const JobComponent *component = &job->components[index];
	const char *commit = assembly->request->commits[index];
	Layer *layer = &assembly->layers[index];
	BuildEnd *end = &assembly->prefix->end;
	bool keeps = component->incremental && !layer->must_be_clean, incremental = false;
	g_autoptr(GError) failure = NULL;
	g_auto(BuildTree) tree = {0};

	if (!build_tree_open(&tree, assembly->slot, job, component, error))
		return false;
	if (!mirror_has_commit(tree.mirror, commit))
		return error_set(error, "commit %s of %s has not been fetched", commit,
				 component->name);

	const BuildStep step = {.job = job,
				.slot = assembly->slot,
				.build = &component->build,
				.component = component->name,
				.commit = commit,
				.folder = tree.checkout_in_slot,
				.log = log,
				.kills_count = assembly->request->kills_count,
				.flags = layer->flags};
	if (!build_tree_prepare(&tree, commit, keeps ? layer->foundation : NULL, &incremental,
				&failure))
		return fail_checkout(&step, failure, end, error);
	layer->origin.incremental |= incremental;
	assembly->prefix->builds++;
	if (!build_step_run(&step, end, error))
		return false;
	/* make cannot tell that the flags have changed, so the next build must keep nothing. */
	return end->outcome == BUILD_TIMED_OUT || layer->rests_on_flags ||
	       build_tree_finish(&tree, layer->foundation, error);
}

/* The likeliest cause of a failure that a build by hand does not show. */
static bool note_withheld(const Job *job, size_t index, const BuildLog *log, GError **error)
{
	g_autofree bool *needed = job_needed(job, index);
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < index; i++)
		if (!needed[i])
			g_string_append_printf(names, "%s%s", names->len ? ", " : "",
					       job->components[i].name);
	return names->len == 0 ||
	       build_log_note(log, error, "the prefix held nothing of %s: see the \"needs\" of %s",
			      names->str, job->components[index].name);
}

static bool build_layer(Assembly *assembly, size_t index, const BuildLog *log, GError **error)
{
	const Job *job = assembly->request->job;
	Layer *layer = &assembly->layers[index];

	if (!fill_prefix(assembly, index, &layer->origin, error))
		return false;
	layer->origin.built_at =
		MIN(layer->origin.built_at, (double)g_get_real_time() / G_USEC_PER_SEC);
	assembly->is_tracked = false;

	g_autoptr(GHashTable) before = build_layer_begin(assembly->folder, error);
	if (!before || !run_in_tree(assembly, index, log, error))
		return false;
	if (assembly->prefix->end.outcome != BUILD_OK)
		return note_withheld(job, index, log, error);
	if (!file_remove_tree(layer->folder, error) ||
	    !build_layer_end(assembly->folder, before, layer->folder, error))
		return false;
	layer->is_ready = layer->is_in_prefix = assembly->is_tracked = true;
	if (!layer->rests_on_flags && !job_is_tainted(job, index))
		build_cache_store(assembly->slot, layer->key, layer->folder, layer->origin,
				  job->cache_limit);
	return true;
}

static bool get_layer(Assembly *assembly, size_t index, GError **error)
{
	Layer *layer = &assembly->layers[index];
	g_auto(BuildLog) log = {.lock = -1};

	if (layer->is_ready || restore(assembly, layer))
		return true;
	if (!build_log_open(&log, assembly->slot->state, assembly->prefix->logs[index], error))
		return false;
	/* Another builder may have done it while we waited. */
	if (restore(assembly, layer))
		return true;
	return (layer->is_retry ? build_log_note(&log, error, "once more, from a clean tree")
				: build_log_empty(&log, error)) &&
	       build_layer(assembly, index, &log, error);
}

static bool get_layers(Assembly *assembly, GError **error)
{
	const BuildRequest *request = assembly->request;
	size_t count = request->job->component_count;
	Prefix *prefix = assembly->prefix;

	build_prefix_clear(prefix);
	prefix->key = g_strdup(assembly->layers[count].foundation);
	prefix->logs = g_new0(char *, count + 1);
	for (size_t i = 0; i < count && prefix->end.outcome == BUILD_OK; i++) {
		prefix->logs[i] =
			build_file_name(STATE_LOGS, request->job->components[i].name,
					request->commits[i], assembly->layers[i].key, "log");
		prefix->failed = i;
		if (!get_layer(assembly, i, error))
			return false;
	}
	return true;
}

/* What a failed build did not need cannot be the cause, and may take an hour from clean. */
static void demand_clean(Assembly *assembly, size_t failed)
{
	g_autofree bool *needed = job_needed(assembly->request->job, failed);

	for (size_t i = 0; i <= failed; i++) {
		Layer *layer = &assembly->layers[i];

		layer->is_in_prefix = false;
		if (i < failed && !needed[i])
			continue;
		layer->must_be_clean = layer->is_retry = true;
		layer->is_ready &= !layer->origin.incremental;
	}
	assembly->is_tracked = false;
}

bool build_prefix(const BuildRequest *request, const BuildSlot *slot, bool clean, Prefix *prefix,
		  GError **error)
{
	g_auto(Assembly) assembly = {.request = request,
				     .slot = slot,
				     .layers = make_layers(request, slot, clean),
				     .folder = build_slot_path(slot, "prefix"),
				     .prefix = prefix};
	g_autofree char *layers = build_slot_empty_folder(slot, LAYERS, error);
	CacheOrigin origin;

	if (!layers || !get_layers(&assembly, error))
		return false;
	while (prefix->end.outcome != BUILD_OK) {
		if (!assembly.layers[prefix->failed].origin.incremental)
			return true;
		demand_clean(&assembly, prefix->failed);
		if (!get_layers(&assembly, error))
			return false;
	}
	if (!fill_prefix(&assembly, request->job->component_count, &origin, error))
		return false;
	prefix->incremental = origin.incremental;
	return true;
}
