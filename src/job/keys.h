/* The keys of job and site files, as tables that drive reading, writing and freeing. */
#pragma once

#include "job/job.h"
#include "job/place.h"

typedef struct Reader Reader;
typedef struct Section Section;

typedef enum {
	KEY_TEXT,     /* char * */
	KEY_TEXTS,    /* char **, from a list or one string */
	KEY_ENV,      /* char **, from an object */
	KEY_FLAG,     /* bool */
	KEY_COUNT,    /* unsigned */
	KEY_PERIOD,   /* uint64_t */
	KEY_SIZE,     /* uint64_t, from bytes or "20G" */
	KEY_SHARE,    /* double, from 0.1 or "10%" */
	KEY_DURATION, /* double, from seconds or "2h" */
	KEY_METRIC,   /* const Metric * */
	KEY_OBJECT,   /* a struct in place */
	KEY_OPTIONAL, /* the same, with a bool at `companion` that says whether it is there */
	KEY_COMPOSED, /* nothing: job/files.h and job/compose.h have dealt with it */
	KEY_LIST,     /* an array of structs, with its size_t count at `companion` */
} KeyType;

typedef struct {
	const char *name;
	KeyType type;
	size_t offset;
	const char *fallback; /* the default, as JSON; NULL: zero or empty */
	bool required;
	bool snapshot_only;
	bool allows_zero; /* for numbers */
	bool allows_flag; /* KEY_TEXTS: the section's rules give true and false a meaning */
	unsigned maximum; /* KEY_COUNT */
	/* For each string: says what is wrong with it, or returns NULL. */
	const char *(*check)(const char *text);
	/* For each string: what to keep in its place, given the folder of the file. */
	char *(*resolve)(const char *text, const char *folder);
	/* For a key that means something however empty: whether the struct has it. */
	bool (*is_given)(const void *owner);
	const Section *section;
	size_t companion;
} Key;

struct Section {
	const Key *keys; /* ends with a NULL name */
	size_t size;     /* of its struct */
	/* Checks and completes what spans several keys. Those with mistakes are left empty. */
	void (*rules)(Reader *reader, const Place *place, void *target);
};

extern const Section job_section, site_section, board_section;

/* Frees what the struct holds, but not the struct. */
void section_clear(const Section *section, void *target);

/* An object that reads back as the same struct. */
json_t *section_to_json(const Section *section, const void *source);
