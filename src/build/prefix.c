#include "build/prefix.h"

#include "build/cache.h"
#include "build/tree.h"

#include <math.h>

/* One pass over the components. */
typedef struct {
	const BuildRequest *request;
	const BuildSlot *slot;
	char **keys; /* keys[N] stands for a prefix that holds the first N components */
	bool clean;
	bool is_retry;
	Prefix *prefix;
} Pass;

void build_prefix_clear(Prefix *prefix)
{
	g_free(prefix->end.reason);
	g_strfreev(prefix->logs);
	g_free(prefix->key);
	*prefix = (Prefix){.built_at = INFINITY, .builds = prefix->builds};
}

char *build_key_extend(const char *key, const char *recipe, const char *commit)
{
	g_autofree char *text = g_strjoin("\n", key, recipe, commit, NULL);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* They start from the slot's path, which installed files may mention. */
static char **make_keys(const BuildRequest *request, const BuildSlot *slot)
{
	const Job *job = request->job;
	char **keys = g_new0(char *, job->component_count + 2);

	keys[0] = build_key_extend(slot->visible, "", "");
	for (size_t i = 0; i < job->component_count; i++)
		keys[i + 1] = build_key_extend(keys[i], job->components[i].build.recipe,
					       request->commits[i]);
	return keys;
}

static char *log_name(const Pass *pass, size_t index)
{
	return build_file_name(STATE_LOGS, pass->request->job->components[index].name,
			       pass->request->commits[index], pass->keys[index + 1], "log");
}

static bool restore(const Pass *pass, size_t count)
{
	CacheOrigin origin, worst = {!pass->clean, pass->request->not_before};

	if (pass->request->fresh ||
	    !build_cache_restore(pass->slot, pass->keys[count], worst, &origin))
		return false;
	pass->prefix->incremental = origin.incremental;
	pass->prefix->built_at = origin.built_at;
	return true;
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

static bool run_in_tree(const Pass *pass, size_t index, const BuildLog *log, GError **error)
{
	const Job *job = pass->request->job;
	const JobComponent *component = &job->components[index];
	const char *commit = pass->request->commits[index];
	bool keeps = component->incremental && !pass->clean, incremental = false;
	g_autoptr(GError) failure = NULL;
	g_auto(BuildTree) tree = {0};

	if (!build_tree_open(&tree, pass->slot, job, component, error))
		return false;
	if (!mirror_has_commit(tree.mirror, commit))
		return error_set(error, "commit %s of %s has not been fetched", commit,
				 component->name);

	const BuildStep step = {.job = job,
				.slot = pass->slot,
				.build = &component->build,
				.component = component->name,
				.commit = commit,
				.folder = tree.checkout_in_slot,
				.log = log,
				.kills_count = pass->request->kills_count};
	if (!build_tree_prepare(&tree, commit, keeps ? pass->keys[index] : NULL, &incremental,
				&failure))
		return fail_checkout(&step, failure, &pass->prefix->end, error);
	pass->prefix->incremental |= incremental;
	pass->prefix->builds++;
	if (!build_step_run(&step, &pass->prefix->end, error))
		return false;
	return pass->prefix->end.outcome == BUILD_TIMED_OUT ||
	       build_tree_finish(&tree, pass->keys[index], error);
}

static bool add_component(const Pass *pass, size_t index, GError **error)
{
	g_autofree char *name = log_name(pass, index);
	g_auto(BuildLog) log = {.lock = -1};

	if (!build_log_open(&log, pass->slot->state, name, error))
		return false;
	/* Another builder may have done it while we waited. */
	if (restore(pass, index + 1))
		return true;
	if (pass->is_retry ? !build_log_note(&log, error, "once more, from a clean tree")
			   : !build_log_empty(&log, error))
		return false;
	pass->prefix->built_at =
		MIN(pass->prefix->built_at, (double)g_get_real_time() / G_USEC_PER_SEC);
	if (!run_in_tree(pass, index, &log, error))
		return false;
	if (pass->prefix->end.outcome == BUILD_OK)
		build_cache_store(pass->slot, pass->keys[index + 1],
				  (CacheOrigin){pass->prefix->incremental, pass->prefix->built_at},
				  pass->request->job->cache_limit);
	return true;
}

static bool run_pass(const Pass *pass, GError **error)
{
	size_t count = pass->request->job->component_count, done = count;
	Prefix *prefix = pass->prefix;

	build_prefix_clear(prefix);
	prefix->key = g_strdup(pass->keys[count]);
	prefix->logs = g_new0(char *, count + 1);
	while (done > 0 && !restore(pass, done))
		done--;
	if (done == 0) {
		g_autofree char *empty = build_slot_empty_folder(pass->slot, "prefix", error);

		if (!empty)
			return false;
	}
	for (size_t i = 0; i < count && prefix->end.outcome == BUILD_OK; i++) {
		prefix->logs[i] = log_name(pass, i);
		prefix->failed = i;
		if (i >= done && !add_component(pass, i, error))
			return false;
	}
	return true;
}

bool build_prefix(const BuildRequest *request, const BuildSlot *slot, bool clean, Prefix *prefix,
		  GError **error)
{
	g_auto(GStrv) keys = make_keys(request, slot);
	Pass pass = {request, slot, keys, clean || request->clean || request->fresh, clean, prefix};

	if (!run_pass(&pass, error))
		return false;
	if (prefix->end.outcome == BUILD_OK || !prefix->incremental)
		return true;
	pass.clean = pass.is_retry = true;
	return run_pass(&pass, error);
}
