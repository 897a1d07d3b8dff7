#include "state/gc.h"

#include "state/paths.h"
#include "sys/interrupt.h"
#include "sys/lock.h"
#include "sys/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#define TRASH ".trash"

RECORD_DEFINE(GcRequest, FIELDS(GcRequest, limit, needed, busy_since, caches, dry_run));
static RECORD_DEFINE(GcFolder,
		     FIELDS(GcFolder, name, removed, removed_bytes, kept_bytes, needed_bytes));
RECORD_DEFINE(GcResult, FIELDS(GcResult, removed, removed_bytes, kept_bytes, needed_bytes, limit),
	      FIELD_LIST(GcResult, folders, folder_count, GcFolder));

typedef struct {
	char *path; /* relative to the state folder */
	StateFolder folder;
	uint64_t size;
	double used;
} Item;

typedef struct {
	const char *state;
	GHashTable *needed;
	double busy_since;
	bool dry_run;
	GArray *unneeded;  /* the Items that may go */
	GcFolder *folders; /* by StateFolder */
} Collector;

Fd gc_lock(const char *state, GError **error)
{
	g_autofree char *path = state_resolve(state, "payloads.lock");

	return lock_take(path, error);
}

bool gc_spare(const char *state, const char *path)
{
	g_autofree char *absolute = g_build_filename(state, path, NULL);
	g_auto(Fd) lock G_GNUC_UNUSED = gc_lock(state, NULL);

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

static void add_item(Collector *gc, StateFolder folder, const char *path)
{
	g_autofree char *absolute = g_build_filename(gc->state, path, NULL);
	struct stat status;

	if (lstat(absolute, &status) != 0)
		return;
	Item item = {NULL, folder, room_taken(absolute, &status), time_of_use(&status)};
	gc->folders[folder].kept_bytes += item.size;
	if (g_hash_table_contains(gc->needed, path) || item.used >= gc->busy_since) {
		gc->folders[folder].needed_bytes += item.size;
		return;
	}
	item.path = g_strdup(path);
	g_array_append_val(gc->unneeded, item);
}

/* Adds what lies `depth` levels below `path`. */
static void add_items(Collector *gc, StateFolder folder, const char *path, int depth)
{
	g_autofree char *absolute = g_build_filename(gc->state, path, NULL);
	g_auto(GStrv) names = file_list(absolute, NULL);

	for (char **name = names; name && *name && !interrupt_signal(); name++) {
		g_autofree char *child = g_build_filename(path, *name, NULL);
		g_autofree char *inner = g_build_filename(absolute, *name, NULL);

		if (depth == 1 && !g_str_equal(*name, TRASH))
			add_item(gc, folder, child);
		else if (depth > 1 && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
			add_items(gc, folder, child, depth - 1);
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

static bool remove_unless_spared(const Collector *gc, const Item *item, bool *removed,
				 GError **error)
{
	g_autofree char *path = g_build_filename(gc->state, item->path, NULL);
	g_autofree char *trash = empty_trash_beside(path, error);
	g_auto(Fd) lock = trash ? gc_lock(gc->state, error) : -1;
	struct stat status;

	if (lock < 0)
		return false;
	*removed = lstat(path, &status) == 0 && time_of_use(&status) < gc->busy_since;
	if (*removed && !move_aside(path, trash, error))
		return false;
	fd_close(&lock);
	return file_remove_tree(trash, error);
}

static bool remove_item(Collector *gc, const Item *item, GError **error)
{
	GcFolder *usage = &gc->folders[item->folder];
	bool removed = true;

	if (!gc->dry_run && !remove_unless_spared(gc, item, &removed, error))
		return false;
	if (!removed)
		return true;
	log_debug("%s %s", gc->dry_run ? "would remove" : "removed", item->path);
	usage->removed++;
	usage->removed_bytes += item->size;
	usage->kept_bytes -= item->size;
	return true;
}

static GcResult add_up(const Collector *gc)
{
	GcResult sum = {0};

	for (const GcFolder *usage = gc->folders; usage <= gc->folders + STATE_BUILDERS; usage++) {
		sum.removed += usage->removed;
		sum.removed_bytes += usage->removed_bytes;
		sum.kept_bytes += usage->kept_bytes;
		sum.needed_bytes += usage->needed_bytes;
	}
	return sum;
}

static int compare_oldest_first(const void *one, const void *other)
{
	double first = ((const Item *)one)->used, second = ((const Item *)other)->used;

	return (first > second) - (first < second);
}

/* Forgets the unneeded items, having removed as many as the limit asks for. */
static bool trim(Collector *gc, uint64_t limit, GError **error)
{
	g_array_sort(gc->unneeded, compare_oldest_first);
	for (unsigned i = 0; i < gc->unneeded->len; i++) {
		if (limit > 0 && add_up(gc).kept_bytes <= limit)
			break;
		if (!remove_item(gc, &g_array_index(gc->unneeded, Item, i), error))
			return false;
	}
	g_array_set_size(gc->unneeded, 0);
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
static bool empty_builder(Collector *gc, const char *builders, const char *number, GError **error)
{
	g_autofree char *folder = g_build_filename(builders, number, NULL);
	g_autofree char *lock_path = g_strconcat(folder, ".lock", NULL);
	g_auto(Fd) lock = lock_try(lock_path, NULL);
	uint64_t size = room_inside(folder);
	GcFolder *usage = &gc->folders[STATE_BUILDERS];

	if (lock < 0) {
		usage->kept_bytes += size;
		usage->needed_bytes += size;
		return true;
	}
	usage->removed += size > 0;
	usage->removed_bytes += size;
	return gc->dry_run || remove_contents(folder, error);
}

static bool empty_caches(Collector *gc, GError **error)
{
	g_autofree char *builders = state_folder(gc->state, STATE_BUILDERS);
	g_auto(GStrv) names = file_list(builders, NULL);

	for (char **name = names; name && *name; name++)
		if (!strchr(*name, '.') && !empty_builder(gc, builders, *name, error))
			return false;
	add_items(gc, STATE_PREFIXES, state_folder_name(STATE_PREFIXES), 1);
	return trim(gc, 0, error);
}

static void item_clear(void *item)
{
	g_free(((Item *)item)->path);
}

GcResult *gc_collect(const char *state, const GcRequest *request, Arena *arena, GError **error)
{
	g_autofree char *lock_path = state_entry(state, STATE_WORK, "sweep.lock");
	g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) unneeded = g_array_new(FALSE, FALSE, sizeof(Item));
	Collector gc = {.state = state,
			.needed = needed,
			.busy_since = request->busy_since,
			.dry_run = request->dry_run,
			.unneeded = unneeded,
			.folders = arena_array(arena, GcFolder, STATE_BUILDERS + 1)};

	g_array_set_clear_func(unneeded, item_clear);
	for (const char *const *path = request->needed; *path; path++)
		g_hash_table_add(needed, (char *)*path);
	g_auto(Fd) lock = lock_take(lock_path, error);
	if (lock < 0)
		return NULL;
	for (StateFolder folder = STATE_PAYLOADS; folder <= STATE_PROFILES; folder++)
		add_items(&gc, folder, state_folder_name(folder), folder == STATE_PAYLOADS ? 1 : 2);
	if (!trim(&gc, request->limit, error) || (request->caches && !empty_caches(&gc, error)))
		return NULL;

	GcResult *result = arena_array(arena, GcResult, 1);
	*result = add_up(&gc);
	result->limit = request->limit;
	result->folders = gc.folders;
	result->folder_count = (request->caches ? STATE_BUILDERS : STATE_PROFILES) + 1;
	for (StateFolder folder = 0; folder < result->folder_count; folder++)
		result->folders[folder].name = state_folder_name(folder);
	return result;
}
