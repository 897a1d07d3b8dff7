/* Running a pair for a hunt. */
#include "board/board.h"
#include "hunt/boards.h"
#include "hunt/conclude.h"
#include "hunt/run_summary.h"
#include "hunt/steps.h"
#include "state/paths.h"
#include "store/board.h"
#include "store/catalog.h"
#include "store/line.h"
#include "store/names.h"
#include "store/observation.h"
#include "store/pair.h"
#include "store/run.h"

static const char *const sides[] = {"a", "b"};

/* Covers how a benchmark is run, by way of all that the job says about it. */
static char *run_recipe(const Job *job, const JobBenchmark *benchmark)
{
	g_autoptr(json_t) snapshot = job_to_json(job);
	g_autofree char *text = json_to_text(json_array_get(json_object_get(snapshot, "benchmarks"),
							    benchmark - job->benchmarks));

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

void measure_share_pairs(Store *store, const HuntRow *hunt, const Job *job,
			 const JobBenchmark *benchmark, int64_t benchmark_id)
{
	if (hunt->fresh || !metric_needs_runs(job->metric))
		return;

	g_autofree char *recipe = run_recipe(job, benchmark);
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

/* NULL, and the hunt has failed, if the payload is gone. */
static json_t *describe_side(Engine *engine, const Hunt *hunt, int64_t point, int64_t payload)
{
	g_autofree char *identity = store_payload_identity(engine_store(engine), payload);
	g_autofree char *folder = state_payload_files(engine_state(engine), identity);

	if (identity && g_file_test(folder, G_FILE_TEST_IS_DIR))
		return json_pack("{s:I, s:I, s:s}", "point", (json_int_t)point, "payload",
				 (json_int_t)payload, "identity", identity);

	g_autofree char *problem = g_strdup_printf(
		"%s was removed during the hunt; ask for it again to build that anew", folder);
	conclude_in_trouble(engine, hunt->row.id, HUNT_FAILED, problem);
	return NULL;
}

StepResult step_take_measure(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	const BoardSpec *board = boards_choose(engine, hunt->job);
	const char *benchmark = hunt_benchmark(hunt, step->benchmark)->name;

	if (!board)
		return STEP_REFUSED;
	g_autoptr(json_t) a = describe_side(engine, hunt, step->a, step->payload_a);
	g_autoptr(json_t) b = describe_side(engine, hunt, step->b, step->payload_b);
	if (!a || !b)
		return STEP_ANSWERED;

	g_autofree char *resource = board_resource(board->name);
	g_autofree char *label_a = store_line_label(store, hunt->row.id, step->a);
	g_autofree char *label_b = store_line_label(store, hunt->row.id, step->b);
	g_autofree char *summary =
		g_strdup_printf("run %s at %s and %s", benchmark, label_a, label_b);
	g_autoptr(json_t) request = json_pack(
		"{s:s, s:s, s:O, s:O, s:s, s:b, s:i, s:s}", "board", board->name, "benchmark",
		benchmark, "a", a, "b", b, "purpose", purpose_names[step->purpose], "b_first",
		step->b_first, "repeat", (int)step->repeat, "reason", step->reason);
	step_start(engine, hunt, &measure_work, resource, request, summary);
	return STEP_STARTED;
}

bool step_read_measure(const Hunt *hunt, const json_t *request, SearchStep *step)
{
	const json_t *a = json_object_get(request, "a"), *b = json_object_get(request, "b");

	step->a = json_get_integer(a, "point");
	step->b = json_get_integer(b, "point");
	step->payload_a = json_get_integer(a, "payload");
	step->payload_b = json_get_integer(b, "payload");
	step->purpose = spelling_index(purpose_names, json_get_text(request, "purpose"));
	step->b_first = json_get_flag(request, "b_first");
	step->repeat = json_get_integer(request, "repeat");
	return hunt_find_benchmark(hunt, json_get_text(request, "benchmark"), &step->benchmark);
}

static bool run_side(const Work *work, BoardSession *session, const char *side, RunResult *result,
		     GError **error)
{
	const char *identity = json_get_text(json_object_get(work->request, side), "identity");
	const char *benchmark = json_get_text(work->request, "benchmark");
	g_autofree char *payload = state_payload_files(work->state, identity);
	g_autofree char *checksums = state_folder(work->state, STATE_CHECKSUMS);
	const RunRequest request = {.spec = &job_find_benchmark(work->job, benchmark)->spec,
				    .payload = payload,
				    .payload_key = identity,
				    .repeat = json_get_integer(work->request, "repeat"),
				    .checksum_folder = checksums};

	return board_run(session, &request, result, error);
}

static json_t *describe_run(const char *state, const RunResult *result, GError **error)
{
	json_t *run = result->outcome == RUN_OK ? run_digest(result->profile, state, error)
						: json_pack("{s:s, s:o}", "outcome",
							    run_outcome_name(result->outcome),
							    "detail", json_text(result->detail));

	if (!run)
		return NULL;
	json_object_set_new(run, "seconds", json_finite(result->seconds));
	json_object_set_new(run, "environment", board_environment_to_json(&result->environment));
	if (result->instructions) {
		json_object_set_new(run, "instructions",
				    json_integer((json_int_t)result->instructions));
		json_object_set_new(run, "cycles", json_integer((json_int_t)result->cycles));
	}
	return run;
}

/* One session for both, so that they are on one node and nothing comes between them. */
static bool run_pair(const Work *work, RunResult *a, RunResult *b, GError **error)
{
	RunResult *results[] = {a, b};
	int first = json_get_flag(work->request, "b_first");
	g_autoptr(BoardSession) session =
		board_open(boards_find(work->job, json_get_text(work->request, "board")), error);

	return session && run_side(work, session, sides[first], results[first], error) &&
	       run_side(work, session, sides[!first], results[!first], error);
}

static void *work(const Work *work, GError **error)
{
	g_auto(RunResult) a = {0};
	g_auto(RunResult) b = {0};
	g_autoptr(GTimer) timer = g_timer_new();

	if (!run_pair(work, &a, &b, error))
		return NULL;
	g_autoptr(json_t) run_a = describe_run(work->state, &a, error);
	g_autoptr(json_t) run_b = run_a ? describe_run(work->state, &b, error) : NULL;
	return run_b ? json_pack("{s:O, s:O, s:f}", "a", run_a, "b", run_b, "seconds",
				 g_timer_elapsed(timer, NULL))
		     : NULL;
}

static bool lacks_samples(const json_t *run)
{
	return g_strcmp0(json_get_text(run, "outcome"), "ok") == 0 && !json_get_text(run, "event");
}

/* Or a mistake in "objects" would pass for a benchmark that never regresses. */
static void warn_if_unsampled(Store *store, int64_t hunt, const char *benchmark, const json_t *pair)
{
	g_autofree char *warning = g_strdup_printf(
		"runs of %s gave no samples; give it more work, or check its \"objects\"",
		benchmark);

	if (lacks_samples(json_object_get(pair, "a")) && lacks_samples(json_object_get(pair, "b")))
		store_hunt_warn(store, hunt, warning);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	Store *store = engine_store(engine);
	const json_t *request = attempt->request;
	const Job *job = engine_job(engine, attempt->config, error);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	const char *benchmark = json_get_text(request, "benchmark");
	RunOrigin origin = {.benchmark = store_benchmark(store, hunt.job, benchmark),
			    .board = store_board(store, json_get_text(request, "board")),
			    .repeat = json_get_integer(request, "repeat")};
	int64_t runs[2];

	if (!job)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		origin.point = json_get_integer(json_object_get(request, sides[i]), "point");
		origin.payload = json_get_integer(json_object_get(request, sides[i]), "payload");
		runs[i] = store_run_add(store, &origin, json_object_get(result, sides[i]));
	}
	g_autofree char *recipe = run_recipe(job, job_find_benchmark(job, benchmark));
	const NewPair pair = {hunt.id,
			      runs[0],
			      runs[1],
			      json_get_flag(request, "b_first"),
			      spelling_index(purpose_names, json_get_text(request, "purpose")),
			      recipe,
			      json_get_number(result, "seconds")};
	Observation observation = {.pair = store_pair_add(store, &pair)};
	if (hunt_is_open(store, hunt.id))
		store_observe(store, hunt.id, observation, json_get_text(request, "reason"));
	warn_if_unsampled(store, hunt.id, benchmark, result);
	store_board_worked(store, origin.board);
	step_succeed(engine, &hunt, true);
	return true;
}

const WorkKind measure_work = {"measure", NULL,   NULL,       NULL,
			       work,      ingest, board_fail, .runs_commits = true};
