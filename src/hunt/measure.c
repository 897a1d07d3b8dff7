/* Running a pair for a hunt. */
#include "board/board.h"
#include "board/numbers.h"
#include "hunt/boards.h"
#include "hunt/guard.h"
#include "hunt/run_summary.h"
#include "hunt/steps.h"
#include "hunt/timed_build.h"
#include "hunt/values.h"
#include "job/timed.h"
#include "state/locks.h"
#include "state/paths.h"
#include "store/board.h"
#include "store/names.h"
#include "store/observation.h"
#include "store/pair.h"
#include "store/run.h"
#include "sys/text.h"

static RECORD_DEFINE(PairSide,
		     FIELDS(PairSide, point, payload, identity, commit, first_cpu_seconds));
static RECORD_DEFINE(PairRequest,
		     FIELDS(PairRequest, board, benchmark, reason, b_first, repeat, dither),
		     FIELD_RECORD(PairRequest, a, PairSide), FIELD_RECORD(PairRequest, b, PairSide),
		     FIELD_WORD(PairRequest, purpose, purpose_names));

typedef struct {
	RunSummary a, b;
	double seconds;
} PairResult;
static RECORD_DEFINE(PairResult, FIELD_RECORD(PairResult, a, RunSummary),
		     FIELD_RECORD(PairResult, b, RunSummary), FIELDS(PairResult, seconds));

static char **make_run_recipes(const Job *job)
{
	g_autoptr(json_t) snapshot = job_to_json(job);
	const json_t *benchmarks = json_object_get(snapshot, "benchmarks");
	char **recipes = g_new0(char *, job->benchmark_count + 1);

	for (size_t i = 0; i < job->benchmark_count; i++) {
		g_autofree char *text = json_to_text(json_array_get(benchmarks, i));

		recipes[i] = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	}
	return recipes;
}

/* Covers how a benchmark is run, by way of all that the job says about it. */
static const char *run_recipe(Engine *engine, int64_t config, const Job *job,
			      const JobBenchmark *benchmark)
{
	GHashTable *known = service_of(engine)->run_recipes;
	char **recipes = g_hash_table_lookup(known, ID_TO_KEY(config));

	if (!recipes) {
		recipes = make_run_recipes(job);
		g_hash_table_insert(known, ID_TO_KEY(config), recipes);
	}
	return recipes[benchmark - job->benchmarks];
}

void measure_share_pairs(Engine *engine, const HuntRow *hunt, const Job *job,
			 const JobBenchmark *benchmark, int64_t benchmark_id)
{
	Store *store = engine_store(engine);

	if (hunt->fresh || !metric_needs_runs(job->metric))
		return;

	const char *recipe = run_recipe(engine, hunt->config, job, benchmark);
	g_autoptr(json_t) boards = json_array();
	for (size_t i = 0; i < job->board_count; i++)
		json_array_append_new(boards, json_text(job->boards[i].name));
	g_autoptr(GArray) pairs =
		store_pairs_to_share(store, hunt->id, benchmark_id, recipe, boards);
	for (unsigned i = 0; i < pairs->len; i++)
		store_observe(
			store, hunt->id,
			(Observation){.pair = g_array_index(pairs, int64_t, i), .earlier = true},
			"measured for an earlier hunt");
}

/* False, and the hunt has failed, if the payload is gone. */
static bool find_payload(Engine *engine, const Hunt *hunt, PairSide *side)
{
	side->identity = arena_keep(engine_arena(engine),
				    store_payload_identity(engine_store(engine), side->payload));
	g_autofree char *folder =
		state_payload_files(engine_state(engine), side->identity ? side->identity : "");

	if (side->identity && g_file_test(folder, G_FILE_TEST_IS_DIR))
		return true;

	g_autofree char *problem = g_strdup_printf(
		"%s was removed during the hunt; ask for it again to build that anew", folder);
	hunt_set_aside(engine, hunt->row.id, problem);
	return false;
}

