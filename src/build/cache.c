#include "build/cache.h"

#include "state/paths.h"
#include "sys/json.h"
#include "sys/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every store reads all entries, so their number has a limit too. */
enum { ENTRY_VERSION = 2, MAX_ENTRIES = 1000 };

typedef struct {
	char *folder;
	uint64_t size;
	int64_t used; /* microseconds */
} Entry;

static json_t *read_entry(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "entry.json", NULL);
	g_autoptr(json_t) entry = json_read_file(path, NULL);

	return json_get_integer(entry, "version") == ENTRY_VERSION ? g_steal_pointer(&entry) : NULL;
}

static void discard(const BuildSlot *slot, const char *folder)
{
	g_autofree char *trash = build_slot_path(slot, "trash");

	if (file_remove_tree(trash, NULL) && rename(folder, trash) == 0)
		file_remove_tree(trash, NULL);
}

/* With the fine clock: the file system's own ticks too slowly to order quick builds. */
static void mark_used(const char *folder)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	utimensat(AT_FDCWD, folder, (const struct timespec[]){now, now}, 0);
}

/* An entry that is being discarded may have lost only links, empty files or empty lists. */
static json_int_t count_names(const char *layer)
{
	g_auto(GStrv) names = file_list_tree(layer, NULL);

	return names ? (json_int_t)g_strv_length(names) : -1;
}

bool build_cache_restore(const BuildSlot *slot, const char *key, CacheOrigin worst,
			 const char *layer, CacheOrigin *origin)
{
	g_autofree char *folder = state_entry(slot->state, STATE_PREFIXES, "%s", key);
	g_autoptr(json_t) entry = read_entry(folder);

	*origin = (CacheOrigin){json_get_flag(entry, "incremental"),
				json_number_value(json_object_get(entry, "built_at"))};
	if (!entry || (origin->incremental && !worst.incremental) ||
	    origin->built_at < worst.built_at)
		return false;

	g_autofree char *description = g_build_filename(layer, "entry.json", NULL);

	mark_used(folder);
	/* Entries are not synced; a power failure shows as files that are too short. */
	return file_remove_tree(layer, NULL) && file_copy_tree(folder, layer, NULL) &&
	       unlink(description) == 0 &&
	       file_tree_size(layer) == (uint64_t)json_get_integer(entry, "size") &&
	       count_names(layer) == json_get_integer(entry, "names");
}

static void entry_clear(void *entry)
{
	g_free(((Entry *)entry)->folder);
}

static int compare_newest_first(const void *one, const void *other)
{
	int64_t first = ((const Entry *)one)->used, second = ((const Entry *)other)->used;

	return (first < second) - (first > second);
}

static GArray *list_entries(const char *cache)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	g_auto(GStrv) names = file_list(cache, NULL);

	g_array_set_clear_func(entries, entry_clear);
	for (char **name = names; name && *name; name++) {
		Entry entry = {.folder = g_build_filename(cache, *name, NULL), .size = UINT64_MAX};
		g_autoptr(json_t) description = read_entry(entry.folder);
		struct stat status;

		if (description && stat(entry.folder, &status) == 0) {
			entry.size = json_get_integer(description, "size");
			entry.used = status.st_mtim.tv_sec * (int64_t)G_USEC_PER_SEC +
				     status.st_mtim.tv_nsec / 1000;
		}
		g_array_append_val(entries, entry);
	}
	g_array_sort(entries, compare_newest_first);
	return entries;
}

static void trim(const BuildSlot *slot, const char *cache, uint64_t room)
{
	g_autoptr(GArray) entries = list_entries(cache);
	guint kept = 0;

	for (; kept < MIN(entries->len, MAX_ENTRIES); kept++) {
		uint64_t size = g_array_index(entries, Entry, kept).size;

		if (size > room)
			break;
		room -= size;
	}
	for (guint i = kept; i < entries->len; i++)
		discard(slot, g_array_index(entries, Entry, i).folder);
}

static bool stage(const char *staging, const char *layer, uint64_t size, CacheOrigin origin,
		  GError **error)
{
	g_autofree char *path = g_build_filename(staging, "entry.json", NULL);
	g_autoptr(json_t) entry =
		json_pack("{s:i, s:I, s:I, s:b, s:f}", "version", ENTRY_VERSION, "size",
			  (json_int_t)size, "names", count_names(layer), "incremental",
			  origin.incremental, "built_at", origin.built_at);
	g_autofree char *text = json_to_text(entry);

	return file_copy_tree(layer, staging, error) &&
	       g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

void build_cache_store(const BuildSlot *slot, const char *key, const char *layer,
		       CacheOrigin origin, uint64_t limit)
{
	g_autofree char *cache = state_folder(slot->state, STATE_PREFIXES);
	g_autofree char *folder = g_build_filename(cache, key, NULL);
	g_autoptr(GError) error = NULL;
	uint64_t size = file_tree_size(layer);

	discard(slot, folder);
	if (limit == 0 || size > limit)
		return;

	g_autofree char *staging = build_slot_empty_folder(slot, "staging", &error);
	if (staging && stage(staging, layer, size, origin, &error) &&
	    file_make_folder(cache, &error) && file_rename(staging, folder, &error)) {
		mark_used(folder);
		trim(slot, cache, limit);
		return;
	}
	log_warning("a build was not cached: %s", error->message);
	if (staging)
		file_remove_tree(staging, NULL);
}
