/* What is at each address. docs/dashboard.md lists them. */
#pragma once

#include "web/reply.h"
#include "web/request.h"

/* Any thread may call this. */
Reply site_answer(const Site *site, const Request *request);