StepResult step_take_measure(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	const char *benchmark = hunt->benchmarks[step->benchmark].name;
	bool is_build = is_timed_build(benchmark);
	const BoardSpec *board = is_build ? NULL : boards_choose(engine, hunt->job);
	g_autofree char *resource = is_build ? timed_build_resource(engine, hunt)
				    : board  ? board_resource(board->name)
					     : NULL;

	if (!resource)
		return STEP_REFUSED;
	PairRequest request = {.board = board ? board->name : NULL,
			       .benchmark = benchmark,
			       .reason = step->reason,
			       .a = {step->a, step->payload_a},
			       .b = {step->b, step->payload_b},
			       .purpose = step->purpose,
			       .b_first = step->b_first,
			       .repeat = step->repeat,
			       .dither = step->dither};
	if (!find_payload(engine, hunt, &request.a) || !find_payload(engine, hunt, &request.b))
		return STEP_ANSWERED;
	if (is_build)
		timed_build_complete(engine, hunt, &request);

	g_autofree char *label_a = store_line_label(store, hunt->row.id, step->a);
	g_autofree char *label_b = store_line_label(store, hunt->row.id, step->b);
	return step_start(engine, hunt, &measure_work, resource, &request, "%s %s at %s and %s",
			  is_build ? "time the build of" : "run", timed_build_benchmark(benchmark),
			  label_a, label_b);
}

bool step_read_measure(const Hunt *hunt, const void *message, SearchStep *step)
{
	const PairRequest *request = message;

	step->a = request->a.point;
	step->b = request->b.point;
	step->payload_a = request->a.payload;
	step->payload_b = request->b.payload;
	step->purpose = request->purpose;
	step->b_first = request->b_first;
	step->repeat = request->repeat;
	step->dither = request->dither;
	return hunt_find_benchmark(hunt, request->benchmark, &step->benchmark);
}

static bool run_side(const Work *work, BoardSession *session, const PairSide *side,
		     GHashTable *first_printed, RunResult *result, GError **error)
{
	const PairRequest *pair = work->request;
	g_autofree char *payload = state_payload_files(work->state, side->identity);
	g_autofree char *checksums = state_folder(work->state, STATE_CHECKSUMS);
	const RunRequest request = {.spec = &job_find_benchmark(work->job, pair->benchmark)->spec,
				    .payload = payload,
				    .payload_key = side->identity,
				    .repeat = pair->repeat,
				    .dither = pair->dither,
				    .checksum_folder = checksums,
				    .state = work->state,
				    .first_printed = first_printed};

	return board_run(session, &request, result, error);
}

static bool summarize(const Work *work, const RunResult *result, RunSummary *run, GError **error)
{
	const PairRequest *request = work->request;

	if (result->outcome == RUN_OK) {
		if (!run_summarize(result->profile, work->state, work->arena, run, error))
			return false;
		values_summarize(result, request->repeat, work->arena, run);
	} else {
		run->outcome = word_index(outcome_names, run_outcome_name(result->outcome));
		run->detail = arena_text(work->arena, result->detail);
	}
	if (is_timed_build(request->benchmark))
		timed_build_summarize(work->arena, run);
	run->seconds = result->seconds;
	run->environment =
		arena_keep_json(work->arena, board_environment_to_json(&result->environment));
	if (result->instructions) {
		run->instructions = (int64_t)result->instructions;
		run->cycles = (int64_t)result->cycles;
	}
	return true;
}

static bool must_run_alone(const Work *work)
{
	const PairRequest *request = work->request;

	/* The timer of builds takes the machine itself. */
	return !is_timed_build(request->benchmark) &&
	       boards_find(work->job, request->board)->kind == BOARD_LOCAL &&
	       values_need_quiet(work->job, job_find_benchmark(work->job, request->benchmark));
}

/* One session for both, so that they are on one node and nothing comes between them. */
static bool run_pair(const Work *work, RunResult *a, RunResult *b, GError **error)
{
	const PairRequest *request = work->request;
	const PairSide *sides[] = {&request->a, &request->b};
	RunResult *results[] = {a, b};
	int first = request->b_first;

	if (is_timed_build(request->benchmark))
		return timed_build_run(work, a, b, error);

	g_autoptr(GHashTable) printed = first_printed_new();
	g_autoptr(BoardSession) session = board_open(boards_find(work->job, request->board), error);
	return session && run_side(work, session, sides[first], printed, results[first], error) &&
	       run_side(work, session, sides[!first], printed, results[!first], error);
}

