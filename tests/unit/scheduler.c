/* The engine with a made-up kind of work and a clock that tests set. Workers are real. */
#include "support/unit.h"

#include "scheduler/engine.h"
#include "state/locks.h"
#include "store/attempt.h"
#include "sys/interrupt.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

typedef struct {
	int64_t number;
	const char *how; /* to end: "fail", "die", "hang" or "resist"; NULL: with a result */
} Sum;
static RECORD_DEFINE(Sum, FIELDS(Sum, number, how));

static struct {
	const char *folder;
	Store *store;
	Engine *engine;
	double now, due_at;
	Sum order;
	unsigned to_start, forgotten, failures;
	bool plan_fails, is_unwanted, refuses_result;
	int64_t total;
	ErrorCode last_code;
} world;

static const WorkKind doubling;

static bool plan(Engine *engine, GError **error)
{
	if (engine_now(engine) < world.due_at) {
		engine_wake_at(engine, world.due_at);
		return true;
	}
	for (; world.to_start > 0; world.to_start--) {
		g_autofree char *resource = g_strdup_printf("slot/%u", world.to_start);

		assert_false(engine_is_busy(engine, resource));
		engine_start(engine, &doubling,
			     &(Attempt){.resource = resource,
					.request = &world.order,
					.summary = "double"});
		assert_true(engine_is_busy(engine, resource));
	}
	return !world.plan_fails || error_set(error, "cannot plan");
}

static void *work(const Work *work, GError **error)
{
	const Sum *request = work->request;
	Sum *result = arena_array(work->arena, Sum, 1);

	if (g_strcmp0(request->how, "die") == 0)
		raise(SIGKILL);
	while (g_strcmp0(request->how, "resist") == 0 ||
	       (g_strcmp0(request->how, "hang") == 0 && !interrupt_signal()))
		g_usleep(1000);
	if (request->how) {
		error_set_code(error, ERROR_TRANSIENT, "no luck");
		return NULL;
	}
	result->number = 2 * request->number;
	return result;
}

static bool ingest(Engine *engine, G_GNUC_UNUSED const Attempt *attempt, const void *result,
		   GError **error)
{
	store_exec(engine_store(engine), "INSERT INTO job (name) VALUES (hex(randomblob(8)))");
	if (world.refuses_result)
		return error_set(error, "cannot be stored");
	world.total += ((const Sum *)result)->number;
	return true;
}

static void note_failure(G_GNUC_UNUSED Engine *engine, G_GNUC_UNUSED const Attempt *attempt,
			 const GError *why)
{
	world.failures++;
	world.last_code = why->code;
}

static const WorkKind doubling = {"double", RECORD(Sum), RECORD(Sum), plan,
				  work,     ingest,      note_failure};

static double fake_clock(void)
{
	return world.now;
}

static void forget(G_GNUC_UNUSED void *context)
{
	world.forgotten++;
}

static bool wants(G_GNUC_UNUSED Engine *engine, G_GNUC_UNUSED const Attempt *attempt)
{
	return !world.is_unwanted;
}

static const EngineSetup setup = {.kinds = (const WorkKind *const[]){&doubling, NULL},
				  .clock = fake_clock,
				  .forget = forget,
				  .wants = wants};

static int begin(G_GNUC_UNUSED void **state)
{
	static unsigned count;
	g_autofree char *name = g_strdup_printf("state%u", count++);

	memset(&world, 0, sizeof world);
	world.now = 1000;
	world.order.number = 21;
	world.to_start = 1;
	world.folder = scratch_path(name);
	world.store = store_open(world.folder, STORE_WRITE, NULL);
	world.engine = engine_new(world.store, world.folder, &setup);
	return !world.store || !state_prepare_locks(world.folder, NULL);
}

static int end(G_GNUC_UNUSED void **state)
{
	engine_free(world.engine);
	store_close(world.store);
	return 0;
}

static void tick(void)
{
	g_autoptr(GError) error = NULL;

	engine_tick(world.engine, true, &error);
	assert_no_error(error);
}

static int64_t rows(const char *table)
{
	g_autofree char *sql = g_strconcat("SELECT count(*) FROM ", table, NULL);

	return store_int(world.store, sql);
}

static void tick_until_idle(void)
{
	for (tick(); rows("attempt") > 0; tick())
		g_usleep(1000);
}

