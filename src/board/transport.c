#include "board/transport.h"

#include "board/board.h"
#include "board/child.h"
#include "sys/process.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT = 60, SSH_LINGER_SECONDS = 30, SSH_PROBES = 3 };

double transport_timeout(const BoardSpec *spec)
{
	return spec->connect_timeout > 0 ? spec->connect_timeout : DEFAULT_TIMEOUT;
}

static void add_all(GPtrArray *words, char *const *more)
{
	for (; more && *more; more++)
		g_ptr_array_add(words, g_strdup(*more));
}

static void add_word(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_word(GPtrArray *words, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

static char **finish(GPtrArray *words)
{
	g_ptr_array_add(words, NULL);
	return (char **)g_ptr_array_free(words, FALSE);
}

/* Unless it is told otherwise, srun gives a task one processor. */
static bool asks_for_processors(const SlurmSpec *spec)
{
	for (char **option = spec->options; option && *option; option++)
		if (g_str_has_prefix(*option, "-c") || g_str_has_prefix(*option, "--cpus-per-") ||
		    g_str_has_prefix(*option, "--oversubscribe") || g_str_equal(*option, "-s"))
			return true;
	return false;
}

/* The site's options come last, so that they win. */
static GPtrArray *srun_words(const SlurmSpec *spec, bool is_board)
{
	GPtrArray *words = g_ptr_array_new();

	add_word(words, "srun");
	add_word(words, "--job-name=bisect");
	add_word(words, "--nodes=1");
	add_word(words, "--ntasks=1");
	add_word(words, "--unbuffered");
	add_word(words, "--quiet");
	if (is_board || !asks_for_processors(spec))
		add_word(words, "--exclusive");
	if (is_board)
		add_word(words, "--chdir=/");
	if (spec->partition)
		add_word(words, "--partition=%s", spec->partition);
	if (spec->constraint)
		add_word(words, "--constraint=%s", spec->constraint);
	add_all(words, spec->options);
	return words;
}

char **board_slurm_prefix(const SlurmSpec *spec)
{
	/* With --exclusive the job has the node, but srun's own step still has one processor. */
	static const char widen[] =
		"[ \"$SLURM_CPUS_ON_NODE\" -lt \"$SLURM_JOB_CPUS_PER_NODE\" ] 2>/dev/null || exec "
		"\"$@\"\n"
		"exec srun --overlap --ntasks=1 --cpus-per-task=\"$SLURM_JOB_CPUS_PER_NODE\" "
		"--cpu-bind=none --unbuffered --quiet \"$@\"";
	GPtrArray *words = srun_words(spec, false);

	if (!asks_for_processors(spec)) {
		add_word(words, "sh");
		add_word(words, "-c");
		add_word(words, "%s", widen);
		add_word(words, "sh");
	}
	return finish(words);
}

bool transport_check_nodes(const BoardSpec *spec, GError **error)
{
	GPtrArray *words = srun_words(&spec->slurm, true);

	add_word(words, "--test-only");
	add_word(words, "sh");
	g_auto(GStrv) argv = finish(words);
	Command command = {(const char *const *)argv, .time_limit = transport_timeout(spec)};
	g_auto(CommandResult) result = {0};
	if (!command_run(&command, &result, error))
		return false;
	/* Other refusals, such as a limit on queued jobs, say nothing of the job that waits. */
	if (strstr(result.errors->str, "not available"))
		return error_set_code(error, ERROR_TRANSIENT,
				      "all its nodes are down, drained or reserved");
	if (result.timed_out || strstr(result.errors->str, "Unable to contact"))
		return error_set_code(error, ERROR_TRANSIENT, "Slurm's controller does not answer");
	return true;
}

/* Short, since a socket's path has a limit. NULL if the folder is not ours alone. */
static char *control_socket(const BoardSpec *spec)
{
	g_autofree char *folder = g_strdup_printf("/tmp/bisect-ssh-%u", (unsigned)geteuid());
	struct stat status;

	mkdir(folder, 0700);
	if (lstat(folder, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
	    (status.st_mode & 077))
		return NULL;
	/* Other options may mean another key, or another list of known hosts. */
	g_autofree char *options = spec->ssh_options ? g_strjoinv("\n", spec->ssh_options) : NULL;
	g_autofree char *route = g_strconcat(spec->ssh, "\n", options, NULL);
	g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, route, -1);
	return g_strdup_printf("%s/%.16s-%%C", folder, sum);
}

/* Of two values for an option ssh takes the first, so the site's come first. */
static GPtrArray *ssh_words(const BoardSpec *spec)
{
	GPtrArray *words = g_ptr_array_new();
	g_autofree char *socket = control_socket(spec);
	double timeout = MIN(transport_timeout(spec), 86400);

	add_word(words, "ssh");
	add_all(words, spec->ssh_options);
	add_word(words, "-T");
	add_word(words, "-oBatchMode=yes");
	add_word(words, "-oClearAllForwardings=yes");
	add_word(words, "-oRemoteCommand=none");
	add_word(words, "-oConnectTimeout=%.0f", ceil(timeout));
	add_word(words, "-oServerAliveInterval=%.0f", ceil(timeout / SSH_PROBES));
	add_word(words, "-oServerAliveCountMax=%d", SSH_PROBES);
	if (socket) {
		add_word(words, "-oControlMaster=auto");
		add_word(words, "-oControlPath=%s", socket);
		add_word(words, "-oControlPersist=%d", SSH_LINGER_SECONDS);
	}
	return words;
}

char **transport_shell_command(const BoardSpec *spec)
{
	GPtrArray *words;

	if (spec->kind == BOARD_SSH) {
		words = ssh_words(spec);
		add_word(words, "--");
		add_word(words, "%s", spec->ssh);
	} else if (spec->kind == BOARD_SLURM) {
		words = srun_words(&spec->slurm, true);
	} else {
		words = g_ptr_array_new();
		add_all(words, spec->exec);
	}
	add_word(words, "sh");
	return finish(words);
}

/* Not command_run(), which refuses to start anything after a signal. */
void board_hang_up(const BoardSpec *spec)
{
	if (spec->kind != BOARD_SSH)
		return;
	GPtrArray *words = ssh_words(spec);
	add_word(words, "-Ostop");
	add_word(words, "--");
	add_word(words, "%s", spec->ssh);
	g_auto(GStrv) argv = finish(words);
	Child child;
	if (child_start(&child, (const char *const *)argv, false, NULL))
		child_end(&child, true);
}

static const struct {
	BoardKind kind;
	const char *symptom, *remedy;
} lasting_faults[] = {
	{BOARD_SSH, "Host key verification failed",
	 "check the board's key, and connect once with ssh to store it"},
	{BOARD_SSH, "Permission denied (", "ssh must log in by key, without a prompt"},
	{BOARD_SSH, "Bad configuration option", "mend \"ssh_options\" or ssh's configuration"},
	{BOARD_SSH, "Can't open user config file", "mend \"ssh_options\""},
	{BOARD_SLURM, "Invalid partition name", "sinfo lists the partitions"},
	{BOARD_SLURM, "Invalid feature specification", "sinfo -o %f lists the features"},
	{BOARD_SLURM, "unrecognized option", "mend the board's \"options\""},
};

void transport_diagnose(const BoardSpec *spec, GError *error)
{
	const char *remedy = NULL;

	if (spec->kind == BOARD_EXEC && strstr(error->message, "exited with status 0)"))
		remedy = "the prefix must pass standard input on, as `docker exec -i` does";
	for (size_t i = 0; i < G_N_ELEMENTS(lasting_faults); i++) {
		if (lasting_faults[i].kind == spec->kind &&
		    strstr(error->message, lasting_faults[i].symptom)) {
			remedy = lasting_faults[i].remedy;
			error->code = ERROR_FAILED;
		}
	}
	if (remedy) {
		g_autofree char *message = error->message;
		error->message = g_strdup_printf("%s; %s", message, remedy);
	}
}
