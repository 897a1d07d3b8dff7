/*
 * What the host and the agent say to each other.
 *
 * A frame is a type (one byte), the size of its body (four bytes, little-endian) and the body:
 * the members of that type's struct, in order. A number is LEB128, text ends with a NUL, and bytes
 * follow their count. A list is bytes that hold texts. The host asks and the agent answers; ALIVE,
 * STOP and FAILURE may come between any two frames, and NOTICE during SETUP and EXECUTE.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Changes with every change to this file but HELLO, which never changes. */
enum { WIRE_VERSION = 2 };

enum { WIRE_HEADER_SIZE = 5, WIRE_BODY_LIMIT = 4 << 20, WIRE_CHUNK_SIZE = 64 << 10 };

enum { WIRE_OUTPUT_LIMIT = 16 << 20 };

#define WIRE_UNKNOWN UINT64_MAX

/* In the work folder. It has a folder for each key that was offered. */
#define WIRE_CACHE_FOLDER "bisect-cache"

typedef enum {
	/* From the agent. */
	WIRE_HELLO = 1,
	WIRE_FAILURE, /* its last words */
	WIRE_NOTICE,
	WIRE_DONE,
	WIRE_ENVIRONMENT,
	WIRE_EVENT,
	WIRE_ENDED,
	WIRE_OBJECT,
	WIRE_FUNCTION,
	WIRE_FRAME,
	WIRE_TOTALS,
	WIRE_SYMBOL,
	/* From either. */
	WIRE_ALIVE, /* the agent's pulse, and the host's answer to it */
	WIRE_DATA,
	/* From the host, each with its answer. */
	WIRE_SETUP,    /* DONE, once the lock is held; its value is the free space in bytes */
	WIRE_DESCRIBE, /* ENVIRONMENT */
	WIRE_OFFER,    /* DONE: 1 if it is cached, else ENTRY and DATA follow, and then COMMIT */
	WIRE_ENTRY,
	WIRE_COMMIT,  /* DONE */
	WIRE_PLACE,   /* DONE */
	WIRE_SAMPLE,  /* EVENT; starts counting afresh */
	WIRE_EXECUTE, /* any DATA, then ENDED */
	WIRE_STOP,    /* ends an EXECUTE early */
	WIRE_REPORT,  /* any OBJECT, FUNCTION and FRAME, then TOTALS */
	WIRE_FETCH,   /* any DATA, then DONE: 1 if the file is there */
	WIRE_DELETE,  /* DONE */
	WIRE_SYMBOLS, /* any SYMBOL, then DONE */
	WIRE_TYPE_END,
} WireType;

typedef struct {
	const char *data;
	size_t size;
} WireBytes;

typedef struct {
	uint64_t transient;
	const char *text;
} WireFailure;

enum { WIRE_NO_SYMBOLS, WIRE_NO_FRAME_POINTERS, WIRE_LOCK_IS_HELD };

typedef struct {
	uint64_t kind;
	const char *path;
} WireNotice;

/* What a session needs of the board. Each level includes the one before it. */
enum { WIRE_USE_NOTHING, WIRE_USE_FOLDER, WIRE_USE_LOCK };

typedef struct {
	uint64_t use;
	const char *lock, *cpus, *governor;
	uint64_t cache_limit;
	uint64_t pulse_ms;    /* between ALIVEs while the host waits */
	uint64_t patience_ms; /* of the host's silence before the agent gives up; 0: no limit */
	uint64_t queue_ms;    /* to wait for the lock; 0: no limit */
} WireSetup;

/* Numbers may be WIRE_UNKNOWN. */
typedef struct {
	const char *node, *architecture, *kernel, *governor;
	uint64_t frequency_khz, frequency_cap_khz;
	uint64_t temperature_millikelvin;
	uint64_t heat_events; /* times that a processor was slowed to cool it, since boot */
	uint64_t load_thousandths;
	uint64_t processors;
	uint64_t boost;          /* 1 if the clock may rise above its nominal rate */
	const char *isolated;    /* processors, as in "2-3" */
	uint64_t is_tickless;    /* nohz_full covers a processor of the runs */
	uint64_t firmware_flags; /* a Raspberry Pi's get_throttled, else 0 */
} WireEnvironment;

typedef struct {
	const char *key; /* hexadecimal */
	uint64_t size;
} WireOffer;

/* The DATA that follows a regular file is its content. A folder comes before what it holds. */
typedef struct {
	const char *path; /* "" is the offered thing itself */
	uint64_t mode, modified;
	const char *target; /* of a link */
} WireEntry;

