/* bisect-agent: runs, samples and symbolicates on a board, as the host asks. */
#include "agent/cache.h"
#include "agent/execute.h"
#include "agent/host.h"
#include "agent/machine.h"
#include "agent/objects.h"
#include "agent/reaper.h"
#include "agent/tree.h"
#include "agent/workdir.h"
#include "agent/workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"bisect-agent is started on a board by bisect, and talks to it over standard input and "
	"output.\n"
	"\n"
	"  bisect-agent serve FOLDER      works in that folder\n"
	"  bisect-agent attach FOLDER     the same, with the terminal on descriptors 3 to 5\n"
	"  bisect-agent workload ROUNDS   does a fixed amount of work\n"
	"  bisect-agent --version\n";

typedef struct {
	const char *folder;
	Sampler *sampler;
} Session;

static void tidy_up(void)
{
	reaper_kill_all();
	machine_restore();
	workdir_close();
}

static void serve_setup(const Session *session, const WireSetup *setup)
{
	host_set_timing(setup->pulse_ms, setup->patience_ms);
	workdir_open(session->folder, setup);
	machine_pin(setup->cpus);
	if (*setup->governor)
		machine_set_governor(setup->governor);
	host_send_done(tree_free_space(workdir_path()));
}

static Sampler *need_sampler(const Session *session)
{
	if (!session->sampler)
		host_fail(FAULT_LASTING, "no event has been chosen");
	return session->sampler;
}

static void serve(Session *session, const WireMessage *request)
{
	switch (request->type) {
	case WIRE_SETUP:
		serve_setup(session, &request->setup);
		break;
	case WIRE_DESCRIBE:
		machine_serve_describe();
		break;
	case WIRE_OFFER:
		cache_serve_offer(&request->offer);
		break;
	case WIRE_PLACE:
		workdir_serve_place(&request->place);
		break;
	case WIRE_SAMPLE:
		sampler_free(session->sampler);
		session->sampler = sampler_new(&request->sample);
		break;
	case WIRE_EXECUTE:
		execute_serve(&request->execute,
			      request->execute.target ? need_sampler(session) : NULL);
		break;
	case WIRE_REPORT:
		sampler_report(need_sampler(session));
		sampler_free(session->sampler);
		session->sampler = NULL;
		break;
	case WIRE_FETCH:
		workdir_serve_fetch(request->path);
		break;
	case WIRE_DELETE:
		workdir_serve_delete(request->path);
		break;
	case WIRE_SYMBOLS:
		objects_serve_symbols(request->path);
		break;
	default:
		host_fail(FAULT_TRANSIENT, "the agent received a request out of turn");
	}
}

/* Lets `bisect doctor` run the workload. */
static void export_own_path(void)
{
	AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
	if (path)
		setenv("BISECT_AGENT", path, true);
}

static _Noreturn void serve_host(const char *folder, bool attached)
{
	for (int fd = 0; attached && fd < 3; fd++)
		fcntl(EXECUTE_FIRST_STREAM + fd, F_SETFD, FD_CLOEXEC);
	reaper_start(!attached);
	atexit(tidy_up);
	export_own_path();
	host_connect(attached);
	for (Session session = {folder};;) {
		WireMessage request;
		host_receive(&request);
		serve(&session, &request);
	}
}

int main(int argc, char **argv)
{
	const char *command = argc > 1 ? argv[1] : "";
	if (argc == 3 && (strcmp(command, "serve") == 0 || strcmp(command, "attach") == 0))
		serve_host(argv[2], strcmp(command, "attach") == 0);
	if (argc == 3 && strcmp(command, "workload") == 0) {
		workload_run(strtoul(argv[2], NULL, 10));
		return EXIT_SUCCESS;
	}
	if (strcmp(command, "--version") == 0) {
		printf("bisect-agent, protocol %d\n", WIRE_VERSION);
		return EXIT_SUCCESS;
	}
	bool asked = strcmp(command, "--help") == 0;
	fputs(usage, asked ? stdout : stderr);
	return asked ? EXIT_SUCCESS : 2;
}
