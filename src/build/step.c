#include "build/step.h"

#include "build/confine.h"
#include "job/recipe.h"
#include "job/sources.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_FREE_BYTES = 1 << 20 };

typedef struct {
	const BuildSlot *slot;
	const char *folder;
} Entry;

static bool enter(void *data)
{
	const Entry *entry = data;

	return (!build_slot_needs_mount(entry->slot) || build_slot_enter(entry->slot)) &&
	       chdir(entry->folder) == 0;
}

static bool run_command(const BuildStep *step, CommandResult *result, GError **error)
{
	g_autofree char *folder = g_build_filename(step->slot->visible, step->folder, NULL);
	g_auto(GStrv) environment = build_step_environment(step, folder);
	Command command = {.argv = (const char *const[]){"sh", "-c", step->build->command, NULL},
			   .env = (const char *const *)environment,
			   .log_path = step->log->path,
			   .time_limit = step->job->time_limits.build};

	if (step->job->confinement.enabled) {
		g_auto(GStrv) argv = build_confined_command(step, command.argv, error);

		command.argv = (const char *const *)argv;
		return argv && command_run(&command, result, error);
	}
	if (step->job->builders.use_slurm) {
		command.folder = folder;
		return build_step_run_on_slurm(step, &command, result, error);
	}
	command.prepare = enter;
	command.prepare_data = &(Entry){step->slot, folder};
	return command_run(&command, result, error);
}

static bool disk_is_full(const BuildStep *step)
{
	struct statvfs disk;

	if (build_log_tells_of_full_disk(step->log))
		return true;
	return statvfs(step->slot->folder, &disk) == 0 &&
	       ((disk.f_blocks > 0 && (uint64_t)disk.f_bfree * disk.f_frsize < LEAST_FREE_BYTES) ||
		(disk.f_files > 0 && disk.f_ffree == 0));
}

/* Short of memory, the kernel kills a compiler and not the shell above it. */
static bool was_killed(const BuildStep *step, const CommandResult *result)
{
	int signal = result->signal ? result->signal : result->exit_status - SIGNAL_STATUS_BASE;

	return !result->timed_out && (signal == SIGKILL || signal == SIGTERM || signal == SIGINT ||
				      signal == SIGHUP || build_log_tells_of_kill(step->log));
}

static bool judge_failure(const BuildStep *step, const CommandResult *result, BuildEnd *end,
			  GError **error)
{
	const char *name = step->component ? step->component : step->benchmark;
	g_autofree char *how = command_describe_end(result);
	g_autofree char *cause = result->timed_out ? NULL : build_log_find_cause(step->log);
	g_autofree char *reason = g_strdup_printf("the build of %s %s%s%s", name, how,
						  cause ? ": " : "", cause ? cause : "");

	if (disk_is_full(step))
		return error_set_code(error, ERROR_TRANSIENT,
				      "a disk filled up during the build of %s; see %s", name,
				      step->log->path);
	if (!step->kills_count && was_killed(step, result))
		return error_set_code(error, ERROR_TRANSIENT, "%s", reason);
	end->outcome = result->timed_out ? BUILD_TIMED_OUT : BUILD_FAILED;
	end->reason = g_steal_pointer(&reason);
	return build_log_note(step->log, error, "the command %s", how);
}

static double cpu_seconds_of_children(void)
{
	struct rusage usage = {0};

	getrusage(RUSAGE_CHILDREN, &usage);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

static bool note_flags(const BuildStep *step, GError **error)
{
	g_autofree char *ldflags = build_flags_for_linker(&step->flags, step->slot);

	return build_flags_are_plain(&step->flags) ||
	       build_log_note(step->log, error,
			      "an experiment: BISECT_CFLAGS='%s' BISECT_LDFLAGS='%s'",
			      step->flags.cflags ? step->flags.cflags : "", ldflags);
}

bool build_step_run(const BuildStep *step, BuildEnd *end, GError **error)
{
	g_autoptr(GHashTable) sources =
		sources_find(step->job, step->build, step->benchmark, error);
	g_auto(CommandResult) result = {0};
	double cpu_before = cpu_seconds_of_children();

	end->outcome = BUILD_OK;
	g_clear_pointer(&end->reason, g_free);
	if (!sources || !note_flags(step, error) ||
	    !build_log_note(step->log, error, "%s at %s\n$ %s",
			    step->component ? step->component : step->benchmark, step->commit,
			    step->build->command) ||
	    !run_command(step, &result, error) ||
	    !recipe_check_sources(step->job, step->build, step->benchmark, sources,
				  step->slot->state, error))
		return false;
	end->seconds = result.seconds;
	end->cpu_seconds = cpu_seconds_of_children() - cpu_before;
	if (!command_succeeded(&result))
		return judge_failure(step, &result, end, error);
	return build_log_note(step->log, error, "done in %.1f s", result.seconds);
}
