#include "hunt/boards.h"

#include "board/board.h"
#include "hunt/conclude.h"
#include "state/locks.h"
#include "store/board.h"
#include "sys/log.h"

#include <math.h>

enum { FAULTS_TO_SET_ASIDE = 3, LONGEST_PAUSE_SECONDS = 300 };

/* It is its own result. */
typedef struct {
	const char *board;
} Probe;
static RECORD_DEFINE(Probe, FIELDS(Probe, board));

char *board_resource(const char *name)
{
	return g_strconcat("board/", name, NULL);
}

const BoardSpec *boards_find(const Job *job, const char *name)
{
	for (size_t i = 0; i < job->board_count; i++)
		if (g_strcmp0(job->boards[i].name, name) == 0)
			return &job->boards[i];
	return NULL;
}

static bool is_busy(const Engine *engine, const BoardSpec *board)
{
	g_autofree char *resource = board_resource(board->name);

	return engine_is_busy(engine, resource);
}

static bool is_free(Engine *engine, const BoardSpec *board, BoardHealth *health)
{
	if (is_busy(engine, board))
		return false;
	*health = store_board_health(engine_store(engine), board->name);
	return health->state != BOARD_SET_ASIDE && health->retry_at <= engine_now(engine);
}

const BoardSpec *boards_choose(Engine *engine, const Job *job)
{
	const BoardSpec *best = NULL;
	unsigned fewest = G_MAXUINT;
	BoardHealth health;

	for (size_t i = 0; i < job->board_count && fewest > 0; i++) {
		if (is_free(engine, &job->boards[i], &health) && health.faults < fewest) {
			best = &job->boards[i];
			fewest = health.faults;
		}
	}
	return best;
}

unsigned boards_count_free(Engine *engine, const Job *job)
{
	unsigned count = 0;
	BoardHealth health;

	for (size_t i = 0; i < job->board_count; i++)
		count += is_free(engine, &job->boards[i], &health);
	return count;
}

void board_fail(Engine *engine, const char *name, const GError *why)
{
	BoardHealth health = store_board_health(engine_store(engine), name);
	bool was_set_aside = health.state == BOARD_SET_ASIDE;
	double now = engine_now(engine);

	if (error_is(why, ERROR_INTERRUPTED))
		return;
	health.faults++;
	health.needs_repair = !error_is(why, ERROR_TRANSIENT);
	if (!health.failing_since)
		health.failing_since = now;
	if (health.needs_repair || health.faults >= FAULTS_TO_SET_ASIDE) {
		/* The longer a board has been gone, the less often it is asked. */
		health.state = BOARD_SET_ASIDE;
		health.retry_at =
			now + CLAMP((now - health.failing_since) / 4, 2, LONGEST_PAUSE_SECONDS);
	} else {
		health.state = BOARD_RETRYING;
		health.retry_at = now + exp2(health.faults) / 4;
	}
	if (!was_set_aside)
		log_warning("%s; %s", why->message,
			    health.state == BOARD_SET_ASIDE ? "the board is set aside"
							    : "it will be tried again");
	store_board_set_health(engine_store(engine), name, &health, why->message);
}

void boards_probe(Engine *engine, const Job *job, int64_t config, int64_t hunt)
{
	for (size_t i = 0; i < job->board_count; i++) {
		const BoardSpec *board = &job->boards[i];

		if (is_busy(engine, board))
			continue;
		BoardHealth health = store_board_health(engine_store(engine), board->name);
		if (health.retry_at > engine_now(engine)) {
			if (health.state == BOARD_RETRYING && hunt)
				engine_wait_until(engine, health.retry_at);
			else
				engine_wake_at(engine, health.retry_at);
		} else if (health.state == BOARD_SET_ASIDE) {
			g_autofree char *resource = board_resource(board->name);
			g_autofree char *summary = g_strdup_printf("probe %s", board->name);

			engine_start(engine, &probe_work,
				     &(Attempt){.resource = resource,
						.hunt = hunt,
						.config = config,
						.request = &(Probe){board->name},
						.summary = summary});
		}
	}
}

