#include "state/gc.h"

#include "sys/interrupt.h"
#include "sys/lock.h"
#include "sys/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define TRASH ".trash"

typedef enum { PAYLOADS, ARTIFACTS, LOGS, PROFILES, PREFIXES, BUILDERS, FOLDER_COUNT } Folder;

static const char *const folder_names[] = {"payloads", "artifacts", "logs",
					   "profiles", "prefixes",  "builders"};

typedef struct {
	char *path; /* relative to the state folder */
	Folder folder;
	uint64_t size;
	double used;
} Item;

typedef struct {
	uint64_t removed, removed_bytes, kept_bytes, needed_bytes;
} Tally;

typedef struct {
	const char *state;
	GHashTable *needed;
	double busy_since;
	bool dry_run;
	GArray *unneeded; /* the Items that may go */
	Tally tallies[FOLDER_COUNT];
} Sweep;

static Fd take_lock(const char *state, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(state, name, NULL);

	return lock_take(path, error);
}

bool sweep_spare(const char *state, const char *path)
{
	g_autofree char *absolute = g_build_filename(state, path, NULL);
	g_auto(Fd) lock G_GNUC_UNUSED = take_lock(state, "payloads.lock", NULL);

	return utimensat(AT_FDCWD, absolute, NULL, 0) == 0 || errno != ENOENT;
}

static double time_of_use(const struct stat *status)
{
	return (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
}

static uint64_t room_inside(const char *folder);

/* In whole blocks, as most files are small. One that reports link to is partly theirs. */
static uint64_t room_taken(const char *path, const struct stat *status)
{
	uint64_t size = (uint64_t)status->st_blocks * S_BLKSIZE;

	return S_ISDIR(status->st_mode) ? size + room_inside(path)
					: size / MAX(status->st_nlink, 1);
}

static uint64_t room_inside(const char *folder)
{
	g_auto(GStrv) names = file_list(folder, NULL);
	uint64_t size = 0;

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		struct stat status;

		if (lstat(path, &status) == 0)
			size += room_taken(path, &status);
	}
	return size;
}

static void add_item(Sweep *sweep, Folder folder, const char *path)
{
	g_autofree char *absolute = g_build_filename(sweep->state, path, NULL);
	struct stat status;

	if (lstat(absolute, &status) != 0)
		return;
	Item item = {NULL, folder, room_taken(absolute, &status), time_of_use(&status)};
	sweep->tallies[folder].kept_bytes += item.size;
	if (g_hash_table_contains(sweep->needed, path) || item.used >= sweep->busy_since) {
		sweep->tallies[folder].needed_bytes += item.size;
		return;
	}
	item.path = g_strdup(path);
	g_array_append_val(sweep->unneeded, item);
}

/* Adds what lies `depth` levels below `path`. */
static void add_items(Sweep *sweep, Folder folder, const char *path, int depth)
{
	g_autofree char *absolute = g_build_filename(sweep->state, path, NULL);
	g_auto(GStrv) names = file_list(absolute, NULL);

	for (char **name = names; name && *name && !interrupt_signal(); name++) {
		g_autofree char *child = g_build_filename(path, *name, NULL);
		g_autofree char *inner = g_build_filename(absolute, *name, NULL);

		if (depth == 1 && !g_str_equal(*name, TRASH))
			add_item(sweep, folder, child);
		else if (depth > 1 && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
			add_items(sweep, folder, child, depth - 1);
	}
}

/* A tree goes in one step, so that nobody meets a part of it. A full disk may refuse even that. */
static bool move_aside(const char *path, const char *trash, GError **error)
{
	return rename(path, trash) == 0 || file_remove_tree(path, error);
}

static char *empty_trash_beside(const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *trash = g_build_filename(folder, TRASH, NULL);

	return file_remove_tree(trash, error) ? g_steal_pointer(&trash) : NULL;
}

static bool remove_unless_spared(const Sweep *sweep, const Item *item, bool *removed,
				 GError **error)
{
	g_autofree char *path = g_build_filename(sweep->state, item->path, NULL);
	g_autofree char *trash = empty_trash_beside(path, error);
	g_auto(Fd) lock = trash ? take_lock(sweep->state, "payloads.lock", error) : -1;
	struct stat status;

	if (lock < 0)
		return false;
	*removed = lstat(path, &status) == 0 && time_of_use(&status) < sweep->busy_since;
	if (*removed && !move_aside(path, trash, error))
		return false;
	fd_close(&lock);
	return file_remove_tree(trash, error);
}

static bool remove_item(Sweep *sweep, const Item *item, GError **error)
{
	Tally *tally = &sweep->tallies[item->folder];
	bool removed = true;

	if (!sweep->dry_run && !remove_unless_spared(sweep, item, &removed, error))
		return false;
	if (!removed)
		return true;
	log_debug("%s %s", sweep->dry_run ? "would remove" : "removed", item->path);
	tally->removed++;
	tally->removed_bytes += item->size;
	tally->kept_bytes -= item->size;
	return true;
}

static Tally sum_tallies(const Sweep *sweep)
{
	Tally sum = {0};

	for (const Tally *tally = sweep->tallies; tally < sweep->tallies + FOLDER_COUNT; tally++) {
		sum.removed += tally->removed;
		sum.removed_bytes += tally->removed_bytes;
		sum.kept_bytes += tally->kept_bytes;
		sum.needed_bytes += tally->needed_bytes;
	}
	return sum;
}

static int compare_oldest_first(const void *one, const void *other)
{
	double first = ((const Item *)one)->used, second = ((const Item *)other)->used;

	return (first > second) - (first < second);
}

/* Forgets the unneeded items, having removed as many as the limit asks for. */
static bool trim(Sweep *sweep, uint64_t limit, GError **error)
{
	g_array_sort(sweep->unneeded, compare_oldest_first);
	for (unsigned i = 0; i < sweep->unneeded->len; i++) {
		if (limit > 0 && sum_tallies(sweep).kept_bytes <= limit)
			break;
		if (!remove_item(sweep, &g_array_index(sweep->unneeded, Item, i), error))
			return false;
	}
	g_array_set_size(sweep->unneeded, 0);
	return interrupt_check(error);
}

static bool remove_contents(const char *folder, GError **error)
{
	g_auto(GStrv) names = file_list(folder, error);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		g_autofree char *trash = empty_trash_beside(path, error);

		if (!trash || !move_aside(path, trash, error) || !file_remove_tree(trash, error))
			return false;
	}
	return names != NULL;
}

