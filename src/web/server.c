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
	{"Allow", "GET, HEAD"},
};

typedef struct {
	char *target;
	bool has_headers;
} Request;

/* The only callback that sees the address undecoded, in which "%2F" is not yet a slash. */
static void *start_request(G_GNUC_UNUSED void *site, const char *target,
			   G_GNUC_UNUSED struct MHD_Connection *connection)
{
	Request request = {g_strdup(target ? target : "")};

	return g_memdup2(&request, sizeof request);
}

static void end_request(G_GNUC_UNUSED void *site, G_GNUC_UNUSED struct MHD_Connection *connection,
			void **context, G_GNUC_UNUSED enum MHD_RequestTerminationCode cause)
{
	Request *request = g_steal_pointer(context);

	if (request)
		g_free(request->target);
	g_free(request);
}

static void add_headers(struct MHD_Response *response, const Reply *reply)
{
	for (size_t i = 0; i < G_N_ELEMENTS(common_headers); i++)
		MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]);
	MHD_add_response_header(response, "Content-Type", reply->type);
	MHD_add_response_header(response, "Cache-Control",
				reply->is_constant ? "max-age=600" : "no-cache");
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

static enum MHD_Result answer(void *site, struct MHD_Connection *connection,
			      G_GNUC_UNUSED const char *path, const char *method,
			      G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *body,
			      size_t *body_size, void **context)
{
	Request *request = *context;

	if (!g_str_equal(method, MHD_HTTP_METHOD_GET) && !g_str_equal(method, MHD_HTTP_METHOD_HEAD))
		return send_reply(connection,
				  (Reply){MHD_HTTP_METHOD_NOT_ALLOWED, TYPE_TEXT,
					  g_string_new("The dashboard is read-only.\n"), -1});
	/* To answer before the whole request is in would close the connection. */
	if (!request->has_headers || *body_size > 0) {
		request->has_headers = true;
		*body_size = 0;
		return MHD_YES;
	}

	Reply reply = site_answer(site, request->target);
	log_debug("%s %s: %u", method, request->target, reply.status);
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
