/* Rows of cells, for any format to lay out. */
#pragma once

#include "render/short_name.h"

#include <stdbool.h>

typedef enum {
	CELL_TEXT,    /* left-aligned */
	CELL_LABEL,   /* names its row or column */
	CELL_PROSE,   /* may be wrapped; only at the end of a row */
	CELL_CODE,    /* an id or a path */
	CELL_COMMAND, /* code that the reader is meant to copy */
	CELL_NUMBER,  /* right-aligned */
	CELL_SYMBOL,  /* a function's whole name, of which the format shows what tells it apart */
} CellKind;

typedef struct {
	CellKind kind;
	char *text;
	char *link; /* or NULL; only HTML shows it */
} Cell;

typedef struct {
	GPtrArray *rows; /* of GArray of Cell */
	bool has_headings;
} Table;

/* `headings` ends in NULL. Without any, the table is a list of labelled facts. */
Table *table_new(const char *const *headings);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_start_row(Table *table);

/* Each adds a cell to the last row, as one clean line. NULL gives an empty cell. */
void table_add(Table *table, CellKind kind, const char *text);
void table_take(Table *table, CellKind kind, char *text);

/* Adds trusted words to the last cell. */
void table_append(Table *table, const char *text);

/* Makes the last cell a link, unless `address` is NULL. */
void table_link(Table *table, const char *address);

/* Each adds a row with a label and a value, or nothing if the value is NULL or empty. */
void table_add_fact(Table *table, const char *label, CellKind kind, const char *value);
void table_take_fact(Table *table, const char *label, CellKind kind, char *value);

/* It has no row but its headings. */
bool table_is_empty(const Table *table);

/* A heading is aligned like the cell under it. */
bool table_column_is_numeric(const Table *table, unsigned column);

/* Those of its symbols; none if they are wanted `whole`. */
ShortNames *table_short_names(const Table *table, bool whole);
