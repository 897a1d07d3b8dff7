/*
 * The database, and statements for the files of this folder.
 *
 * Errors are sticky: after the first, statements do nothing and give no rows until store_check(),
 * store_commit() or store_rollback() is called. So write a run of statements, then check once.
 * A Store belongs to one thread, and must not be used in a forked child.
 */
#pragma once

#include "sys/record.h"

#include <stdint.h>

typedef struct Store Store;

typedef enum {
	STORE_READ,  /* creates nothing: a missing database reads as an empty one */
	STORE_WRITE, /* creates the state folder and the database */
	STORE_ALONE, /* shuts all others out, and so needs no room on a full disk */
} StoreMode;

/* Migrates an older database: see migrate.h. Refuses a newer one or another program's. */
Store *store_open(const char *state, StoreMode mode, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Reports and forgets the sticky error. A full disk or a busy database is ERROR_TRANSIENT. */
bool store_check(Store *store, GError **error);

/* Starts a transaction: one that writes, or with STORE_READ a consistent view. They do not nest. */
void store_begin(Store *store);

/* Rolls back instead if there was an error. */
bool store_commit(Store *store, GError **error);
void store_rollback(Store *store);

/* Within a transaction: store_undo() takes back all since the last store_mark(). */
void store_mark(Store *store);
void store_undo(Store *store);

/*
 * Ends the last store_mark(). After a lasting error it takes back all since then, and gives the
 * error. One that may pass stays the sticky one.
 */
GError *store_release(Store *store);

/* For loops that wait for a statement to have an effect. */
bool store_has_failed(const Store *store);

/* For tests, which load scripts and count SQLite's steps. */
struct sqlite3 *store_handle(Store *store);

/* Each parameter of a statement takes one of these, in order. Text is copied. */
typedef struct {
	enum { SQL_NULL, SQL_INTEGER, SQL_REAL, SQL_TEXT, SQL_JSON } type;
	union {
		int64_t integer;
		double real;
		const void *pointer;
	};
} SqlValue;

SqlValue sql_int(int64_t value);
SqlValue sql_id(int64_t value);         /* NULL for 0 */
SqlValue sql_real(double value);        /* NULL unless finite */
SqlValue sql_text(const char *value);   /* NULL for NULL, as is the next */
SqlValue sql_json(const json_t *value); /* compact, with sorted keys */

/* A statement's rows: g_autoptr(Query) query = store_query(...); while (query_next(query)) ... */
typedef struct Query Query;

Query *store_query(Store *store, const char *sql, ...);
bool query_next(Query *query);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* Columns count from 0. NULL reads as 0, NaN or NULL. Text is valid until the next row. */
int64_t query_int(Query *query, int column);
double query_real(Query *query, int column);
const char *query_text(Query *query, int column);

/* The index of a column's word in a table that ends with NULL. Any other word is an error. */
int query_word(Query *query, int column, const char *const *words);

/*
 * Structs from rows: each column sets the member of its name, and other members are zero. A column
 * without a member is an error, as is an unknown word. Lists and inner records are JSON text.
 */
void query_record(Query *query, Arena *arena, const RecordType *type, void *record);

/* All rows, in the arena; and the first alone, or NULL. */
void *store_records(Store *store, Arena *arena, const RecordType *type, size_t *count,
		    const char *sql, ...);
void *store_record(Store *store, Arena *arena, const RecordType *type, const char *sql, ...);

/* Runs a statement to its end, and gives the number of rows that it changed. */
int64_t store_exec(Store *store, const char *sql, ...);

/* The first column of the first row; else 0 or NULL. Also for INSERT ... RETURNING id. */
int64_t store_int(Store *store, const char *sql, ...);
double store_real(Store *store, const char *sql, ...);
char *store_text(Store *store, const char *sql, ...);
json_t *store_json(Store *store, const char *sql, ...);

/* The first column of each row: a GArray of int64_t, or a vector of the texts that are not NULL. */
GArray *store_ints(Store *store, const char *sql, ...);
const char **store_texts(Store *store, Arena *arena, const char *sql, ...);
