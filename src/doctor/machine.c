/* The host and the boards. */
#include "board/board.h"
#include "doctor/checks.h"
#include "state/paths.h"
#include "store/db.h"
#include "sys/file.h"
#include "sys/process.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LITTLE_ROOM = 1 << 30, QUESTION_SECONDS = 60 };

static bool check_git(const Doctor *doctor)
{
	const Command command = {.argv = (const char *const[]){"git", "--version", NULL},
				 .time_limit = QUESTION_SECONDS};
	g_autoptr(GError) error = NULL;
	g_autofree char *version = command_capture(&command, &error);

	if (!version)
		return doctor_fail(doctor, (Subject){"git"}, error);
	doctor_say(doctor, CHECK_OK, (Subject){"git"}, "%s", g_strchomp(version));
	return true;
}

static bool open_state(const char *state, struct statfs *disk, GError **error)
{
	g_autofree char *database = state_database(state);

	if (!file_make_folder(state, error))
		return false;
	if (access(state, W_OK) != 0 || statfs(state, disk) != 0)
		return error_set_errno(error, "cannot write to %s", state);
	if (access(database, F_OK) != 0)
		return true;

	g_autoptr(Store) store = store_open(state, STORE_READ, error);
	return store != NULL;
}

static bool check_state(const Doctor *doctor)
{
	const Subject subject = {"state"};
	g_autoptr(GError) error = NULL;
	struct statfs disk = {0};

	if (!open_state(doctor->state, &disk, &error))
		return doctor_fail(doctor, subject, error);

	uint64_t room = (uint64_t)disk.f_bavail * disk.f_bsize;
	g_autofree char *size = g_format_size_full(room, G_FORMAT_SIZE_IEC_UNITS);
	doctor_say(doctor, room < LITTLE_ROOM ? CHECK_WARNING : CHECK_OK, subject,
		   "%s has %s%s free", doctor->state, room < LITTLE_ROOM ? "only " : "", size);
	if (disk.f_type == NFS_SUPER_MAGIC)
		doctor_say(doctor, CHECK_WARNING, subject,
			   "it is on NFS, where the database is only safe if every bisect command "
			   "runs on one host");
	return true;
}

bool doctor_check_host(const Doctor *doctor)
{
	bool has_git = check_git(doctor);

	return check_state(doctor) && has_git;
}

static void report_noise(const Doctor *doctor, Subject subject, const BoardDiagnosis *diagnosis,
			 double threshold)
{
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_blunt = threshold > 0 && diagnosis->resolvable > threshold;

	g_string_printf(text,
			"a run varies by %.1f%%; %u pairs of runs resolve a slowdown of %.1f%%",
			diagnosis->noise * 100, diagnosis->pairs, diagnosis->resolvable * 100);
	if (is_blunt)
		g_string_append_printf(text, ", more than the job's %g%% for a benchmark",
				       threshold * 100);
	for (char **remedy = diagnosis->remedies; remedy && *remedy; remedy++)
		g_string_append_printf(text, "\n- %s", *remedy);
	doctor_say(doctor, is_blunt ? CHECK_WARNING : CHECK_OK, subject, "%s", text->str);
}

bool doctor_check_board(const Doctor *doctor, const BoardSpec *board, const Job *job)
{
	const Subject subject = {"board", board->name};
	g_auto(BoardDiagnosis) diagnosis = {0};
	g_autoptr(GError) error = NULL;
	bool samples = !job;

	if (!board_diagnose(board, job ? job->budget.runs / 2 : 0, &diagnosis, &error))
		return doctor_fail(doctor, subject, error);
	for (size_t i = 0; job && i < job->benchmark_count; i++)
		samples |= !job->benchmarks[i].spec.profile;
	if (!diagnosis.event && samples) {
		doctor_say(doctor, CHECK_PROBLEM, subject, "%s", diagnosis.no_sampling);
		return false;
	}
	doctor_say(doctor, CHECK_OK, subject, "%s: %s, Linux %s, %s %s", diagnosis.environment.node,
		   diagnosis.environment.architecture, diagnosis.environment.kernel,
		   diagnosis.event ? "samples" : "may not sample,",
		   diagnosis.event ? diagnosis.event : "which this job does not need");
	report_noise(doctor, subject, &diagnosis, job ? job->thresholds.benchmark : 0);
	return true;
}
