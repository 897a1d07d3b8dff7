/*
 * Structs that cross an edge: to and from JSON, and from the database's rows (see store/db.h).
 *
 *	typedef struct { int64_t id; const char *name; BoardState state; } BoardRow;
 *	RECORD_DEFINE(BoardRow, FIELDS(BoardRow, id, name), FIELD_WORD(BoardRow, state, states));
 *
 * A member's name is its key or its column, and its type is taken from the struct. Whatever a
 * record that was read points to lives in the reader's arena.
 */
#pragma once

#include "sys/arena.h"

#include <stddef.h>
#include <stdint.h>

/* An integer that may be null. */
typedef struct {
	int64_t value;
	bool is_set;
} OptionalInt;

typedef enum {
	FIELD_TYPE_FLAG,
	FIELD_TYPE_INT32,
	FIELD_TYPE_INT64,
	FIELD_TYPE_OPTIONAL_INT,
	FIELD_TYPE_REAL,    /* null is NaN */
	FIELD_TYPE_TEXT,    /* null is NULL, as for the next two */
	FIELD_TYPE_STRINGS, /* a vector that ends with NULL */
	FIELD_TYPE_JSON,
	FIELD_TYPE_WORD,   /* an enum, spelled by `words`; any other word is an error */
	FIELD_TYPE_RECORD, /* a struct within this one */
	FIELD_TYPE_LIST,   /* a pointer to structs, counted by the size_t at `count_offset` */
} FieldType;

typedef struct RecordType RecordType;

typedef struct {
	const char *name;
	FieldType type;
	size_t offset, count_offset;
	const char *const *words;
	const RecordType *record;
} Field;

struct RecordType {
	const char *name;
	size_t size;
	const Field *fields; /* ending with one that has no name */
	bool is_tuple;       /* in JSON, an array of its members in order */
};

#define RECORD(Type) (&Type##_record)
#define RECORD_DECLARE(Type) extern const RecordType Type##_record
#define RECORD_DEFINE(Type, ...)                                                                   \
	const RecordType Type##_record = {#Type, sizeof(Type), (const Field[]){__VA_ARGS__, {0}}}
#define RECORD_DEFINE_TUPLE(Type, ...)                                                             \
	const RecordType Type##_record = {#Type, sizeof(Type), (const Field[]){__VA_ARGS__, {0}},  \
					  true}

/* clang-format off */
#define FIELD(Type, member) {#member, _Generic(((Type *)0)->member,                                \
	bool: FIELD_TYPE_FLAG, int: FIELD_TYPE_INT32, unsigned: FIELD_TYPE_INT32,                  \
	int64_t: FIELD_TYPE_INT64, uint64_t: FIELD_TYPE_INT64, double: FIELD_TYPE_REAL,            \
	char *: FIELD_TYPE_TEXT, const char *: FIELD_TYPE_TEXT, char **: FIELD_TYPE_STRINGS,       \
	const char **: FIELD_TYPE_STRINGS, const char *const *: FIELD_TYPE_STRINGS,                \
	json_t *: FIELD_TYPE_JSON, const json_t *: FIELD_TYPE_JSON,                                \
	OptionalInt: FIELD_TYPE_OPTIONAL_INT), offsetof(Type, member)}
#define FIELD_WORD(Type, member, names)                                                            \
	{#member, FIELD_TYPE_WORD, offsetof(Type, member), .words = (names)}
#define FIELD_RECORD(Type, member, Inner)                                                          \
	{#member, FIELD_TYPE_RECORD, offsetof(Type, member), .record = RECORD(Inner)}
#define FIELD_LIST(Type, member, count, Inner)                                                     \
	{#member, FIELD_TYPE_LIST, offsetof(Type, member), offsetof(Type, count),                  \
	 .record = RECORD(Inner)}

/* FIELD() of up to eight members. */
#define FIELDS(Type, ...) FIELDS_PICK(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)(Type, __VA_ARGS__)
#define FIELDS_PICK(a, b, c, d, e, f, g, h, count, ...) FIELDS_##count
#define FIELDS_1(Type, member) FIELD(Type, member)
#define FIELDS_2(Type, member, ...) FIELD(Type, member), FIELDS_1(Type, __VA_ARGS__)
#define FIELDS_3(Type, member, ...) FIELD(Type, member), FIELDS_2(Type, __VA_ARGS__)
#define FIELDS_4(Type, member, ...) FIELD(Type, member), FIELDS_3(Type, __VA_ARGS__)
#define FIELDS_5(Type, member, ...) FIELD(Type, member), FIELDS_4(Type, __VA_ARGS__)
#define FIELDS_6(Type, member, ...) FIELD(Type, member), FIELDS_5(Type, __VA_ARGS__)
#define FIELDS_7(Type, member, ...) FIELD(Type, member), FIELDS_6(Type, __VA_ARGS__)
#define FIELDS_8(Type, member, ...) FIELD(Type, member), FIELDS_7(Type, __VA_ARGS__)
/* clang-format on */

/* NULL if the type has no member of that name. */
const Field *record_field(const RecordType *type, const char *name);

/* Sets one member. A value of the wrong type, or an unknown word, is an error. */
bool record_set(const Field *field, void *record, const json_t *value, Arena *arena,
		GError **error);

/* Fills all of a struct. A member that is missing reads as null; keys beyond them are ignored. */
bool record_from_json(const RecordType *type, void *record, const json_t *object, Arena *arena,
		      GError **error);

json_t *record_to_json(const RecordType *type, const void *record);
json_t *records_to_json(const RecordType *type, const void *records, size_t count);

/* The index of a word in a table that ends with NULL; or -1. */
int word_index(const char *const *words, const char *word);
