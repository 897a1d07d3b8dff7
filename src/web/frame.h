/* What surrounds every page: its head, the navigation and the footer. */
#pragma once

#include "web/page.h"

/* `json_url` is where the same data is JSON, or NULL. */
void frame_write(GString *out, const Page *page, const char *json_url);

void frame_write_error(GString *out, Page *page, unsigned status, const char *message);
