/* Keeps a payload from depending, unnoticed, on a prefix or a checkout that other commits share. */
#pragma once

#include "board/spec.h"
#include "build/slot.h"

/*
 * Equal payloads are never run, and only sampled runs show what they load. So this fails, naming
 * the file, where the payload in `folder` uses one outside it that no run would show. Code that it
 * may load is listed in the payload with checksums: a change there then makes payloads differ, and
 * board_run() sees whether it is loaded. Where runs are not sampled, that sets `warning`.
 */
bool build_check_outside(const BuildSlot *slot, const RunSpec *spec, const char *folder,
			 char **warning, GError **error);
