#include "build/payload.h"

#include "code/identity.h"
#include "code/map.h"
#include "state/gc.h"
#include "state/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Links that are followed from one path, and rounds in which copies bring links of their own. */
enum { MAX_LINKS = 8 };

/* What follows `folder` in a path that is inside it, or NULL. */
static const char *below(const char *folder, const char *path)
{
	return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/' ? path + strlen(folder)
									     : NULL;
}

/* Where a link leads for a build command, as a path of ours; NULL if `path` is no link. */
static char *follow(const BuildSlot *slot, const char *path)
{
	g_autofree char *text = g_file_read_link(path, NULL);

	if (!text)
		return NULL;

	g_autofree char *parent = g_path_get_dirname(path);
	g_autofree char *target = g_canonicalize_filename(text, parent);
	const char *inside = below(slot->visible, target);
	return inside ? build_slot_path(slot, inside) : g_steal_pointer(&target);
}

/* A link further up a path may lead anywhere, and a stranger must not have us copy from there. */
static bool may_copy(const BuildSlot *slot, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) && (!slot->review || below(slot->folder, real));
}

/* The file of the slot that a link in the payload depends on, or NULL. */
static char *find_original(const BuildSlot *slot, const char *folder, const char *home,
			   const char *link)
{
	g_autofree char *text = g_file_read_link(link, NULL);
	g_autofree char *target = text ? follow(slot, link) : NULL;

	if (!target || (*text != '/' && below(folder, target)) || (home && below(home, target)))
		return NULL;
	for (int i = 0; i < MAX_LINKS && below(slot->folder, target); i++) {
		char *next = follow(slot, target);

		if (!next)
			return may_copy(slot, target) && !below(target, link)
				       ? g_steal_pointer(&target)
				       : NULL;
		g_free(target);
		target = next;
	}
	return NULL;
}

bool build_payload_detach(const BuildSlot *slot, const char *folder, const char *home,
			  GError **error)
{
	bool copied = true;

	for (int round = 0; copied && round < MAX_LINKS; round++) {
		g_auto(GStrv) names = file_list_tree(folder, error);

		if (!names)
			return false;
		copied = false;
		for (char **name = names; *name; name++) {
			g_autofree char *path = g_build_filename(folder, *name, NULL);
			g_autofree char *original = find_original(slot, folder, home, path);

			if (original && !file_copy_tree(original, path, error))
				return false;
			copied |= original != NULL;
		}
	}
	return true;
}

/* A payload that a power failure cut short would crash, and its commit be blamed. */
static bool sync_files(const char *folder, GError **error)
{
	g_auto(GStrv) names = file_list_tree(folder, error);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		g_auto(Fd) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0 && fdatasync(fd) != 0 && errno != EINVAL)
			return error_set_errno(error, "cannot write %s", path);
	}
	return names != NULL;
}

static bool stage(const char *staging, const char *folder, GError **error)
{
	g_autofree char *files = g_build_filename(staging, "files", NULL);
	g_autofree char *map_path = g_build_filename(staging, "code.json", NULL);
	g_autoptr(CodeMap) map = code_map_from_payload(folder, error);

	return map && sync_files(folder, error) && file_rename(folder, files, error) &&
	       code_map_save(map, map_path, error);
}

static bool is_whole(const char *payload)
{
	g_autofree char *files = g_build_filename(payload, "files", NULL);
	g_autofree char *map_path = g_build_filename(payload, "code.json", NULL);

	return access(files, F_OK) == 0 && access(map_path, F_OK) == 0;
}

/* An identity leaves out parts of a program, in which a stranger could hide code for others. */
static char *identify(const BuildSlot *slot, const char *folder, GError **error)
{
	g_autofree char *identity = payload_identity(folder, error);
	g_autofree char *text = g_strconcat(identity, slot->review, NULL);

	return identity && slot->review ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)
					: g_steal_pointer(&identity);
}

char *build_payload_publish(const BuildSlot *slot, const char *folder, GError **error)
{
	g_autofree char *identity = identify(slot, folder, error);

	if (!identity)
		return NULL;

	g_autofree char *payloads = state_folder(slot->state, STATE_PAYLOADS);
	g_autofree char *payload = g_build_filename(payloads, identity, NULL);
	g_autofree char *name = state_entry(NULL, STATE_PAYLOADS, "%s", identity);
	if (gc_spare(slot->state, name) && is_whole(payload))
		return g_steal_pointer(&identity);

	g_autofree char *staging = build_slot_empty_folder(slot, "staging", error);
	if (!staging || !stage(staging, folder, error) || !file_make_folder(payloads, error))
		return NULL;

	/* Another builder may have the same payload, and gc may have left a part of it. */
	g_auto(Fd) lock = gc_lock(slot->state, error);
	if (lock < 0 || (!is_whole(payload) && (!file_remove_tree(payload, error) ||
						!file_rename(staging, payload, error))))
		return NULL;
	return g_steal_pointer(&identity);
}
