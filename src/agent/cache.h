/* Payloads and inputs, kept by key. The least recently used go first. Needs the board's lock. */
#pragma once

#include "wire/message.h"

void cache_open(const char *work_folder, uint64_t limit);

/* Answers an OFFER, and receives the thing unless an intact copy is here. */
void cache_serve_offer(const WireOffer *offer);

/* Where the content of a key is. */
char *cache_content_path(const char *key);

/* What a session uses may exceed the limit while it lasts. This ends that. */
void cache_close(void);
