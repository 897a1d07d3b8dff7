/* A file or a tree on the host, as it travels to a board's cache. */
#pragma once

#include "board/link.h"

typedef struct {
	char *root;
	GArray *entries; /* a folder comes before what it holds */
	uint64_t size;
} Transfer;

/* Lists it. A link at the root is always followed. */
bool transfer_open(Transfer *transfer, const char *root, bool follow_links, GError **error);
void transfer_clear(Transfer *transfer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transfer, transfer_clear)

/* A checksum of names, sizes and times: cheap, and different after any write. */
char *transfer_stamp(const Transfer *transfer);

/* A checksum of names and content. Keeps the link alive meanwhile. */
char *transfer_checksum(const Transfer *transfer, Link *link, GError **error);

/* Sends it, unless the board has that key already. */
bool transfer_deliver(const Transfer *transfer, const char *key, Link *link, GError **error);
