/* The work folder, the board's lock, and the folder in which runs happen. */
#pragma once

#include "wire/message.h"

/* Prepares as much as `setup` asks for. With the lock, it also opens the cache. */
void workplace_open(const char *folder, const WireSetup *setup);

/* Tidies up, if the lock is held. Never fails. */
void workplace_close(void);

/* Bytes that may still be written; 0 if no file can be created. */
uint64_t workplace_free_space(void);

const char *workplace_run_folder(void);

void workplace_serve_place(const WirePlace *place);
void workplace_serve_fetch(const char *name);
void workplace_serve_delete(const char *name);
