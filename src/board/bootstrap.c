/*
 * Commands go to the shell's standard input, so it does not matter whether a transport parses its
 * arguments again. Each is one line, and nothing more is sent until it has answered: a shell may
 * read ahead.
 */
#include "board/bootstrap.h"

#include "board/agents.h"
#include "board/transport.h"
#include "sys/file.h"
#include "sys/log.h"
#include "sys/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define CONFINED_AGENT "/bisect/bisect-agent"
#define CONFINED_FOLDER "/bisect/board"

#define MARK "@bisect "
#define SAY(words) "echo \"" MARK words "\""

enum { AGENT_SIZE_LIMIT = 64 << 20, ANSWER_LIMIT = 300, FIRST_QUEUE_PAUSE = 2 };

/* What a login script prints need not end its line. */
static const char ask_architecture[] = "echo; " SAY("$(uname -m)");

static const char default_folder[] =
	"d=/var/tmp; [ -d $d ] && [ -w $d ] || d=${TMPDIR:-/tmp}; d=$d/bisect-$(id -u)";

/* Only over ssh is the variable sure to be the board's own, and not inherited from the host. */
static const char own_folder[] = "; case $BISECT_BOARD_DIR in /*) d=$BISECT_BOARD_DIR;; esac";

/* clang-format off */
/* Nothing is run from a folder that another user could have filled. */
static const char start_agent[] =
	"(umask 077; mkdir -p \"$d\") || exit; "
	"if [ ! -O \"$d\" ]; then " SAY("foreign $d") "; "
	"elif \"$a\" --version </dev/null >/dev/null 2>&1; then " SAY("ready") "; "
	"exec \"$a\" serve \"$d\"; "
	"else " SAY("missing $d") "; fi";

/* After a failure the shell must not read on: it would take the rest for commands. */
static const char receive_agent[] =
	"find \"$d\" -maxdepth 1 -name 'bisect-agent-*' -mtime +30 -exec rm -f {} + 2>/dev/null; "
	"t=$a.$$; " SAY("send") "; "
	"if head -c 1 </dev/null >/dev/null 2>&1; then head -c $size; else dd bs=1 count=$size; fi "
	">\"$t\" && [ $(wc -c <\"$t\") -eq $size ] && chmod 700 \"$t\" && mv -f \"$t\" \"$a\" "
	"|| { rm -f \"$t\"; exit 1; }; " SAY("stored");
/* clang-format on */

static char *local_folder(const BoardSpec *spec)
{
	const char *setting = g_getenv("BISECT_BOARD_DIR");

	if (spec->work_dir)
		return g_strdup(spec->work_dir);
	if (setting && g_path_is_absolute(setting))
		return g_strdup(setting);
	return g_strdup_printf("%s/bisect-%u",
			       access("/var/tmp", W_OK) == 0 ? "/var/tmp" : g_get_tmp_dir(),
			       (unsigned)geteuid());
}

Link *bootstrap_connect(const BoardSpec *spec, bool attached, GError **error)
{
	if (spec->kind != BOARD_LOCAL) {
		g_auto(GStrv) argv = transport_shell_command(spec);
		return link_start((const char *const *)argv, false, error);
	}
	g_autofree char *agent = agents_find(NULL, error);
	g_autofree char *folder = local_folder(spec);
	const char *argv[] = {agent, attached ? "attach" : "serve", folder, NULL};
	return agent ? link_start(argv, attached, error) : NULL;
}

Link *bootstrap_connect_confined(const BoardSpec *spec, GError **error)
{
	g_autofree char *agent = agents_find(NULL, error);
	g_autoptr(Sandbox) sandbox = sandbox_new(spec->confinement);

	if (!agent)
		return NULL;
	sandbox_mount(sandbox, agent, CONFINED_AGENT, false);

	g_auto(GStrv) command = sandbox_command(
		sandbox, "/", (const char *[]){CONFINED_AGENT, "serve", CONFINED_FOLDER, NULL},
		error);
	g_auto(GStrv) changes = sandbox_environment();
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	if (!command)
		return NULL;
	g_strv_builder_add(builder, "env");
	for (char **change = changes; *change; change++)
		if (strchr(*change, '='))
			g_strv_builder_add(builder, *change);
		else
			g_strv_builder_add_many(builder, "-u", *change, NULL);
	g_strv_builder_addv(builder, (const char **)command);

	g_auto(GStrv) argv = g_strv_builder_end(builder);
	return link_start((const char *const *)argv, false, error);
}

static char *read_answer(Link *link, GError **error)
{
	g_autofree char *answer = link_read_line(link, MARK, error);

	if (answer && g_str_has_suffix(answer, "\r")) {
		error_set(error,
			  "the connection is a terminal, which alters data; remove -t or --pty");
		return NULL;
	}
	return answer ? text_clean_line(answer, ANSWER_LIMIT) : NULL;
}

