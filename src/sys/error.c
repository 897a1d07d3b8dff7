#include "sys/error.h"

#include <errno.h>

#define FORMAT_INTO(text, format)                                                                  \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		(text) = g_strdup_vprintf(format, arguments);                                      \
		va_end(arguments);                                                                 \
	} while (0)

bool error_set(GError **error, const char *format, ...)
{
	g_autofree char *message = NULL;

	FORMAT_INTO(message, format);
	g_set_error_literal(error, BISECT_ERROR, ERROR_FAILED, message);
	return false;
}

bool error_set_code(GError **error, ErrorCode code, const char *format, ...)
{
	g_autofree char *message = NULL;

	FORMAT_INTO(message, format);
	g_set_error_literal(error, BISECT_ERROR, code, message);
	return false;
}

/* A disk that fails is remounted read-only, and a file server that restarts leaves stale files. */
static bool may_pass(int number)
{
	return number == EIO || number == EROFS || number == ESTALE || number == ENOSPC ||
	       number == EDQUOT || number == ENOMEM || number == EAGAIN || number == EMFILE ||
	       number == ENFILE;
}

bool error_set_errno(GError **error, const char *format, ...)
{
	int number = errno;
	g_autofree char *message = NULL;

	FORMAT_INTO(message, format);
	return error_set_code(error, may_pass(number) ? ERROR_TRANSIENT : ERROR_FAILED, "%s: %s",
			      message, g_strerror(number));
}

bool error_prefix(GError **error, const char *format, ...)
{
	g_autofree char *context = NULL;

	FORMAT_INTO(context, format);
	g_prefix_error(error, "%s: ", context);
	return false;
}

bool error_is(const GError *error, ErrorCode code)
{
	return g_error_matches(error, BISECT_ERROR, code);
}
