/*
 * A node must see the state and job folders at their paths here. It needs sh and timeout, and for
 * more than one builder unshare and mount.
 */
#include "board/board.h"
#include "build/step.h"
#include "sys/text.h"

#include <math.h>
#include <signal.h>

#define REFUSED "bisect-refused "
#define ENDED "bisect-ended "

enum { MAX_QUOTED = 1000, TIMEOUT_STATUS = 124 };

/*
 * Arguments: the slot, its visible path, the folder, the log, the time limit, and then the command.
 * srun exits with 0 when its node dies, so only the closing line shows that the command ended.
 */
static const char node_script[] =
	"slot=$1 visible=$2 folder=$3 log=$4 limit=$5; shift 5\n"
	"refuse() { echo \"" REFUSED "$(uname -n) $*\"; exit; }\n"
	"[ -w \"$log\" ] || refuse \"does not share the state folder\"\n"
	"if [ \"$slot\" != \"$visible\" ]; then\n"
	"  mount='mount --bind \"$1\" \"$2\" && cd \"$3\" && shift 3 && exec \"$@\"'\n"
	"  for how in -m '-cm --keep-caps' ''; do\n"
	"    [ -n \"$how\" ] || refuse \"allows no mount namespace; set builders.count to 1\"\n"
	"    unshare $how mount --bind \"$slot\" \"$visible\" 2>/dev/null && break\n"
	"  done\n"
	"  set -- unshare $how sh -c \"$mount\" sh \"$slot\" \"$visible\" \"$folder\" \"$@\"\n"
	"else\n"
	"  cd \"$folder\" || exit\n"
	"fi\n"
	"start=$(date +%s)\n"
	"timeout -k 10 \"$limit\" \"$@\" </dev/null >>\"$log\" 2>&1\n"
	"echo \"" ENDED "$? $(($(date +%s) - start))\"\n";

static char **make_arguments(const BuildStep *step, const Command *command)
{
	g_auto(GStrv) srun = board_slurm_prefix(&step->job->builders.slurm);
	g_autofree char *limit = g_strdup_printf("%.0f", ceil(command->time_limit));
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_addv(builder, (const char **)srun);
	g_strv_builder_add_many(builder, "sh", "-c", node_script, "sh", step->slot->folder,
				step->slot->visible, command->folder, command->log_path, limit,
				NULL);
	g_strv_builder_addv(builder, (const char **)command->argv);
	return g_strv_builder_end(builder);
}

static void read_end(const char *text, double time_limit, CommandResult *result)
{
	char *rest;
	int status = (int)g_ascii_strtoll(text, &rest, 10);

	result->seconds = g_ascii_strtod(rest, NULL);
	result->timed_out = (status == TIMEOUT_STATUS || status > SIGNAL_STATUS_BASE) &&
			    result->seconds >= ceil(time_limit);
	result->signal = status > SIGNAL_STATUS_BASE && status < SIGNAL_STATUS_BASE + SIGRTMIN
				 ? status - SIGNAL_STATUS_BASE
				 : 0;
	result->exit_status = result->timed_out || result->signal ? -1 : status;
}

bool build_step_run_on_slurm(const BuildStep *step, const Command *command, CommandResult *result,
			     GError **error)
{
	g_auto(GStrv) arguments = make_arguments(step, command);
	const Command srun = {.argv = (const char *const *)arguments,
			      .folder = step->slot->folder,
			      .env = command->env};

	if (!command_run(&srun, result, error))
		return false;

	const char *ended = strstr(result->output->str, ENDED);
	const char *refused = strstr(result->output->str, REFUSED);
	if (ended && strchr(ended, '\n')) {
		read_end(ended + strlen(ENDED), command->time_limit, result);
		return true;
	}

	g_autofree char *said = text_clean_line(
		refused ? refused + strlen(REFUSED) : result->errors->str, MAX_QUOTED);
	if (refused)
		return error_set(error, "the Slurm node %s", g_strstrip(said));
	return error_set_code(error, ERROR_TRANSIENT, "Slurm did not finish the build: %s",
			      *g_strstrip(said) ? said : "its node was lost");
}
