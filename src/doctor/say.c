#include "doctor/checks.h"

void doctor_say(const Doctor *doctor, CheckStatus status, Subject subject, const char *format, ...)
{
	g_autofree char *name = g_strjoin(" ", subject.kind, subject.name, NULL);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *detail = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	doctor->report(&(Check){status, name, detail}, doctor->data);
}

bool doctor_fail(const Doctor *doctor, Subject subject, const GError *error)
{
	if (!error_is(error, ERROR_INTERRUPTED))
		doctor_say(doctor, CHECK_PROBLEM, subject, "%s", error->message);
	return false;
}
