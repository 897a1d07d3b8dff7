/* The work folder, the board's lock, and the folder in which runs happen. */
#pragma once

#include "wire/message.h"

/* Prepares as much as `setup` asks for. With the lock, it also opens the cache. */
void workdir_open(const char *folder, const WireSetup *setup);

/* Tidies up, if the lock is held. Never fails. */
void workdir_close(void);

/* NULL if the session needs none. */
const char *workdir_path(void);
const char *workdir_run_folder(void);

void workdir_serve_place(const WirePlace *place);
void workdir_serve_fetch(const char *name);
void workdir_serve_delete(const char *name);
