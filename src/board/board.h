/*
 * Runs, recordings and questions on a board, through its agent.
 *
 * An error is never a commit's fault. It is ERROR_TRANSIENT when the board is down, hangs,
 * reboots, fills its disk or cuts a reply short; ERROR_FAILED when something must be changed first
 * (sampling is forbidden, no agent fits, an input is missing); ERROR_INTERRUPTED after a signal
 * (see sys/interrupt.h). Each names the board. After an error a session can only be closed.
 */
#pragma once

#include "board/spec.h"
#include "board/usage.h"
#include "profile/profile.h"
#include "score/scores.h"
#include "sys/json.h"

/* One connection (and one Slurm allocation, hence one node) that holds the board's lock. */
typedef struct BoardSession BoardSession;

/* Uploads the agent if need be and waits for the lock. `spec` must outlive the session. */
BoardSession *board_open(const BoardSpec *spec, GError **error);

/* The same, and sets either the event that would be sampled there or why none can be. */
BoardSession *board_open_and_probe(const BoardSpec *spec, char **event, char **why_not,
				   GError **error);

/* Ends all that the session started and releases the lock. The caller's death does so too. */
void board_close(BoardSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BoardSession, board_close)

/* An ssh connection is kept for 30 s for the next session. This ends it with its last user. */
void board_hang_up(const BoardSpec *spec);

/* Strings are clean text, "" when unknown. Unknown numbers are NaN. */
typedef struct {
	char *node; /* Slurm's name for it, else the host name */
	char *architecture;
	char *kernel;
	char *governor;
	double frequency_mhz;
	double temperature_c;
	double load;
} BoardEnvironment;

void board_environment_clear(BoardEnvironment *environment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoardEnvironment, board_environment_clear)

/* An object with the members above, by the same names; what is unknown is null. */
json_t *board_environment_to_json(const BoardEnvironment *environment);

typedef enum { RUN_OK, RUN_CRASHED, RUN_WRONG_OUTPUT, RUN_TIMED_OUT } RunOutcome;

/* "ok", "crashed", "wrong_output" or "timed_out". */
const char *run_outcome_name(RunOutcome outcome);

typedef struct {
	const RunSpec *spec;
	const char *payload;     /* a folder on the host */
	const char *payload_key; /* any text that changes when the payload's content does */
	unsigned repeat;         /* passes over `run`, summed; 0 means 1 */
	/* A folder on the host in which checksums of inputs are remembered. May be NULL. */
	const char *checksum_folder;
	/* The state folder, whose builds and payloads the run must not load. May be NULL. */
	const char *state;
	GHashTable *first_printed; /* see numbers.h; without it, units are not checked */
	unsigned dither;   /* each value lengthens the sampling period otherwise; 0 not at all */
	bool slowed;       /* `run` is stopped half of the time, to see whether it takes longer */
	bool is_unsampled; /* it is only timed, and its profile stays empty */
} RunRequest;

typedef struct {
	RunOutcome outcome;
	char *detail; /* unless RUN_OK: which command, how it ended and its last output; else "" */
	/*
	 * With RUN_OK, else NULL: one event, summed over all passes, of the objects that count. For
	 * a "profile" benchmark it is what the file holds, read by the profile readers.
	 */
	Profile *profile;
	double seconds;                /* elapsed in `run`, over all passes */
	uint64_t instructions, cycles; /* in user space; 0 without counters */
	unsigned attempts;             /* above 1 if throttled or lossy runs were thrown away */
	BoardEnvironment environment;
	Usage usage;
	Profile *kernel_profile; /* of a sampled run; empty where the board forbids it */
	double work;             /* over all passes; 0 without the key */
	Scores *scores;
} RunResult;

void run_result_clear(RunResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunResult, run_result_clear)

/*
 * Runs a fresh copy of the payload, always at the same path. A run that was throttled or lost
 * samples is repeated, and is ERROR_TRANSIENT if that persists. A "profile" run is never repeated;
 * if its file is missing or unreadable, the outcome is RUN_WRONG_OUTPUT. Code that was loaded from
 * the state folder or from another payload is ERROR_PAYLOAD, as is work or a score that is missing
 * or unreadable.
 */
bool board_run(BoardSession *session, const RunRequest *request, RunResult *result, GError **error);

/* Does the board answer, with room in its work folder? Takes no lock and runs nothing. */
bool board_probe(const BoardSpec *spec, GError **error);

/* With a command and no other target, samples the command. Otherwise it only sets the duration. */
typedef struct {
	const char *const *argv; /* no shell; on the local board it gets our folder and streams */
	int pid;                 /* a running process, with all its threads; 0: none */
	bool whole_system;
	double duration; /* seconds; 0: until the target ends or a signal arrives */
	SamplingSpec sampling;
} RecordRequest;

typedef struct {
	Profile *profile;
	int exit_status, signal; /* of the command, if it ended by itself; else 0 */
	double seconds;
	BoardEnvironment environment;
} RecordResult;

void record_result_clear(RecordResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordResult, record_result_clear)

/*
 * After interrupt_catch(), SIGINT or SIGTERM ends the recording with success. Missing symbols and
 * frame pointers are reported through log_warning() as soon as they are seen.
 */
bool board_record(const BoardSpec *spec, const RecordRequest *request, RecordResult *result,
		  GError **error);

typedef struct {
	char *name; /* as in the object: mangled and untrusted */
	uint64_t address, size;
} BoardSymbol;

/* The functions of an ELF file on the board, by address: an array of BoardSymbol. */
GArray *board_list_symbols(const BoardSpec *spec, const char *path, GError **error);

typedef struct {
	BoardEnvironment environment;
	char *event;       /* what would be sampled there; NULL if sampling does not work */
	char *no_sampling; /* then why, and which setting to change; else NULL */
	double noise;      /* relative standard deviation of one run of a fixed workload */
	unsigned pairs;    /* with this many pairs of runs... */
	double resolvable; /* ...a slowdown of this fraction can be told from noise */
	char **remedies;   /* sentences; perhaps none */
} BoardDiagnosis;

void board_diagnosis_clear(BoardDiagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoardDiagnosis, board_diagnosis_clear)

/* For `bisect doctor`: about two seconds of runs. `pairs` is the job's budget; 0 means 20. */
bool board_diagnose(const BoardSpec *spec, unsigned pairs, BoardDiagnosis *diagnosis,
		    GError **error);

/* "srun" and its arguments for a build, which gets a whole node unless the options say less. */
char **board_slurm_prefix(const SlurmSpec *spec);