/* The folder itself stays, as other builders are mounted on the first. */
static bool empty_builder(Sweep *sweep, const char *builders, const char *number, GError **error)
{
	g_autofree char *folder = g_build_filename(builders, number, NULL);
	g_autofree char *lock_path = g_strconcat(folder, ".lock", NULL);
	g_auto(Fd) lock = lock_try(lock_path, NULL);
	uint64_t size = room_inside(folder);
	Tally *tally = &sweep->tallies[BUILDERS];

	if (lock < 0) {
		tally->kept_bytes += size;
		tally->needed_bytes += size;
		return true;
	}
	tally->removed += size > 0;
	tally->removed_bytes += size;
	return sweep->dry_run || remove_contents(folder, error);
}

static bool empty_caches(Sweep *sweep, GError **error)
{
	g_autofree char *builders = g_build_filename(sweep->state, folder_names[BUILDERS], NULL);
	g_auto(GStrv) names = file_list(builders, NULL);

	for (char **name = names; name && *name; name++)
		if (!strchr(*name, '.') && !empty_builder(sweep, builders, *name, error))
			return false;
	add_items(sweep, PREFIXES, folder_names[PREFIXES], 1);
	return trim(sweep, 0, error);
}

static json_t *describe_tally(Tally tally)
{
	return json_pack("{s:I, s:I, s:I, s:I}", "removed", (json_int_t)tally.removed,
			 "removed_bytes", (json_int_t)tally.removed_bytes, "kept_bytes",
			 (json_int_t)tally.kept_bytes, "needed_bytes",
			 (json_int_t)tally.needed_bytes);
}

static json_t *describe(const Sweep *sweep, json_int_t limit, Folder end)
{
	json_t *result = describe_tally(sum_tallies(sweep)), *folders = json_array();

	for (Folder folder = 0; folder < end; folder++) {
		json_t *entry = json_pack("{s:s}", "name", folder_names[folder]);

		json_object_update_new(entry, describe_tally(sweep->tallies[folder]));
		json_array_append_new(folders, entry);
	}
	json_object_set_new(result, "limit", json_integer(limit));
	json_object_set_new(result, "folders", folders);
	return result;
}

static void item_clear(void *item)
{
	g_free(((Item *)item)->path);
}

json_t *sweep_state(const char *state, const json_t *request, GError **error)
{
	const json_t *paths = json_object_get(request, "needed");
	json_int_t limit = json_get_integer(request, "limit");
	bool caches = json_get_flag(request, "caches");
	g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) unneeded = g_array_new(FALSE, FALSE, sizeof(Item));
	Sweep sweep = {.state = state,
		       .needed = needed,
		       .busy_since = json_get_number(request, "busy_since"),
		       .dry_run = json_get_flag(request, "dry_run"),
		       .unneeded = unneeded};

	g_array_set_clear_func(unneeded, item_clear);
	for (size_t i = 0; i < json_array_size(paths); i++)
		g_hash_table_add(needed, (char *)json_string_value(json_array_get(paths, i)));
	g_auto(Fd) lock = take_lock(state, "work/sweep.lock", error);
	if (lock < 0)
		return NULL;
	for (Folder folder = PAYLOADS; folder <= PROFILES; folder++)
		add_items(&sweep, folder, folder_names[folder], folder == PAYLOADS ? 1 : 2);
	if (!trim(&sweep, limit, error) || (caches && !empty_caches(&sweep, error)))
		return NULL;
	return describe(&sweep, limit, caches ? FOLDER_COUNT : PREFIXES);
}
