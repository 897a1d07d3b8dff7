#include "web/server.h"

#include "sys/log.h"

#include <microhttpd.h>

/* With a file open for each, the connections stay under the usual limit of 1,024 descriptors. */
enum { THREADS = 8, MOST_CONNECTIONS = 448, IDLE_SECONDS = 30, REQUEST_BYTES = 64 * 1024 };

static const char *const common_headers[][2] = {
	{"Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; "
				    "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"},
	{"X-Content-Type-Options", "nosniff"},
	{"Referrer-Policy", "same-origin"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
};

typedef struct {
	char *target;
	GString *form; /* of a POST */
	bool has_headers;
} Exchange;

/* The only callback that sees the address undecoded, in which "%2F" is not yet a slash. */
static void *start_request(G_GNUC_UNUSED void *site, const char *target,
			   G_GNUC_UNUSED struct MHD_Connection *connection)
{
	Exchange exchange = {g_strdup(target ? target : "")};

	return g_memdup2(&exchange, sizeof exchange);
}

static void end_request(G_GNUC_UNUSED void *site, G_GNUC_UNUSED struct MHD_Connection *connection,
			void **context, G_GNUC_UNUSED enum MHD_RequestTerminationCode cause)
{
	Exchange *exchange = g_steal_pointer(context);

	if (!exchange)
		return;
	if (exchange->form)
		g_string_free(exchange->form, TRUE);
	g_free(exchange->target);
	g_free(exchange);
}

static void add_headers(struct MHD_Response *response, const Reply *reply)
{
	for (size_t i = 0; i < G_N_ELEMENTS(common_headers); i++)
		MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]);
	MHD_add_response_header(response, "Content-Type", reply->type);
	MHD_add_response_header(response, "Cache-Control",
				reply->is_constant ? "max-age=600" : "no-cache");
	if (reply->status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", "GET, HEAD");
	if (reply->disposition)
		MHD_add_response_header(response, "Content-Disposition", reply->disposition);
	if (reply->location)
		MHD_add_response_header(response, "Location", reply->location);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply)
{
	struct MHD_Response *response =
		reply.file >= 0 ? MHD_create_response_from_fd64(reply.file_size, reply.file)
				: MHD_create_response_from_buffer(reply.body->len, reply.body->str,
								  MHD_RESPMEM_MUST_COPY);
	enum MHD_Result queued = MHD_NO;

	if (response) {
		add_headers(response, &reply);
		queued = MHD_queue_response(connection, reply.status, response);
		MHD_destroy_response(response);
	} else {
		fd_close(&reply.file);
	}
	g_string_free(reply.body, TRUE);
	g_free(reply.disposition);
	g_free(reply.location);
	return queued;
}

typedef struct {
	const char *name, *value;
	unsigned count;
} Lookup;

static enum MHD_Result look_at_header(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
				      const char *name, const char *value)
{
	Lookup *lookup = data;

	if (g_ascii_strcasecmp(name, lookup->name) == 0)
		lookup->value = lookup->count++ ? NULL : value;
	return MHD_YES;
}

/* Of two, one may be the client's and one the proxy's. */
static const char *only_header(struct MHD_Connection *connection, const char *name)
{
	Lookup lookup = {name};

	if (name)
		MHD_get_connection_values(connection, MHD_HEADER_KIND, look_at_header, &lookup);
	return lookup.value;
}

static Request read_request(const Site *site, struct MHD_Connection *connection,
			    const Exchange *exchange)
{
	return (Request){
		.target = exchange->target,
		.form = exchange->form ? exchange->form->str : NULL,
		.host = only_header(connection, "Host"),
		.origin = only_header(connection, "Origin"),
		.fetch_site = only_header(connection, "Sec-Fetch-Site"),
		.user = only_header(connection, site->user_header),
		.is_forwarded = only_header(connection, "X-Forwarded-For") ||
				only_header(connection, "Forwarded"),
	};
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *text)
{
	return send_reply(connection, (Reply){status, TYPE_TEXT, g_string_new(text), -1});
}

static enum MHD_Result answer(void *data, struct MHD_Connection *connection,
			      G_GNUC_UNUSED const char *path, const char *method,
			      G_GNUC_UNUSED const char *version, const char *body,
			      size_t *body_size, void **context)
{
	const Site *site = data;
	Exchange *exchange = *context;
	bool is_form = site->user_header && g_str_equal(method, MHD_HTTP_METHOD_POST);

	if (!is_form && !g_str_equal(method, MHD_HTTP_METHOD_GET) &&
	    !g_str_equal(method, MHD_HTTP_METHOD_HEAD))
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
			      site->user_header ? "That method is not served.\n"
						: "The dashboard is read-only.\n");
	if (is_form && !exchange->form)
		exchange->form = g_string_new(NULL);
	/* To answer before the whole request is in would close the connection. */
	if (!exchange->has_headers || *body_size > 0) {
		if (is_form && *body_size > 0 && exchange->form->len <= REQUEST_BYTES)
			g_string_append_len(exchange->form, body, (gssize)*body_size);
		exchange->has_headers = true;
		*body_size = 0;
		return MHD_YES;
	}
	if (is_form && exchange->form->len > REQUEST_BYTES)
		return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "The form is too large.\n");

	Request request = read_request(site, connection, exchange);
	Reply reply = site_answer(site, &request);
	log_debug("%s %s: %u", method, request.target, reply.status);
	return send_reply(connection, reply);
}

WebServer *web_server_start(const Site *site, Listener *listener, GError **error)
{
	/* clang-format off */
	WebServer *server = MHD_start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, (void *)site,
		MHD_OPTION_LISTEN_SOCKET, listener->socket,
		MHD_OPTION_THREAD_POOL_SIZE, (unsigned)THREADS,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
		MHD_OPTION_URI_LOG_CALLBACK, start_request, NULL,
		MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
		MHD_OPTION_END);
	/* clang-format on */

	if (server)
		listener->socket = -1;
	else
		error_set_errno(error, "cannot start the web server");
	return server;
}

void web_server_stop(WebServer *server)
{
	MHD_stop_daemon(server);
}
