/* For this folder only. */
#pragma once

#include "forge/api.h"

const ForgeApi *forge_api(const JobReviews *settings);

/* Reads the token, and sends nothing. `state` may be NULL. */
bool forge_connect(ForgeClient *client, const JobReviews *settings, const char *state,
		   GError **error);
