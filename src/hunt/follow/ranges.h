/* Begins the hunts for what a look has found. */
#pragma once

#include "hunt/follow/look.h"
#include "hunt/hunt.h"

/* `model` has their job and config. The caller saves `watch`. */
void ranges_begin(Engine *engine, Watch *watch, const NewHunt *model, const LookRequest *request,
		  const LookResult *result);