/* A benchmark that makes its own profile may record another event at another commit. */
static bool check_events(const PairRequest *request, const PairResult *pair, GError **error)
{
	if (!pair->a.event || !pair->b.event ||
	    profile_events_are_alike(pair->a.event, pair->b.event))
		return true;

	g_autofree char *older = text_clean_line(pair->a.event, 60);
	g_autofree char *newer = text_clean_line(pair->b.event, 60);
	g_set_error(error, BISECT_ERROR, ERROR_PAYLOAD,
		    "%s counts %s at one commit and %s at another, which cannot be compared; "
		    "have it record one event",
		    request->benchmark, older, newer);
	return false;
}

static void *work(const Work *work, GError **error)
{
	PairResult *result = arena_array(work->arena, PairResult, 1);
	g_auto(RunResult) a = {0};
	g_auto(RunResult) b = {0};
	g_auto(Fd) machine = -1;

	if (must_run_alone(work) && (machine = state_take_machine(work->state, error)) < 0)
		return NULL;

	g_autoptr(GTimer) timer = g_timer_new();
	if (!run_pair(work, &a, &b, error) || !summarize(work, &a, &result->a, error) ||
	    !summarize(work, &b, &result->b, error) || !check_events(work->request, result, error))
		return NULL;
	result->seconds = g_timer_elapsed(timer, NULL);
	return result;
}

static bool lacks_samples(const RunSummary *run)
{
	return run->outcome == SEARCH_RAN && !run->event;
}

static void warn_of_runs(Store *store, int64_t hunt, const Job *job, const char *benchmark,
			 const PairResult *pair)
{
	/* Or a mistake in "objects" would pass for a benchmark that never regresses. */
	if (!is_timed_build(benchmark) && lacks_samples(&pair->a) && lacks_samples(&pair->b))
		hunt_warn(store, hunt,
			  "runs of %s gave no samples; give it more work, or check its \"objects\"",
			  benchmark);
	if (values_need_quiet(job, job_find_benchmark(job, benchmark)) &&
	    values_are_crowded(&pair->a) && values_are_crowded(&pair->b))
		hunt_warn(store, hunt,
			  "the board was busy for most of some runs of %s, so the time that "
			  "its threads wait is uncertain; use a quieter one",
			  benchmark);
}

static int64_t add_run(Store *store, RunOrigin origin, const PairSide *side, const RunSummary *run)
{
	origin.point = side->point;
	origin.payload = side->payload;
	return store_run_add(store, &origin, run);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const PairRequest *request = attempt->request;
	const PairResult *result = message;
	const Job *job = engine_job(engine, attempt->config, error);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	const RunOrigin origin = {.benchmark = store_benchmark(store, hunt.job, request->benchmark),
				  .board = store_board(store, request->board),
				  .repeat = request->repeat};

	if (!job)
		return false;
	NewPair pair = {.hunt = hunt.id,
			.b_first = request->b_first,
			.purpose = request->purpose,
			.recipe = run_recipe(engine, hunt.config, job,
					     job_find_benchmark(job, request->benchmark)),
			.seconds = result->seconds};
	pair.run_a = add_run(store, origin, &request->a, &result->a);
	pair.run_b = add_run(store, origin, &request->b, &result->b);
	Observation observation = {.pair = store_pair_add(store, &pair)};
	/* An audit may have voided a side meanwhile. */
	if (hunt_is_open(store, hunt.id) &&
	    store_build_is_known(store, hunt.id, request->a.payload) &&
	    store_build_is_known(store, hunt.id, request->b.payload))
		store_observe(store, hunt.id, observation, request->reason);
	warn_of_runs(store, hunt.id, job, request->benchmark, result);
	store_board_worked(store, origin.board);
	step_succeed(engine, &hunt, true);
	return true;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	const PairRequest *request = attempt->request;
	const Job *job = engine_job(engine, attempt->config, NULL);
	const BoardSpec *board = job && request->board ? boards_find(job, request->board) : NULL;

	/* A stranger's code can end its own agent, which must not cost others the board. */
	if (error_is(why, ERROR_PAYLOAD) || is_timed_build(request->benchmark) ||
	    (board && board->confinement))
		step_fail(engine, attempt, why);
	else
		board_fail(engine, request->board, why);
}

const WorkKind measure_work = {
	"measure", RECORD(PairRequest), RECORD(PairResult), NULL, work, ingest,
	fail,      .runs_commits = true};
