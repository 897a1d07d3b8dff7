/* The statements of db.h. */
#include "store/connection.h"

#include <math.h>
#include <string.h>

struct Query {
	Store *store;
	sqlite3_stmt *statement; /* NULL after an error */
	bool ended;
};

SqlValue sql_int(int64_t value)
{
	return (SqlValue){SQL_INTEGER, .integer = value};
}

SqlValue sql_id(int64_t value)
{
	return (SqlValue){value ? SQL_INTEGER : SQL_NULL, .integer = value};
}

SqlValue sql_real(double value)
{
	return (SqlValue){isfinite(value) ? SQL_REAL : SQL_NULL, .real = value};
}

SqlValue sql_text(const char *value)
{
	return (SqlValue){value ? SQL_TEXT : SQL_NULL, .pointer = value};
}

SqlValue sql_json(const json_t *value)
{
	return (SqlValue){value ? SQL_JSON : SQL_NULL, .pointer = value};
}

static int bind_json(sqlite3_stmt *statement, int index, const json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);

	/* SQLite promises to free the text only if it is given the length. */
	return sqlite3_bind_text(statement, index, text, text ? (int)strlen(text) : 0, free);
}

static int bind_value(sqlite3_stmt *statement, int index, SqlValue value)
{
	switch (value.type) {
	case SQL_NULL:
		return sqlite3_bind_null(statement, index);
	case SQL_INTEGER:
		return sqlite3_bind_int64(statement, index, value.integer);
	case SQL_REAL:
		return sqlite3_bind_double(statement, index, value.real);
	case SQL_TEXT:
		return sqlite3_bind_text(statement, index, value.pointer, -1, SQLITE_TRANSIENT);
	case SQL_JSON:
		return bind_json(statement, index, value.pointer);
	}
	g_error("parameter %d is not an SqlValue: %s", index, sqlite3_sql(statement));
}

static Query *start_query(Store *store, const char *sql, va_list values)
{
	Query *query = g_new0(Query, 1);
	void *idle = NULL;

	query->store = store;
	if (store->error)
		return query;
	if (g_hash_table_steal_extended(store->idle_statements, sql, NULL, &idle))
		query->statement = idle;
	else if (sqlite3_prepare_v2(store->handle, sql, -1, &query->statement, NULL) != SQLITE_OK)
		store_note_error(store);
	for (int i = 1; i <= sqlite3_bind_parameter_count(query->statement); i++)
		if (bind_value(query->statement, i, va_arg(values, SqlValue)) != SQLITE_OK)
			store_note_error(store);
	return query;
}

#define START_QUERY(query, store, sql)                                                             \
	do {                                                                                       \
		va_list values;                                                                    \
		va_start(values, sql);                                                             \
		(query) = start_query(store, sql, values);                                         \
		va_end(values);                                                                    \
	} while (0)

Query *store_query(Store *store, const char *sql, ...)
{
	Query *query;

	START_QUERY(query, store, sql);
	return query;
}

bool query_next(Query *query)
{
	if (query->store->error || !query->statement || query->ended)
		return false;

	int code = sqlite3_step(query->statement);
	if (code != SQLITE_ROW && code != SQLITE_DONE)
		store_note_error(query->store);
	query->ended = code != SQLITE_ROW;
	return !query->ended;
}

void query_free(Query *query)
{
	if (query && query->statement) {
		/* A statement with RETURNING commits only now, and that can fail. */
		if (sqlite3_reset(query->statement) != SQLITE_OK)
			store_note_error(query->store);
		sqlite3_clear_bindings(query->statement);
		g_hash_table_replace(query->store->idle_statements,
				     (char *)sqlite3_sql(query->statement), query->statement);
	}
	g_free(query);
}

int64_t query_int(Query *query, int column)
{
	return sqlite3_column_int64(query->statement, column);
}

double query_real(Query *query, int column)
{
	if (sqlite3_column_type(query->statement, column) == SQLITE_NULL)
		return NAN;
	return sqlite3_column_double(query->statement, column);
}

