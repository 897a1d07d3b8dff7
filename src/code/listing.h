/* One function of one payload, as lines of assembly with their samples. */
#pragma once

#include "code/annotate.h"
#include "code/decode.h"
#include "code/program.h"

typedef struct ListingLine {
	uint64_t address;
	char *text;  /* holds LOCAL_LABEL if it has a target */
	char *clone; /* the name of the clone that it starts, or NULL */
	double samples;
	const struct ListingLine *target;
	bool is_target;
	unsigned label; /* of a target; left for the caller to number */
} ListingLine;

typedef struct {
	GPtrArray *programs;
	const Program *program; /* that holds the function; NULL if none does */
	uint64_t address, size;
	double samples;
	GArray *lines; /* ListingLines, the main part first */
	char *trouble; /* why there are none, or NULL */
} Listing;

/* Fails only if the folder cannot be read, or on an interrupt. */
Listing *listing_read(const AnnotationSide *side, const char *object, const char *function,
		      GError **error);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

static inline ListingLine *listing_line(const Listing *listing, size_t index)
{
	return &g_array_index(listing->lines, ListingLine, index);
}