static bool tell_shell(Link *link, const char *settings, const char *script, GError **error)
{
	g_autofree char *line = g_strconcat("{ ", settings, script, "; }\n", NULL);

	return link_write(link, line, strlen(line), error);
}

static char *ask_shell(Link *link, const char *settings, const char *script, GError **error)
{
	return tell_shell(link, settings, script, error) ? read_answer(link, error) : NULL;
}

static char *folder_setting(const BoardSpec *spec)
{
	if (!spec->work_dir)
		return g_strconcat(default_folder, spec->kind == BOARD_SSH ? own_folder : "", NULL);
	g_autofree char *quoted = g_shell_quote(spec->work_dir);
	g_auto(GStrv) parts = g_strsplit(quoted, "%n", -1);
	g_autofree char *word = g_strjoinv("'\"${SLURMD_NODENAME:-$(uname -n)}\"'", parts);
	return g_strconcat("d=", word, NULL);
}

static bool upload(Link *link, const char *agent, size_t size, GError **error)
{
	g_autofree char *settings = g_strdup_printf("size=%zu; ", size);
	g_autofree char *invitation = ask_shell(link, settings, receive_agent, error);
	g_autofree char *receipt = NULL;

	if (invitation && link_write(link, agent, size, error))
		receipt = read_answer(link, error);
	return receipt || error_prefix(error, "cannot upload the agent");
}

static bool check_started(const char *answer, GError **error)
{
	const char *folder = strchr(answer, ' ');

	if (g_str_equal(answer, "ready"))
		return true;
	if (!folder)
		return link_garbled(error);
	if (g_str_has_prefix(answer, "foreign"))
		return error_set(
			error,
			"%s belongs to another user; set \"work_dir\" to a folder of your own",
			folder + 1);
	return error_set(error,
			 "the agent does not run in %s; if that is mounted noexec, set "
			 "\"work_dir\" to another folder",
			 folder + 1);
}

static bool replace_shell(Link *link, const BoardSpec *spec, const char *architecture,
			  GError **error)
{
	size_t size;
	g_autofree char *path = agents_find(architecture, error);
	g_autofree char *agent = path ? file_read(path, AGENT_SIZE_LIMIT, &size, error) : NULL;
	if (!agent)
		return false;

	g_autofree char *version =
		g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)agent, size);
	g_autofree char *folder = folder_setting(spec);
	g_autofree char *settings =
		g_strdup_printf("%s; a=$d/bisect-agent-%.16s; ", folder, version);
	g_autofree char *answer = ask_shell(link, settings, start_agent, error);
	if (answer && g_str_has_prefix(answer, "missing")) {
		log_debug("board %s: uploading the agent for %s", spec->name, architecture);
		g_clear_pointer(&answer, g_free);
		if (upload(link, agent, size, error))
			answer = ask_shell(link, "", start_agent, error);
	}
	return answer && check_started(answer, error);
}

/* While nodes are merely busy, silence is no fault. But Slurm also queues for nodes that are down.
 */
static bool wait_for_node(const Link *link, const BoardSpec *spec, GError **error)
{
	g_autoptr(GTimer) timer = g_timer_new();
	double limit = spec->queue_timeout > 0 ? spec->queue_timeout : G_MAXDOUBLE;
	double pause = FIRST_QUEUE_PAUSE;

	while (link_is_silent_for(link, MIN(pause, limit - g_timer_elapsed(timer, NULL)))) {
		if (!transport_check_nodes(spec, error))
			return false;
		if (g_timer_elapsed(timer, NULL) >= limit)
			return error_set_code(error, ERROR_TRANSIENT,
					      "Slurm granted no node within \"queue_timeout\"");
		pause = MIN(2 * pause, transport_timeout(spec));
	}
	return true;
}

static bool start_remote_agent(Link *link, const BoardSpec *spec, GError **error)
{
	if (!tell_shell(link, "", ask_architecture, error) ||
	    (spec->kind == BOARD_SLURM && !wait_for_node(link, spec, error)))
		return false;
	g_autofree char *architecture = read_answer(link, error);
	if (!architecture && error && error_is(*error, ERROR_TRANSIENT))
		transport_diagnose(spec, *error);
	return architecture && replace_shell(link, spec, architecture, error);
}

bool bootstrap_start_agent(Link *link, const BoardSpec *spec, GError **error)
{
	WireMessage hello;

	link_set_timeout(link, transport_timeout(spec));
	if ((spec->kind != BOARD_LOCAL && !start_remote_agent(link, spec, error)) ||
	    !link_receive(link, &hello, error))
		return false;
	if (hello.type != WIRE_HELLO)
		return link_garbled(error);
	if (hello.value != WIRE_VERSION)
		return error_set(error,
				 "the agent speaks protocol %" PRIu64
				 ", not %d; install bisect again",
				 hello.value, WIRE_VERSION);
	return true;
}
