#include "cli/cli.h"
#include "state/paths.h"
#include "sys/interrupt.h"
#include "sys/log.h"
#include "web/server.h"

#include <poll.h>
#include <stdio.h>

#define DEFAULT_ADDRESS "127.0.0.1:8080"

/* "" or "/a/b", however its slashes were given. */
static char *settle_prefix(const char *given, GError **error)
{
	char *prefix = g_canonicalize_filename(given ? given + strspn(given, "/") : "", "/");

	if (g_str_equal(prefix, "/"))
		*prefix = '\0';
	if (g_regex_match_simple("^[A-Za-z0-9._~/-]*$", prefix, G_REGEX_DOLLAR_ENDONLY, 0))
		return prefix;
	error_set(error,
		  "--prefix: \"%s\" is not a path of letters, digits and \"._~-\", such as "
		  "/bisect",
		  given);
	g_free(prefix);
	return NULL;
}

static void announce(const Cli *cli, const Listener *listener, const char *prefix)
{
	g_autofree char *url = g_strdup_printf("http://%s%s/", listener->address, prefix);
	g_autofree char *database = state_database(cli->state);
	g_autoptr(json_t) document = json_pack("{s:s}", "url", url);

	if (!g_file_test(database, G_FILE_TEST_EXISTS))
		log_warning("%s holds no database yet; --state names another folder", cli->state);
	if (!listener->is_loopback)
		log_warning("there is no authentication: whoever reaches %s can read every report "
			    "and build log",
			    listener->address);
	if (cli->json)
		cli_print_json(document);
	else
		printf("The dashboard is at %s\n", url);
	fflush(stdout);
}

static bool serve(const Cli *cli, const char *address, const char *prefix, GError **error)
{
	const Site site = {cli->state, prefix};
	g_auto(Listener) listener = {-1};
	Store *store = store_open(cli->state, STORE_READ, error);

	/* A database that cannot be read is told of now, not page by page. */
	if (!store)
		return false;
	store_close(store);
	interrupt_catch();

	WebServer *server = listener_open(&listener, address, error)
				    ? web_server_start(&site, &listener, error)
				    : NULL;
	if (!server)
		return false;
	announce(cli, &listener, prefix);
	while (!interrupt_signal())
		poll(&(struct pollfd){interrupt_fd(), POLLIN}, 1, -1);
	web_server_stop(server);
	return true;
}

static int run_web(int argc, char **argv)
{
	g_autofree char *address = NULL, *given_prefix = NULL;
	const GOptionEntry options[] = {
		{"listen", 'l', 0, G_OPTION_ARG_STRING, &address,
		 "Where to listen (default: " DEFAULT_ADDRESS "; port 0 picks a free one)",
		 "HOST:PORT"},
		{"prefix", 0, 0, G_OPTION_ARG_STRING, &given_prefix,
		 "Serve under this path, for a proxy that does not remove it", "PATH"},
		{0},
	};
	const CliSyntax syntax = {
		&web_command, options,
		"The dashboard is read-only and has no authentication. The same data is JSON\n"
		"under /api/v1/, and /metrics is for Prometheus. Ctrl-C or SIGTERM stops it."};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autofree char *prefix = settle_prefix(given_prefix, &error);
	if (!prefix || !serve(&cli, address ? address : DEFAULT_ADDRESS, prefix, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand web_command = {"web", "", "Serve the dashboard", run_web};
