/* An item is a folder KEY that holds `content` and `stamp`: its size and its tree_stamp(). */
#include "agent/cache.h"

#include "agent/host.h"
#include "agent/tree.h"
#include "wire/names.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_KEY_LENGTH = 64, SPARE_DISK = 16 << 20, CHUNKS_PER_SYNC = 256 };

typedef char Key[MAX_KEY_LENGTH + 1];

typedef struct {
	Key key;
	uint64_t size;
	struct timespec used;
} Item;

static struct {
	const char *disk; /* the work folder, which is there before ours is */
	char *folder;
	uint64_t limit;
	Key *in_use;
	size_t in_use_count, in_use_capacity;
	bool has_grown;
} cache;

void cache_open(const char *work_folder, uint64_t limit)
{
	cache.folder = base_format("%s/" WIRE_CACHE_FOLDER, work_folder);
	cache.disk = work_folder;
	cache.limit = limit;
}

static bool is_key(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");
	return length > 0 && length <= MAX_KEY_LENGTH && text[length] == '\0';
}

static char *item_path(const char *key, const char *part)
{
	if (!is_key(key) || !cache.folder)
		host_fail(FAULT_LASTING, "\"%s\" is not a key of an open cache", key);
	return base_format("%s/%s%s", cache.folder, key, part);
}

char *cache_content_path(const char *key)
{
	return item_path(key, "/content");
}

static bool is_in_use(const char *key)
{
	for (size_t i = 0; i < cache.in_use_count; i++)
		if (strcmp(cache.in_use[i], key) == 0)
			return true;
	return false;
}

static void mark_in_use(const char *key)
{
	if (is_in_use(key))
		return;
	cache.in_use =
		base_grow(cache.in_use, &cache.in_use_capacity, cache.in_use_count, sizeof(Key));
	snprintf(cache.in_use[cache.in_use_count++], sizeof(Key), "%s", key);
}

static int compare_use(const void *left, const void *right)
{
	const struct timespec *a = &((const Item *)left)->used, *b = &((const Item *)right)->used;
	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? -1 : 1;
	return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* Oldest first. What an interrupted upload left has no stamp, and is removed. */
static Item *list_items(size_t *count)
{
	Item *items = NULL;
	size_t capacity = 0;
	*count = 0;
	DIR *entries = opendir(cache.folder);
	if (!entries)
		return NULL;
	for (struct dirent *entry; (entry = readdir(entries));) {
		if (!is_key(entry->d_name))
			continue;
		AUTO_FREE char *folder = item_path(entry->d_name, "");
		AUTO_FREE char *stamp = item_path(entry->d_name, "/stamp");
		struct stat status;
		long long size;
		if (stat(stamp, &status) < 0 || !base_read_number(stamp, &size)) {
			tree_try_remove(folder);
			continue;
		}
		items = base_grow(items, &capacity, *count, sizeof *items);
		items[*count] = (Item){.size = size, .used = status.st_mtim};
		snprintf(items[(*count)++].key, sizeof(Key), "%.64s", entry->d_name);
	}
	closedir(entries);
	if (items)
		qsort(items, *count, sizeof *items, compare_use);
	return items;
}

static void make_room(uint64_t needed)
{
	size_t count;
	AUTO_FREE Item *items = list_items(&count);
	uint64_t total = needed;
	for (size_t i = 0; i < count; i++)
		total += items[i].size;
	for (size_t i = 0; i < count; i++) {
		/* Twice, since a payload is copied before it runs. */
		if (total <= cache.limit && tree_free_space(cache.disk) >= 2 * needed + SPARE_DISK)
			break;
		AUTO_FREE char *folder = item_path(items[i].key, "");
		if (!is_in_use(items[i].key) && tree_try_remove(folder))
			total -= items[i].size;
	}
}

void cache_close(void)
{
	cache.in_use_count = 0;
	if (cache.has_grown || tree_free_space(cache.disk) < SPARE_DISK)
		make_room(0);
}

static char *current_stamp(const WireOffer *offer)
{
	AUTO_FREE char *content = cache_content_path(offer->key);
	return base_format("%" PRIu64 " %" PRIx64, offer->size, tree_stamp(content));
}

/* A benchmark may have written to an input, or a cleaner of /var/tmp removed a file. */
static bool is_intact(const WireOffer *offer, const char *stamp_path)
{
	AUTO_FREE char *stored = base_read_line(stamp_path);
	AUTO_FREE char *current = stored ? current_stamp(offer) : NULL;
	return stored && strcmp(stored, current) == 0;
}

/* Returns with the first message that is not the entry's content. */
static void receive_entry(const char *content, WireMessage *message)
{
	const WireEntry entry = message->entry;
	if (!wire_path_stays_inside(entry.path))
		host_fail(FAULT_LASTING, "the path %s leads out of its payload", entry.path);
	AUTO_FREE char *path = base_format("%s%s%s", content, *entry.path ? "/" : "", entry.path);
	int fd = tree_create(path, entry.mode, entry.target);
	unsigned chunks = 0;
	for (host_receive(message); fd >= 0 && message->type == WIRE_DATA; host_receive(message)) {
		/* On a memory card, one sync of a large file would look like a hang. */
		if (!base_write_all(fd, message->data.data, message->data.size) ||
		    (++chunks % CHUNKS_PER_SYNC == 0 && fdatasync(fd) < 0))
			host_fail_errno("cannot write %s", path);
		host_pulse();
	}
	if (fd < 0)
		return;
	/* A file that a power cut left half written would crash, and a commit be blamed. */
	if (fdatasync(fd) < 0)
		host_fail_errno("cannot write %s", path);
	tree_close(fd, path, (time_t)entry.modified);
	host_pulse();
}

static void receive_item(const WireOffer *offer, const char *stamp_path)
{
	AUTO_FREE char *folder = item_path(offer->key, "");
	AUTO_FREE char *content = cache_content_path(offer->key);
	tree_remove(folder);
	make_room(offer->size);
	tree_make_folders(folder);
	cache.has_grown = true;
	host_send_done(false);

	WireMessage message;
	host_receive(&message);
	while (message.type == WIRE_ENTRY)
		receive_entry(content, &message);
	if (message.type != WIRE_COMMIT)
		host_fail(FAULT_TRANSIENT, "an upload was broken off");

	AUTO_FREE char *stamp = current_stamp(offer);
	int fd = tree_create(stamp_path, S_IFREG, NULL);
	if (!base_write_all(fd, stamp, strlen(stamp)) || close(fd) < 0)
		host_fail_errno("cannot write %s", stamp_path);
}

void cache_serve_offer(const WireOffer *offer)
{
	AUTO_FREE char *key = base_need(strdup(offer->key));
	AUTO_FREE char *stamp_path = item_path(key, "/stamp");
	mark_in_use(key);
	if (is_intact(offer, stamp_path))
		utimensat(AT_FDCWD, stamp_path, NULL, 0);
	else
		receive_item(&(WireOffer){key, offer->size}, stamp_path);
	host_send_done(true);
}
