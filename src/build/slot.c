#include "build/slot.h"

#include "state/paths.h"
#include "sys/lock.h"
#include "sys/log.h"
#include "sys/process.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool empty(const BuildSlot *slot, GError **error)
{
	return file_remove_tree(slot->folder, error) && file_make_folder(slot->folder, error);
}

bool build_slot_take(BuildSlot *slot, const Job *job, const char *state, unsigned number,
		     GError **error)
{
	if (!file_make_folder(state, error))
		return false;
	slot->state = realpath(state, NULL);
	if (!slot->state)
		return error_set_errno(error, "cannot find %s", state);
	slot->review = job->confinement.id;
	slot->folder = state_entry(slot->state, STATE_BUILDERS, "%u%s", number,
				   slot->review ? "-confined" : "");
	slot->visible = state_entry(slot->state, STATE_BUILDERS, "0");
	if (!file_make_folder(slot->folder, error) || !file_make_folder(slot->visible, error))
		return false;

	g_autofree char *lock_path = g_strconcat(slot->folder, ".lock", NULL);
	slot->lock = lock_take(lock_path, error);
	return slot->lock >= 0 && (!slot->review || empty(slot, error));
}

void build_slot_release(BuildSlot *slot)
{
	if (slot->review && slot->lock >= 0)
		empty(slot, NULL);
	fd_close(&slot->lock);
	free(slot->state);
	g_free(slot->folder);
	g_free(slot->visible);
}

char *build_slot_path(const BuildSlot *slot, const char *name)
{
	return g_build_filename(slot->folder, name, NULL);
}

char *build_slot_empty_folder(const BuildSlot *slot, const char *name, GError **error)
{
	g_autofree char *path = build_slot_path(slot, name);

	if (!file_remove_tree(path, error) || !file_make_folder(path, error))
		return NULL;
	return g_steal_pointer(&path);
}

bool build_slot_needs_mount(const BuildSlot *slot)
{
	return !g_str_equal(slot->folder, slot->visible);
}

static bool write_setting(const char *path, const char *text)
{
	g_auto(Fd) fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && file_write_all(fd, text, strlen(text));
}

/* The ids stay what they are, so that a build does not take itself for root. */
static bool unshare_as_user(void)
{
	g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
	g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());

	/* The maps of a process that has changed its user belong to root otherwise. */
	prctl(PR_SET_DUMPABLE, 1);
	return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
	       write_setting("/proc/self/setgroups", "deny") &&
	       write_setting("/proc/self/uid_map", users) &&
	       write_setting("/proc/self/gid_map", groups);
}

bool build_slot_enter(const BuildSlot *slot)
{
	return (unshare(CLONE_NEWNS) == 0 || unshare_as_user()) &&
	       mount("none", "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
	       mount(slot->folder, slot->visible, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static bool try_mount(void *folder)
{
	return build_slot_enter(&(BuildSlot){.folder = folder, .visible = folder});
}

static bool mounts_are_allowed(void)
{
	static enum { UNTRIED, ALLOWED, REFUSED } answer;
	const Command probe = {.argv = (const char *const[]){"true", NULL},
			       .time_limit = 60,
			       .prepare = try_mount,
			       .prepare_data = (char *)g_get_tmp_dir()};
	g_auto(CommandResult) result = {0};
	g_autoptr(GError) error = NULL;

	if (answer != UNTRIED)
		return answer == ALLOWED;
	if (command_run(&probe, &result, &error)) {
		answer = ALLOWED;
	} else if (!error_is(error, ERROR_INTERRUPTED)) {
		answer = REFUSED;
		log_warning("building one commit at a time, since this user may not make a mount "
			    "namespace (%s); see the sysctls user.max_user_namespaces and "
			    "kernel.apparmor_restrict_unprivileged_userns",
			    strrchr(error->message, ':') ? strrchr(error->message, ':') + 2
							 : error->message);
	}
	return answer == ALLOWED;
}

unsigned build_slot_count(const Job *job)
{
	if (job->builders.count > 1 && !job->builders.use_slurm && !mounts_are_allowed())
		return 1;
	return job->builders.count;
}
