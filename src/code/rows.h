/* Two listings side by side. */
#pragma once

#include "code/listing.h"

typedef struct {
	ListingLine *before, *after; /* one may be NULL */
	bool is_shown;
} Row;

typedef enum { ROW_SAME, ROW_CHANGED, ROW_REMOVED, ROW_ADDED } RowKind;

/* The Rows. Also numbers the labels, alike on both sides, and writes them into the texts. */
GArray *rows_align(Listing *before, Listing *after);

RowKind row_kind(const Row *row);

/* Marks at most `limit` rows as shown. */
void rows_choose(GArray *rows, unsigned limit);
