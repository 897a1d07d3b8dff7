/* The one error domain of the host. Each setter returns false, for `return error_set(...)`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BISECT_ERROR g_quark_from_static_string("bisect")

typedef enum {
	ERROR_FAILED,      /* trying again will not help until something is changed */
	ERROR_TRANSIENT,   /* the network, a board or a full disk: try again later */
	ERROR_INTERRUPTED, /* a signal asked this process to stop */
	ERROR_PAYLOAD,     /* as ERROR_FAILED, in a run: the job is at fault, and not the board */
} ErrorCode;

bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_set_code(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends the text of errno. A failing disk or a shortage of anything is ERROR_TRANSIENT. */
bool error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts "context: " before the message of an error that is already set. */
bool error_prefix(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool error_is(const GError *error, ErrorCode code);
