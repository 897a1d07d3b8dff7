/* Where a profile's time went, as `bisect top` shows it. */
#pragma once

#include "profile/summary.h"
#include "render/document.h"
#include "sys/json.h"

typedef struct {
	bool inclusive;       /* rank functions with their callees */
	unsigned limit;       /* on the rows of a table; 0: none */
	const char *function; /* show its callers instead of all functions; or NULL */
	bool whole_names;
} TopView;

/* Whether the event has a function that the view's `function` names, with or without parameters. */
bool top_finds_function(const Summary *summary, const TopView *view);

void top_write(Document *document, const Summary *summary, const TopView *view);
json_t *top_to_json(const Summary *summary, const TopView *view);
