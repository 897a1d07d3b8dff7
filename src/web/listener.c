#include "web/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

static struct addrinfo *resolve(const char *address, GError **error)
{
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	size_t length = colon ? (size_t)(colon - address) : 0;
	bool bracketed = length > 2 && address[0] == '[' && colon[-1] == ']';
	g_autofree char *host =
		bracketed ? g_strndup(address + 1, length - 2) : g_strndup(address, length);
	const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
	struct addrinfo *found = NULL;

	if (!g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL) ||
	    (!bracketed && strpbrk(host, ":/"))) {
		error_set(error,
			  "\"%s\" is not HOST:PORT with a port up to 65535, such as 127.0.0.1:8080 "
			  "or [::1]:8080",
			  address);
		return NULL;
	}

	int code = getaddrinfo(*host ? host : "127.0.0.1", port, &hints, &found);
	if (code != 0)
		error_set(error, "cannot listen on %s: %s", address, gai_strerror(code));
	return found;
}

static Fd bind_to(const struct addrinfo *place)
{
	Fd fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int on = 1;

	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
	    bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	fd_close(&fd);
	return -1;
}

static bool describe(Listener *listener, GError **error)
{
	struct sockaddr_storage bound;
	socklen_t size = sizeof bound;
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
	    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
			NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return error_set_errno(error, "cannot tell the address of the socket");
	listener->address = strchr(host, ':') ? g_strdup_printf("[%s]:%s", host, port)
					      : g_strdup_printf("%s:%s", host, port);
	listener->is_loopback = g_str_has_prefix(host, "127.") || g_str_equal(host, "::1");
	return true;
}

bool listener_open(Listener *listener, const char *address, GError **error)
{
	struct addrinfo *places = resolve(address, error);

	*listener = (Listener){-1};
	if (!places)
		return false;
	/* Of a name with both kinds of address, such as localhost, more clients reach IPv4. */
	for (int ipv4 = 1; ipv4 >= 0 && listener->socket < 0; ipv4--)
		for (struct addrinfo *place = places; place; place = place->ai_next)
			if (listener->socket < 0 && (place->ai_family == AF_INET) == ipv4)
				listener->socket = bind_to(place);
	if (listener->socket < 0)
		error_set_errno(error, "cannot listen on %s", address);
	freeaddrinfo(places);
	return listener->socket >= 0 && describe(listener, error);
}

void listener_clear(Listener *listener)
{
	fd_close(&listener->socket);
	g_free(listener->address);
}