typedef struct {
	const char *source; /* a key in the cache, or an absolute path on the board */
	const char *name;   /* "": becomes the run folder, as a fresh copy; else is linked there */
} WirePlace;

/* Apart: by a clock of its own and without callers, so that the event counts user code alone. */
enum { WIRE_KERNEL_NOT, WIRE_KERNEL_TOO, WIRE_KERNEL_APART };

typedef struct {
	const char *event; /* "": the best there is */
	uint64_t period;   /* 0: the default */
	uint64_t call_chains;
	uint64_t kernel; /* how to sample it, if that is allowed */
} WireSample;

enum { WIRE_TARGET_NONE, WIRE_TARGET_COMMAND, WIRE_TARGET_PROCESS, WIRE_TARGET_SYSTEM };

typedef struct {
	WireBytes argv, env;    /* lists; without a command the agent only waits */
	uint64_t target, pid;   /* what to sample meanwhile */
	uint64_t time_limit_ms; /* 0: none */
	uint64_t recording;     /* not in the run folder; with output and notices as they come */
	uint64_t sends_output;  /* at its end; of more than WIRE_OUTPUT_LIMIT, only a little more */
	uint64_t slowed;        /* it is stopped for half of the time, and hindered in the rest */
} WireExecute;

/* Of a command and all its descendants. Times are in nanoseconds. */
typedef struct {
	uint64_t user, kernel, page_faults, context_switches, peak_memory;
	/* Of the threads that the agent saw: their time on a processor, and in the queue for one.
	 */
	uint64_t seen, queued;
	uint64_t longest; /* that one of them ran */
	uint64_t blocked; /* their mean, weighted by how long each ran */
	/* Of the processors that it could use: their number, and their time on anything at all. */
	uint64_t processors, busy;
	uint64_t steal; /* the part of that which a hypervisor took */
} WireUsage;

typedef struct {
	uint64_t exit_status, signal;
	uint64_t cut_short; /* by the time limit or a STOP */
	uint64_t nanoseconds;
	const char *output; /* the last of it */
	WireUsage usage;
} WireEnded;

/* Objects, functions and frames are each numbered from 1 as they arrive. */
typedef struct {
	const char *path, *build_id;
} WireObject;

typedef struct {
	uint64_t object;
	const char *name; /* "": all that is unresolved in the object */
	uint64_t start;
} WireFunction;

typedef struct {
	uint64_t caller; /* an earlier frame, or 0 */
	uint64_t function;
	uint64_t offset; /* in the object's file, or WIRE_UNKNOWN */
	uint64_t samples;
} WireFrame;

typedef struct {
	uint64_t samples; /* of all frames */
	uint64_t lost, throttled;
	uint64_t instructions, cycles;
} WireTotals;

typedef struct {
	const char *name;
	uint64_t address, size;
} WireSymbol;

typedef struct {
	WireType type;
	union {
		uint64_t value;   /* HELLO: the version; DONE */
		const char *path; /* FETCH and DELETE, in the run folder; SYMBOLS */
		WireBytes data;
		WireFailure failure;
		WireNotice notice;
		WireSetup setup;
		WireEnvironment environment;
		WireOffer offer;
		WireEntry entry;
		WirePlace place;
		WireSample sample; /* SAMPLE, and EVENT with what was chosen */
		WireExecute execute;
		WireEnded ended;
		WireObject object;
		WireFunction function;
		WireFrame frame;
		WireTotals totals;
		WireSymbol symbol;
	};
} WireMessage;

/* Bytes on their way in or out. All zero is an empty one. */
typedef struct {
	char *data;
	size_t start, end, capacity;
} WireBuffer;

void wire_buffer_clear(WireBuffer *buffer);

/* Room for `size` bytes at `end`, which the caller then advances. NULL without memory. */
char *wire_buffer_reserve(WireBuffer *buffer, size_t size);

/* NULL text is sent as "". False, adding nothing, without memory or above WIRE_BODY_LIMIT. */
bool wire_encode(WireBuffer *buffer, const WireMessage *message);

typedef enum { WIRE_DECODED, WIRE_INCOMPLETE, WIRE_MALFORMED } WireStatus;

/* Takes the first frame. The message points into the buffer until that is next added to. */
WireStatus wire_decode(WireBuffer *buffer, WireMessage *message);

/* The texts of a decoded list, ending with NULL. Free the vector alone. NULL without memory. */
char **wire_list_split(WireBytes list);
