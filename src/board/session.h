/* A conversation with an agent: what the files of this folder share. */
#pragma once

#include "board/board.h"
#include "board/link.h"

struct BoardSession {
	const BoardSpec *spec;
	Link *link;
	BoardSession *holder; /* of the board's lock, if this session is confined */
	uint64_t free_space;
	GHashTable *input_keys; /* by the stamp of an input: its key in the cache */
};

typedef enum {
	SESSION_LOOK,     /* needs nothing of the board */
	SESSION_TERMINAL, /* the same, and a local agent shares our terminal */
	SESSION_FOLDER,   /* needs its work folder */
	SESSION_RUN,      /* needs that and its lock */
} SessionKind;

/* Errors of the functions in this file do not name the board yet; session_blame() does. */
BoardSession *session_open(const BoardSpec *spec, SessionKind kind, GError **error);
bool session_blame(const BoardSpec *spec, GError **error);

typedef struct {
	uint64_t heat_events, frequency_cap_khz, processors, boost; /* or WIRE_UNKNOWN */
	uint64_t firmware_flags;
	bool is_tickless;
	char isolated[64];
} Conditions;

/* A Raspberry Pi's firmware is short of voltage, or caps the clock. Higher bits: it has done so. */
enum { FIRMWARE_SLOWS_NOW = 0xf };

/* What to change when the kernel pauses the sampling, or else when it loses samples. */
const char *session_advise_on_gaps(bool was_paused, bool is_tickless);

/* Replaces what `environment` holds. `conditions` may be NULL. */
bool session_describe(BoardSession *session, BoardEnvironment *environment, Conditions *conditions,
		      GError **error);

typedef struct {
	const char *const *argv, *const *env;
	unsigned target; /* WIRE_TARGET_* */
	int pid;
	double time_limit; /* 0: none */
	bool recording, slowed;
	GString *output; /* gets what it prints, unless NULL */
} Execution;

/* `ended` is valid until the next request. A recording's output goes to our standard error. */
bool session_execute(BoardSession *session, const Execution *execution, WireEnded *ended,
		     GError **error);

/* Starts counting afresh. The result has its one event, and awaits session_collect(). `kernel` is a
 * WIRE_KERNEL_*; if that is "apart", its samples are collected in a profile of their own. */
Profile *session_sample(BoardSession *session, const SamplingSpec *sampling, unsigned kernel,
			GError **error);
bool session_collect(BoardSession *session, Profile *profile, Profile *kernel, GError **error);

/* Notes in a sampled profile where and for how long it was taken. */
void session_note_origin(Profile *profile, const BoardEnvironment *environment, double seconds);
