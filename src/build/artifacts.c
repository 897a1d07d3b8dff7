#include "build/payload.h"

#include "job/job.h"
#include "sys/archive.h"

static bool pack(const BuildSlot *slot, const char *folder, GPtrArray *names, const char *path,
		 GError **error)
{
	g_autofree char *aside = build_slot_path(slot, "artifacts.tar.gz");
	g_autofree char *parent = g_path_get_dirname(path), *top = g_path_get_basename(path);

	top[strcspn(top, ".")] = '\0';
	g_ptr_array_add(names, NULL);
	return archive_pack(aside, top, folder, (const char *const *)names->pdata, error) &&
	       file_make_folder(parent, error) && file_rename(aside, path, error);
}

bool build_artifacts_take(const BuildSlot *slot, const char *folder, char *const *patterns,
			  const char *path, bool *packed, GError **error)
{
	*packed = false;
	if (!*patterns)
		return true;

	g_auto(GStrv) names = file_list_tree(folder, error);
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	if (!names)
		return false;
	for (char **name = names; *name; name++)
		if (job_patterns_match(patterns, *name))
			g_ptr_array_add(chosen, *name);

	*packed = path && chosen->len > 0;
	if (*packed && !pack(slot, folder, chosen, path, error))
		return false;
	for (guint i = 0; i < chosen->len && chosen->pdata[i]; i++) {
		g_autofree char *file = g_build_filename(folder, chosen->pdata[i], NULL);

		if (!file_remove_tree(file, error))
			return false;
	}
	return true;
}
