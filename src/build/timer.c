#include "build/timer.h"

#include "build/confine.h"
#include "state/locks.h"
#include "state/paths.h"
#include "sys/text.h"

#include <sys/stat.h>

/*
 * Chosen. A machine under load or with cold caches may double a build's processor time, and below
 * a tenth of a second most of that is the cost of starting programs.
 */
static const double LEAST_PART_OF_FIRST = 0.25, LEAST_CHECKED_SECONDS = 0.1;

typedef struct {
	const TimedPair *pair;
	BuildSlot slot;
	BoardSession *session;
	bool can_sample;
} Timer;

/* Unpinned, as builds are, and under the lock of the job's local board if it has one. */
static BoardSpec this_machine(const Job *job, const SandboxPaths *confinement)
{
	BoardSpec spec = {.kind = BOARD_LOCAL, .confinement = confinement};

	for (size_t i = job->board_count; i-- > 0;)
		if (job->boards[i].kind == BOARD_LOCAL) {
			spec.work_dir = job->boards[i].work_dir;
			spec.lock = job->boards[i].lock;
			spec.cache_limit = job->boards[i].cache_limit;
		}
	return spec;
}

static char **make_environment(const Timer *timer, const TimedSide *side, const char *folder,
			       const char *cache)
{
	const TimedPair *pair = timer->pair;
	const BuildStep step = {.job = pair->job,
				.slot = &timer->slot,
				.build = &pair->benchmark->build,
				.benchmark = pair->benchmark->name,
				.commit = side->commit};
	g_auto(GStrv) usual = build_step_environment(&step, folder);
	g_autofree char *general = g_strconcat("XDG_CACHE_HOME=", cache, NULL);
	g_autofree char *go = g_strconcat("GOCACHE=", cache, "/go", NULL);
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();

	g_strv_builder_addv(all, (const char **)usual);
	g_strv_builder_add_many(all, "CCACHE_DISABLE=1", "SCCACHE_RECACHE=1",
				"RUSTC_WRAPPER=", general, go, NULL);
	return g_strv_builder_end(all);
}

/* The folder itself stays, as a confined session has it mounted. */
static bool install(const BuildSlot *slot, const char *toolchain, GError **error)
{
	g_autofree char *files = state_payload_files(slot->state, toolchain);
	g_autofree char *prefix = build_slot_path(slot, "prefix");
	g_auto(GStrv) names = file_list(prefix, NULL);

	chmod(prefix, S_IRWXU);
	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(prefix, *name, NULL);

		if (!file_remove_tree(path, error))
			return false;
	}
	return file_copy_tree(files, prefix, error);
}

/* A checkout holds whichever commit was built last. */
static bool check_objects(const Timer *timer, const Profile *profile, GError **error)
{
	g_autofree char *prefix = g_build_filename(timer->slot.visible, "prefix/", NULL);
	g_autofree char *folder = g_build_filename(timer->slot.visible, "benchmark/", NULL);
	g_autofree char *cache = g_build_filename(timer->slot.visible, "cache/", NULL);

	for (unsigned i = 0; i < profile->objects->len; i++) {
		const char *path = ((const ProfileObject *)profile->objects->pdata[i])->path;

		if (state_holds_builds_at(timer->slot.state, path) &&
		    !g_str_has_prefix(path, prefix) && !g_str_has_prefix(path, folder) &&
		    !g_str_has_prefix(path, cache))
			return error_set_code(
				error, ERROR_PAYLOAD,
				"the build used %s, which may be any commit's; install "
				"all of the toolchain in $BISECT_PREFIX",
				path);
	}
	return true;
}

/* No variable turns off every cache, and a tree outside the folder cannot be emptied. */
static bool check_effort(const TimedSide *side, GError **error)
{
	double spent = side->result->usage.user_seconds + side->result->usage.kernel_seconds;

	if (side->first_cpu_seconds > LEAST_CHECKED_SECONDS &&
	    spent < LEAST_PART_OF_FIRST * side->first_cpu_seconds)
		return error_set_code(
			error, ERROR_PAYLOAD,
			"the build took %.2f s of processor time at first and %.2f s when it was "
			"repeated, so a cache or a tree outside its folder does its work; make it "
			"build all in its own folder, or remove thresholds.build_time",
			side->first_cpu_seconds, spent);
	return true;
}

static bool time_side(const Timer *timer, const TimedSide *side, GError **error)
{
	const TimedPair *pair = timer->pair;
	g_autofree char *folder = g_build_filename(timer->slot.visible, "benchmark", NULL);
	g_autofree char *cache = g_build_filename(timer->slot.visible, "cache", NULL);
	g_autofree char *nothing = build_slot_empty_folder(&timer->slot, "payload", error);
	g_autofree char *slot = text_shell_word(timer->slot.visible);
	/* As a warm-up, since the board repeats a run that lost samples. */
	g_autofree char *empty = g_strdup_printf(
		"cd %s && mkdir -p benchmark cache && chmod -R u+rwX benchmark cache "
		"&& rm -r benchmark cache && mkdir benchmark cache",
		slot);
	g_autofree char *command = g_strdup_printf("cd %s/benchmark || exit\n%s", slot,
						   pair->benchmark->build.command);
	g_auto(GStrv) environment = make_environment(timer, side, folder, cache);
	const RunSpec spec = {.run = (char *[]){command, NULL},
			      .warmup = (char *[]){empty, NULL},
			      .env = environment,
			      .time_limit = pair->job->time_limits.build};
	const RunRequest request = {.spec = &spec,
				    .payload = nothing,
				    .payload_key = "nothing",
				    .dither = pair->dither,
				    .is_unsampled = !timer->can_sample};

	if (!nothing || !install(&timer->slot, side->toolchain, error) ||
	    !board_run(timer->session, &request, side->result, error))
		return false;
	return side->result->outcome != RUN_OK ||
	       (check_objects(timer, side->result->profile, error) && check_effort(side, error));
}

static bool time_sides(Timer *timer, GError **error)
{
	const Job *job = timer->pair->job;
	g_auto(GStrv) readable = timer->slot.review
					 ? build_readable_paths(job, &timer->pair->benchmark->build)
					 : NULL;
	g_autofree char *prefix = build_slot_empty_folder(&timer->slot, "prefix", error);
	g_autofree char *visible = g_build_filename(timer->slot.visible, "prefix", NULL);
	const SandboxPaths paths = {readable, job->confinement.paths.hidden, prefix, visible};
	const BoardSpec spec = this_machine(job, readable ? &paths : NULL);
	g_auto(Fd) machine = prefix ? state_take_machine(timer->slot.state, error) : -1;
	g_autofree char *event = NULL, *why_not = NULL;
	g_autoptr(BoardSession) session =
		machine < 0 ? NULL : board_open_and_probe(&spec, &event, &why_not, error);

	timer->session = session;
	timer->can_sample = event != NULL;
	return session && time_side(timer, &timer->pair->sides[0], error) &&
	       time_side(timer, &timer->pair->sides[1], error);
}

bool build_time_pair(const TimedPair *pair, GError **error)
{
	Timer timer = {pair, {.lock = -1}};
	/* The slot before the machine, as builds take them. */
	bool timed = build_slot_take(&timer.slot, pair->job, pair->state, TIMER_SLOT, error) &&
		     time_sides(&timer, error);

	build_slot_release(&timer.slot);
	return timed;
}
