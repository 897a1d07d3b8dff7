/* Triage on a finding's page: a form where the site allows it, and otherwise the command. */
#pragma once

#include "web/page.h"

void triage_form_write(Page *page, const Report *report);

/* Acts on page->request->form, and gives the address to show next. */
const char *triage_form_submit(Page *page, GError **error);
