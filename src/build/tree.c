#include "build/tree.h"

#include "repo/checkout.h"

#include <unistd.h>

/* Beside the checkout: a link whose target names the foundation of the last finished build. */
#define FINISHED "finished"
#define CHECKOUT "src"

static bool make_link(const char *target, const char *path, GError **error)
{
	unlink(path);
	return symlink(target, path) == 0 || error_set_errno(error, "cannot write %s", path);
}

static bool is_in_use(const char *users, const char *target)
{
	g_auto(GStrv) names = file_list(users, NULL);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(users, *name, NULL);
		g_autofree char *other = g_file_read_link(path, NULL);

		if (g_strcmp0(other, target) == 0)
			return true;
	}
	return false;
}

/* SLOT/jobs/JOB,COMPONENT links to the tree, for people to find it and for us to know its users. */
static bool claim(const BuildSlot *slot, const Job *job, const JobComponent *component,
		  const char *name, GError **error)
{
	g_autofree char *users = build_slot_path(slot, "jobs");
	g_autofree char *link = g_strdup_printf("%s/%s,%s", users, job->name, component->name);
	g_autofree char *target = g_strconcat("../", name, NULL);
	g_autofree char *earlier = g_file_read_link(link, NULL);

	if (g_strcmp0(earlier, target) == 0)
		return true;
	if (!file_make_folder(users, error) || !make_link(target, link, error))
		return false;
	if (!earlier || !g_str_has_prefix(earlier, "../trees/") || is_in_use(users, earlier))
		return true;

	g_autofree char *earlier_name = g_path_get_basename(earlier);
	g_autofree char *unused = g_build_filename(slot->folder, "trees", earlier_name, NULL);
	return file_remove_tree(unused, error);
}

bool build_tree_open(BuildTree *tree, const BuildSlot *slot, const Job *job,
		     const JobComponent *component, GError **error)
{
	g_autofree char *name =
		g_strdup_printf("trees/%s-%.12s", component->name, component->build.recipe);

	tree->component = component;
	tree->folder = build_slot_path(slot, name);
	tree->checkout = g_build_filename(tree->folder, CHECKOUT, NULL);
	tree->checkout_in_slot = g_build_filename(name, CHECKOUT, NULL);
	tree->mirror = mirror_open_existing(slot->state, component->repo, error);
	if (!tree->mirror)
		return false;
	mirror_set_time_limit(tree->mirror, job->time_limits.fetch);
	return claim(slot, job, component, name, error) && file_make_folder(tree->folder, error);
}

void build_tree_close(BuildTree *tree)
{
	mirror_free(tree->mirror);
	g_free(tree->folder);
	g_free(tree->checkout);
	g_free(tree->checkout_in_slot);
}

static bool has_leftovers(const BuildTree *tree)
{
	g_auto(GStrv) names = file_list(tree->folder, NULL);

	return !names || g_strv_length(names) > 1 || !checkout_is_clean(tree->checkout);
}

static bool remove_leftovers(const BuildTree *tree, GError **error)
{
	g_auto(GStrv) names = file_list(tree->folder, error);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(tree->folder, *name, NULL);

		if (!g_str_equal(*name, CHECKOUT) && !file_remove_tree(path, error))
			return false;
	}
	return names && checkout_clean(tree->checkout, error);
}

bool build_tree_prepare(const BuildTree *tree, const char *commit, const char *foundation,
			bool *incremental, GError **error)
{
	g_autofree char *link = g_build_filename(tree->folder, FINISHED, NULL);
	g_autofree char *earlier = g_file_read_link(link, NULL);
	bool keeps = foundation && g_strcmp0(earlier, foundation) == 0;

	/* make takes an object for up to date if its source was written in the same tick. */
	if (keeps)
		file_wait_for_later_time(link);
	unlink(link);
	if (!checkout_switch(tree->mirror, tree->checkout, commit, tree->component->submodules,
			     error))
		return false;
	*incremental = keeps && has_leftovers(tree);
	return keeps || remove_leftovers(tree, error);
}

bool build_tree_finish(const BuildTree *tree, const char *foundation, GError **error)
{
	g_autofree char *link = g_build_filename(tree->folder, FINISHED, NULL);

	return make_link(foundation, link, error);
}