static void wait_for_workers(void)
{
	while (state_has_worker(world.folder))
		g_usleep(1000);
}

TEST(a_result_is_ingested_once)
{
	tick_until_idle();
	tick();
	assert_int_equal(world.total, 42);
	assert_int_equal(rows("job"), 1);
	assert_int_equal(world.failures, 0);
}

TEST(work_starts_when_the_clock_says)
{
	world.due_at = 5000;
	tick();
	assert_int_equal(rows("attempt"), 0);
	assert_true(engine_next_tick(world.engine) == 5000);
	world.now = 5000;
	tick_until_idle();
	assert_int_equal(world.total, 42);
	assert_true(isinf(engine_next_tick(world.engine)));
}

TEST(a_tick_that_fails_starts_nothing)
{
	world.plan_fails = true;
	assert_false(engine_tick(world.engine, true, NULL));
	assert_int_equal(rows("attempt"), 0);
	assert_null(*engine_attempts(world.engine));
	assert_false(state_has_worker(world.folder));
	assert_int_equal(world.forgotten, 1);
}

TEST(a_result_outlasts_a_tick_that_fails)
{
	tick();
	waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT);
	world.plan_fails = true;
	assert_false(engine_tick(world.engine, true, NULL));
	assert_int_equal(world.total, 42);
	assert_int_equal(rows("job"), 0);
	world.plan_fails = false;
	tick();
	assert_int_equal(rows("job"), 1);
}

TEST(a_result_that_cannot_be_stored_is_undone_and_fails)
{
	world.refuses_result = true;
	tick_until_idle();
	assert_int_equal(rows("job"), 0);
	assert_int_equal(world.failures, 1);
}

TEST(an_error_keeps_its_code)
{
	world.order.how = "fail";
	tick_until_idle();
	assert_int_equal(world.last_code, ERROR_TRANSIENT);
}

TEST(a_killed_worker_counts_as_interrupted)
{
	world.order.how = "die";
	tick_until_idle();
	assert_int_equal(world.last_code, ERROR_INTERRUPTED);
}

TEST(unwanted_work_is_stopped)
{
	world.order.how = "hang";
	world.is_unwanted = true;
	tick_until_idle();
	assert_int_equal(world.last_code, ERROR_INTERRUPTED);
}

TEST(a_worker_that_does_not_stop_is_killed_later)
{
	world.order.how = "resist";
	world.is_unwanted = true;
	tick();
	tick();
	world.now += 29;
	tick();
	assert_true(state_has_worker(world.folder));
	world.now += 1;
	tick_until_idle();
	assert_int_equal(world.last_code, ERROR_INTERRUPTED);
}

TEST(another_engine_takes_the_results_a_few_at_a_time)
{
	world.to_start = 10;
	tick();
	wait_for_workers();
	while (wait(NULL) > 0)
		continue;
	engine_free(world.engine);
	world.engine = engine_new(world.store, world.folder, &setup);
	tick();
	assert_int_equal(world.total, 8 * 42);
	assert_true(engine_next_tick(world.engine) == world.now);
	tick();
	assert_int_equal(world.total, 10 * 42);
}

TEST(an_attempt_that_cannot_be_read_is_dropped)
{
	g_autoptr(json_t) request = json_pack("{s:s}", "number", "many");

	world.to_start = 0;
	store_attempt_add(world.store, &(AttemptRow){.kind = "double",
						     .resource = "a",
						     .summary = "",
						     .request = request});
	store_attempt_add(world.store, &(AttemptRow){.kind = "triple",
						     .resource = "b",
						     .summary = "",
						     .request = request});
	assert_int_equal(rows("attempt"), 2);
	tick();
	assert_int_equal(rows("attempt"), 0);
	assert_int_equal(world.total + world.failures, 0);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_result_is_ingested_once),
		CASE(work_starts_when_the_clock_says),
		CASE(a_tick_that_fails_starts_nothing),
		CASE(a_result_outlasts_a_tick_that_fails),
		CASE(a_result_that_cannot_be_stored_is_undone_and_fails),
		CASE(an_error_keeps_its_code),
		CASE(a_killed_worker_counts_as_interrupted),
		CASE(unwanted_work_is_stopped),
		CASE(a_worker_that_does_not_stop_is_killed_later),
		CASE(another_engine_takes_the_results_a_few_at_a_time),
		CASE(an_attempt_that_cannot_be_read_is_dropped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