const char *query_text(Query *query, int column)
{
	return (const char *)sqlite3_column_text(query->statement, column);
}

static json_t *query_json(Query *query, int column)
{
	const char *text = query_text(query, column);

	return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

int64_t store_exec(Store *store, const char *sql, ...)
{
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	while (query_next(query))
		continue;
	return store->error ? 0 : sqlite3_changes(store->handle);
}

int64_t store_int(Store *store, const char *sql, ...)
{
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	return query_next(query) ? query_int(query, 0) : 0;
}

double store_real(Store *store, const char *sql, ...)
{
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	return query_next(query) ? sqlite3_column_double(query->statement, 0) : 0;
}

char *store_text(Store *store, const char *sql, ...)
{
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	return query_next(query) ? g_strdup(query_text(query, 0)) : NULL;
}

json_t *store_json(Store *store, const char *sql, ...)
{
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	return query_next(query) ? query_json(query, 0) : NULL;
}

GArray *store_ints(Store *store, const char *sql, ...)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	while (query_next(query)) {
		int64_t number = query_int(query, 0);

		g_array_append_val(numbers, number);
	}
	return numbers;
}

const char **store_texts(Store *store, Arena *arena, const char *sql, ...)
{
	GPtrArray *texts = g_ptr_array_new();
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	while (query_next(query))
		if (query_text(query, 0))
			g_ptr_array_add(texts, arena_keep(arena, g_strdup(query_text(query, 0))));
	g_ptr_array_add(texts, NULL);
	return arena_keep(arena, g_ptr_array_free(texts, FALSE));
}

static json_t *column_to_json(Query *query, int column)
{
	int type = sqlite3_column_type(query->statement, column);

	return type == SQLITE_INTEGER ? json_integer(query_int(query, column))
	       : type == SQLITE_FLOAT ? json_finite(query_real(query, column))
				      : json_text(query_text(query, column));
}

int query_word(Query *query, int column, const char *const *words)
{
	const char *word = query_text(query, column);
	int index = word_index(words, word);

	if (index < 0 && !query->store->error)
		error_set(&query->store->error, "%s: \"%s\" is not a known %s", query->store->path,
			  word ? word : "", sqlite3_column_name(query->statement, column));
	return MAX(index, 0);
}

static bool is_json_text(FieldType type)
{
	return type == FIELD_TYPE_STRINGS || type == FIELD_TYPE_JSON || type == FIELD_TYPE_RECORD ||
	       type == FIELD_TYPE_LIST;
}

void query_record(Query *query, Arena *arena, const RecordType *type, void *record)
{
	Store *store = query->store;

	memset(record, 0, type->size);
	for (int i = 0; i < sqlite3_column_count(query->statement) && !store->error; i++) {
		const char *name = sqlite3_column_name(query->statement, i);
		const Field *field = record_field(type, name);

		if (!field) {
			error_set(&store->error, "%s has no member \"%s\"", type->name, name);
			break;
		}

		g_autoptr(json_t) value =
			is_json_text(field->type) ? query_json(query, i) : column_to_json(query, i);

		if (!record_set(field, record, value, arena, &store->error))
			error_prefix(&store->error, "%s", store->path);
	}
	/* Callers go on until their next check, and must not index by a word that is none. */
	if (store->error)
		memset(record, 0, type->size);
}

void *store_records(Store *store, Arena *arena, const RecordType *type, size_t *count,
		    const char *sql, ...)
{
	GArray *records = g_array_new(TRUE, TRUE, type->size);
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	for (*count = 0; query_next(query); *count += !store->error) {
		g_array_set_size(records, *count + 1);
		query_record(query, arena, type, records->data + *count * type->size);
	}
	return arena_keep(arena, g_array_free(records, FALSE));
}

void *store_record(Store *store, Arena *arena, const RecordType *type, const char *sql, ...)
{
	void *record = arena_keep(arena, g_malloc(type->size));
	g_autoptr(Query) query = NULL;

	START_QUERY(query, store, sql);
	if (!query_next(query))
		return NULL;
	query_record(query, arena, type, record);
	return store->error ? NULL : record;
}
