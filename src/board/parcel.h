/* A file or a tree on the host, as it travels to a board's cache. */
#pragma once

#include "board/link.h"

typedef struct {
	char *root;
	GArray *entries; /* a folder comes before what it holds */
	uint64_t size;
} Parcel;

/* Lists it. A link at the root is always followed. */
bool parcel_open(Parcel *parcel, const char *root, bool follow_links, GError **error);
void parcel_clear(Parcel *parcel);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parcel, parcel_clear)

/* A checksum of names, sizes and times: cheap, and different after any write. */
char *parcel_stamp(const Parcel *parcel);

/* A checksum of names and content. Keeps the link alive meanwhile. */
char *parcel_checksum(const Parcel *parcel, Link *link, GError **error);

/* Sends it, unless the board has that key already. */
bool parcel_deliver(const Parcel *parcel, const char *key, Link *link, GError **error);