bool boards_has_one_in_service(Store *store, const Job *job)
{
	for (size_t i = 0; i < job->board_count; i++)
		if (store_board_health(store, job->boards[i].name).state != BOARD_SET_ASIDE)
			return true;
	return false;
}

/* `hope` is until when a board may be expected back. */
static char *explain_absence(Store *store, const Hunt *hunt, double *hope)
{
	g_autoptr(GString) text = g_string_new("no board to run on");

	for (size_t i = 0; i < hunt->job->board_count; i++) {
		const char *name = hunt->job->boards[i].name;
		BoardHealth health = store_board_health(store, name);
		g_autofree char *problem = store_board_problem(store, name);

		g_string_append_printf(text, "%s %s", i ? ";" : ":", problem);
		if (health.has_worked && !health.needs_repair)
			*hope = MAX(*hope, health.failing_since + hunt->row.patience);
	}
	return g_string_free(g_steal_pointer(&text), FALSE);
}

static bool has_steps_in_flight(const Engine *engine, const Hunt *hunt)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (attempt->hunt == hunt->row.id && attempt->kind != &probe_work)
			return true;
	return false;
}

static bool wants_a_board(const Hunt *hunt)
{
	SearchStep step;

	return search_plan(hunt->search, &(SearchCapacity){.free_boards = 1}, &step, 1) > 0 &&
	       step.action == SEARCH_MEASURE;
}

bool boards_attend(Engine *engine, const Hunt *hunt)
{
	Store *store = engine_store(engine);
	double hope = 0;

	if (!hunt->search || !metric_needs_runs(hunt->job->metric))
		return true;
	boards_probe(engine, hunt->job, hunt->row.config, hunt->row.id);

	if (boards_has_one_in_service(store, hunt->job) || has_steps_in_flight(engine, hunt) ||
	    !wants_a_board(hunt))
		return true;

	g_autofree char *problem = explain_absence(store, hunt, &hope);
	store_hunt_set_problem(store, hunt->row.id, problem);
	if (!state_has_waiter(engine_state(engine), hunt->row.id))
		return true;
	if (engine_now(engine) < hope) {
		engine_wait_until(engine, hope);
		return true;
	}
	conclude_in_trouble(engine, hunt->row.id, HUNT_BLOCKED, problem);
	return false;
}

void boards_revive(Store *store, const Job *job, bool anew)
{
	for (size_t i = 0; i < job->board_count; i++) {
		BoardHealth health = store_board_health(store, job->boards[i].name);

		if (health.state == BOARD_UP)
			continue;
		health.retry_at = 0;
		if (anew)
			health = (BoardHealth){BOARD_RETRYING};
		store_board_set_health(store, job->boards[i].name, &health, NULL);
	}
}

static void *probe(const Work *work, GError **error)
{
	const Probe *request = work->request;

	return board_probe(boards_find(work->job, request->board), error) ? (void *)request : NULL;
}

/* It keeps its faults until it has finished a pair, so one more sets it aside again. */
static bool take_back(Engine *engine, const Attempt *attempt, G_GNUC_UNUSED const void *result,
		      GError **error)
{
	const char *name = ((const Probe *)attempt->request)->board;
	BoardHealth health = store_board_health(engine_store(engine), name);

	health.state = BOARD_RETRYING;
	health.retry_at = 0;
	log_info("board %s answers again", name);
	store_board_set_health(engine_store(engine), name, &health, NULL);
	return store_check(engine_store(engine), error);
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	board_fail(engine, ((const Probe *)attempt->request)->board, why);
}

const WorkKind probe_work = {"probe", RECORD(Probe), RECORD(Probe), NULL, probe, take_back, fail};
