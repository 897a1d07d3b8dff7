/*
 * A profile: where the samples of one or more events fell.
 *
 * An object holds functions, a function holds locations, and a stack is a location with the stack
 * of its caller. Each is interned, so equal ones are one pointer, and lives as long as the
 * profile. Its `index` is its place in the profile's array of that kind. Names come from untrusted
 * files; they are made valid UTF-8 without control characters as they are added.
 */
#pragma once

#include "profile/numbers.h"
#include "sys/error.h"

#include <stdint.h>

/* The name of an object or function that has none. */
#define PROFILE_UNKNOWN "[unknown]"
#define PROFILE_KERNEL "[kernel.kallsyms]"
#define PROFILE_NO_OFFSET UINT64_MAX

enum {
	PROFILE_MAX_DEPTH =
		4096, /* frames; a deeper stack keeps its outermost ones and the sampled one */
	PROFILE_MAX_NAME = 16384, /* characters; a longer name is cut */
	PROFILE_MAX_WARNINGS = 100,
};

typedef struct {
	uint64_t samples;
	uint64_t weight; /* the sum of the samples' periods: compare runs by this */
} ProfileCost;

typedef struct {
	const char *path;     /* where it ran; "" if the format names no objects */
	const char *name;     /* the last part of the path */
	const char *build_id; /* in hexadecimal, or "" */
	uint64_t inode;       /* on the machine where it ran, or 0; not kept in recordings */
	unsigned index;
} ProfileObject;

typedef struct {
	const ProfileObject *object;
	const char *name; /* as the symbol table spells it; NULL: all that is unresolved there */
	const char *note; /* shown beside the name if it has namesakes, or NULL */
	uint64_t start;   /* its file offset, another number that tells namesakes apart, or 0 */
	unsigned index;
} ProfileFunction;

typedef struct {
	const ProfileFunction *function;
	uint64_t offset; /* in the object's file (the kernel: an address), or PROFILE_NO_OFFSET */
	unsigned index;
} ProfileLocation;

typedef struct ProfileStack {
	const ProfileLocation *location;
	const struct ProfileStack *caller; /* NULL at the outermost frame; has a smaller index */
	unsigned index;
	unsigned depth; /* 1 without a caller */
} ProfileStack;

typedef struct {
	const ProfileStack *stack;
	ProfileCost cost;
} ProfileSample;

/* How far ProfileCost.samples can be trusted. Weights always give the right shares. */
typedef enum {
	PROFILE_SAMPLES_EXACT,
	PROFILE_SAMPLES_ESTIMATED, /* worked out from percentages or periods */
	PROFILE_SAMPLES_UNKNOWN,   /* the file cannot give them: all are 0 */
} ProfileSampleQuality;

typedef struct {
	const char *name; /* "cycles", "cpu-clock"; "samples" if the format names none */
	uint64_t period;  /* if it is fixed and known, else 0 */
	ProfileSampleQuality quality;
	bool has_chains;       /* some stack has a caller */
	ProfileCost total;     /* of `samples` and `omitted` */
	ProfileCost omitted;   /* counted by the file, but in no row of it */
	GArray *samples;       /* of ProfileSample, one per stack */
	GHashTable *inclusive; /* ProfileFunction -> uint64_t weight, if the file states them */
	NumberTable slots;     /* private */
} ProfileEvent;

/* What a counter that ran beside the sampling reached: "instructions", "cycles". */
typedef struct {
	const char *name;
	uint64_t value;
} ProfileCounter;

/* Where it was recorded, as far as the format says: "" or 0 otherwise. */
typedef struct {
	const char *host, *kernel_release;
	uint64_t kernel_text; /* the address of the kernel's _text, which changes with each boot */
} ProfileOrigin;

typedef struct {
	GPtrArray *events, *objects, *functions, *locations, *stacks;
	GArray *counters;    /* of ProfileCounter */
	GPtrArray *warnings; /* sentences, each once */
	uint64_t lost;       /* samples that the kernel dropped */
	uint64_t throttled;  /* times that the kernel paused the sampling */
	double seconds;      /* how long the recording took, or 0 */
	bool truncated;      /* its file was cut short */
	ProfileOrigin origin;
	struct ProfileTables *tables; /* private */
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Each of these finds its thing or adds it. Strings are copied; `build_id` may be NULL. */
ProfileEvent *profile_event(Profile *profile, const char *name);
const ProfileObject *profile_object(Profile *profile, const char *path, const char *build_id);
const ProfileFunction *profile_function(Profile *profile, const ProfileObject *object,
					const char *name, const char *note, uint64_t start);
const ProfileLocation *profile_location(Profile *profile, const ProfileFunction *function,
					uint64_t offset);

/* Build a stack from the outermost frame inwards, starting with a NULL caller. */
const ProfileStack *profile_stack(Profile *profile, const ProfileStack *caller,
				  const ProfileLocation *location);

/* The same for `count` (at least one) frames, the sampled one first. */
const ProfileStack *profile_stack_of(Profile *profile, const ProfileLocation *const *frames,
				     size_t count);

/* A clean copy of a text that lives as long as the profile. */
const char *profile_string(Profile *profile, const char *text);

/* For what is learned after the samples: perf.data ends with its build ids and event names. */
void profile_set_build_id(Profile *profile, const ProfileObject *object, const char *build_id);
void profile_set_inode(Profile *profile, const ProfileObject *object, uint64_t inode);
void profile_set_function(Profile *profile, const ProfileLocation *location,
			  const ProfileFunction *function);
void profile_set_event_name(Profile *profile, ProfileEvent *event, const char *name);

/* False also for a row of a report that is a bare address. */
bool profile_function_is_named(const ProfileFunction *function);

/* A whole number from a weight that was worked out, and may be out of range. */
uint64_t profile_round(double value);

/* Sums saturate instead of wrapping. */
void profile_cost_add(ProfileCost *sum, ProfileCost cost);
void profile_event_add(ProfileEvent *event, const ProfileStack *stack, ProfileCost cost);
void profile_event_omit(ProfileEvent *event, ProfileCost cost);

/* Adds to the inclusive weight that a file states for a function, in place of full chains. */
void profile_event_add_inclusive(ProfileEvent *event, const ProfileFunction *function,
				 uint64_t weight);

void profile_count(Profile *profile, const char *counter, uint64_t value);
void profile_warn(Profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A counter's total, or 0 if it was not counted. */
uint64_t profile_counter(const Profile *profile, const char *name);

/*
 * The event to judge a run by: the first with samples that measures time (cycles or a clock),
 * else the first with samples. NULL if there are none.
 */
const ProfileEvent *profile_main_event(const Profile *profile);

/* The event of that name, or with NULL the main one. Fails, listing them, if it has no samples. */
const ProfileEvent *profile_choose_event(const Profile *profile, const char *name, GError **error);

/* Whether two names are one event but for modifiers, as "cycles:u" and "cpu-cycles" are. */
bool profile_events_are_alike(const char *first, const char *second);

/* The cost that fell in no named function. */
ProfileCost profile_unresolved(const ProfileEvent *event);

/* Adds all of `from`: samples by event name, counters, losses, time and warnings. */
void profile_merge(Profile *into, const Profile *from);

/*
 * A copy with only the samples taken in objects whose name or path matches one of the patterns
 * (fnmatch), or all of them if there are no patterns or the format names no objects. Callers
 * stay, whatever their object.
 */
Profile *profile_filter(const Profile *profile, const char *const *patterns);
