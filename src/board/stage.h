/* Fills a board's run folder. */
#pragma once

#include "board/session.h"

/* A fresh copy of the payload, and links to the inputs. Only what the board lacks is sent. */
bool stage_run(BoardSession *session, const RunRequest *request, GError **error);
