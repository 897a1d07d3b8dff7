/* For this folder only: reading what forges have on record. */
#pragma once

#include "forge/client.h"

/* Whether an object with a name, or a bare name, is the job's label. GitHub ignores its case. */
bool forge_is_label(const ForgeClient *client, const json_t *label);
bool forge_has_label(const ForgeClient *client, const json_t *labels);

/* The latest of the events that concern the label and have `value` under `key`; or NULL. */
const json_t *forge_last_labelling(const ForgeClient *client, const json_t *events, const char *key,
				   const char *value);

/* Of pushes that are listed newest first, the last whose time is before the event's; or NULL. */
const json_t *forge_push_before(const json_t *pushes, const char *time_key, const json_t *event);
