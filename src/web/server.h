/* Serves a site over HTTP, from threads of its own. */
#pragma once

#include "web/listener.h"
#include "web/site.h"

typedef struct MHD_Daemon WebServer;

/* Takes over the listener's socket. The site must outlive the server. */
WebServer *web_server_start(const Site *site, Listener *listener, GError **error);
void web_server_stop(WebServer *server);
