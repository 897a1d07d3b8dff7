#include "cli/cli.h"
#include "state/paths.h"
#include "store/db.h"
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

static bool check_site(const Site *site, GError **error)
{
	for (const char *const *host = site->hosts; host && *host; host++)
		if (!request_is_host(*host))
			return error_set(error,
					 "--host: \"%s\" is not a name such as ci.example.org, "
					 "with or without a port",
					 *host);
	if (!site->user_header)
		return true;
	if (!g_regex_match_simple("^[A-Za-z0-9_-]+$", site->user_header, G_REGEX_DOLLAR_ENDONLY, 0))
		return error_set(
			error,
			"--triage-header: \"%s\" is not a header's name, such as X-Remote-User",
			site->user_header);
	return site->hosts || error_set(error, "--triage-header needs --host, with the name under "
					       "which the proxy serves the dashboard");
}

static void announce(const Cli *cli, const Listener *listener, const Site *site)
{
	g_autofree char *url = g_strdup_printf("http://%s%s/", listener->address, site->prefix);
	g_autofree char *database = state_database(cli->state);

	if (!g_file_test(database, G_FILE_TEST_EXISTS))
		log_warning("%s holds no database yet; --state names another folder", cli->state);
	if (!listener->is_loopback)
		log_warning("there is no authentication: whoever reaches %s can read every report "
			    "and build log",
			    listener->address);
	if (!listener->is_loopback && site->user_header)
		log_warning("and can triage under any name; let only the proxy reach it");
	if (cli->json)
		cli_print_json(json_pack("{s:s}", "url", url));
	else
		printf("The dashboard is at %s\n", url);
	fflush(stdout);
}

static bool serve(const Cli *cli, const char *address, const Site *site, GError **error)
{
	g_auto(Listener) listener = {-1};
	Store *store = store_open(cli->state, STORE_READ, error);

	/* A database that cannot be read is told of now, not page by page. */
	if (!store)
		return false;
	store_close(store);
	interrupt_catch();

	WebServer *server = listener_open(&listener, address, error)
				    ? web_server_start(site, &listener, error)
				    : NULL;
	if (!server)
		return false;
	announce(cli, &listener, site);
	while (!interrupt_signal())
		poll(&(struct pollfd){interrupt_fd(), POLLIN}, 1, -1);
	web_server_stop(server);
	return true;
}

static int run_web(int argc, char **argv)
{
	g_autofree char *address = NULL, *given_prefix = NULL, *user_header = NULL;
	g_auto(GStrv) hosts = NULL;
	const GOptionEntry options[] = {
		{"listen", 'l', 0, G_OPTION_ARG_STRING, &address,
		 "Where to listen (default: " DEFAULT_ADDRESS "; port 0 picks a free one)",
		 "HOST:PORT"},
		{"prefix", 0, 0, G_OPTION_ARG_STRING, &given_prefix,
		 "Serve under this path, for a proxy that does not remove it", "PATH"},
		{"host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &hosts,
		 "Answer only requests for this name; may be repeated", "NAME"},
		{"triage-header", 0, 0, G_OPTION_ARG_STRING, &user_header,
		 "Allow triage, by the user whom a login proxy names in this header", "NAME"},
		{0},
	};
	const CliSyntax syntax = {
		&web_command, options,
		"The dashboard has no authentication, and is read-only without --triage-header.\n"
		"The same data is JSON under /api/v1/, and /metrics is for Prometheus. Ctrl-C or\n"
		"SIGTERM stops it."};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autofree char *prefix = settle_prefix(given_prefix, &error);
	const Site site = {cli.state, prefix, (const char *const *)hosts, user_header};
	if (!prefix || !check_site(&site, &error) ||
	    !serve(&cli, address ? address : DEFAULT_ADDRESS, &site, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand web_command = {"web", "", "Serve the dashboard", run_web};
