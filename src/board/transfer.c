#include "board/transfer.h"

#include "sys/file.h"
#include "sys/log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 100 };

typedef struct {
	char *name;   /* relative to the root, which is "" */
	char *target; /* of a link, or NULL */
	struct stat status;
} Entry;

static void entry_clear(void *data)
{
	Entry *entry = data;

	g_free(entry->name);
	g_free(entry->target);
}

static char *entry_path(const Transfer *transfer, const char *name)
{
	return g_build_filename(transfer->root, name, NULL);
}

static bool add_entry(Transfer *transfer, const char *name, bool follow_links, int depth,
		      GError **error)
{
	g_autofree char *path = entry_path(transfer, name);
	struct stat status;

	if (depth > MAX_DEPTH)
		return error_set(error, "%s is nested more than %d folders deep", transfer->root,
				 MAX_DEPTH);
	if ((follow_links || depth == 0 ? stat(path, &status) : lstat(path, &status)) < 0)
		return error_set_errno(error, "cannot read %s", path);
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return depth > 0 || error_set(error, "%s is neither a file nor a folder", path);

	Entry entry = {g_strdup(name),
		       S_ISLNK(status.st_mode) ? g_file_read_link(path, NULL) : NULL, status};
	g_array_append_val(transfer->entries, entry);
	if (!S_ISDIR(status.st_mode)) {
		transfer->size += status.st_size;
		return true;
	}
	g_auto(GStrv) names = file_list(path, error);
	for (char **child = names; child && *child; child++) {
		g_autofree char *inner = g_build_filename(name, *child, NULL);
		if (!add_entry(transfer, inner, follow_links, depth + 1, error))
			return false;
	}
	return names != NULL;
}

bool transfer_open(Transfer *transfer, const char *root, bool follow_links, GError **error)
{
	*transfer = (Transfer){g_strdup(root), g_array_new(FALSE, FALSE, sizeof(Entry))};
	g_array_set_clear_func(transfer->entries, entry_clear);
	return add_entry(transfer, "", follow_links, 0, error);
}

void transfer_clear(Transfer *transfer)
{
	g_clear_pointer(&transfer->root, g_free);
	g_clear_pointer(&transfer->entries, g_array_unref);
}

static void add_text(GChecksum *sum, const char *text)
{
	g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

char *transfer_stamp(const Transfer *transfer)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	add_text(sum, transfer->root);
	for (unsigned i = 0; i < transfer->entries->len; i++) {
		const Entry *entry = &g_array_index(transfer->entries, Entry, i);
		const struct stat *status = &entry->status;
		const uint64_t facts[] = {status->st_ino, status->st_size, status->st_mtime,
					  status->st_ctime, status->st_ctim.tv_nsec};

		add_text(sum, entry->name);
		g_checksum_update(sum, (const guchar *)facts, sizeof facts);
	}
	return g_strdup(g_checksum_get_string(sum));
}

/* Adds a file's content to `sum` if there is one, and else sends it. */
static bool pass_content(const Transfer *transfer, const Entry *entry, GChecksum *sum, Link *link,
			 GError **error)
{
	if (!S_ISREG(entry->status.st_mode))
		return true;
	g_autofree char *path = entry_path(transfer, entry->name);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
	char chunk[WIRE_CHUNK_SIZE];
	ssize_t size = -1;
	off_t total = 0;

	while (fd >= 0 && (size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0) {
		total += size;
		if (sum)
			g_checksum_update(sum, (const guchar *)chunk, size);
		if (sum ? !link_pulse(link, error)
			: !link_send(link, &(WireMessage){WIRE_DATA, .data = {chunk, size}}, error))
			return false;
	}
	if (size < 0)
		return error_set_errno(error, "cannot read %s", path);
	return total == entry->status.st_size ||
	       error_set_code(error, ERROR_TRANSIENT, "%s changed while it was read", path);
}

char *transfer_checksum(const Transfer *transfer, Link *link, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	for (unsigned i = 0; i < transfer->entries->len; i++) {
		const Entry *entry = &g_array_index(transfer->entries, Entry, i);
		mode_t mode = entry->status.st_mode;
		g_autofree char *facts =
			g_strdup_printf("%o %" PRId64 " %s", mode & (S_IFMT | S_IXUSR),
					S_ISREG(mode) ? (int64_t)entry->status.st_size : 0,
					entry->target ? entry->target : "");

		add_text(sum, entry->name);
		add_text(sum, facts);
		if (!pass_content(transfer, entry, sum, link, error))
			return NULL;
	}
	return g_strdup(g_checksum_get_string(sum));
}

bool transfer_deliver(const Transfer *transfer, const char *key, Link *link, GError **error)
{
	WireMessage answer;

	if (!link_ask(link, &(WireMessage){WIRE_OFFER, .offer = {key, transfer->size}}, WIRE_DONE,
		      &answer, error))
		return false;
	if (answer.value)
		return true;
	log_debug("sending %s (%" PRIu64 " bytes)", transfer->root, transfer->size);
	for (unsigned i = 0; i < transfer->entries->len; i++) {
		const Entry *entry = &g_array_index(transfer->entries, Entry, i);
		WireEntry header = {entry->name, entry->status.st_mode, entry->status.st_mtime,
				    entry->target};

		if (!link_send(link, &(WireMessage){WIRE_ENTRY, .entry = header}, error) ||
		    !pass_content(transfer, entry, NULL, link, error))
			return false;
	}
	return link_ask(link, &(WireMessage){WIRE_COMMIT}, WIRE_DONE, &answer, error);
}
