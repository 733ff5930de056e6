#include "base/diag.h"

#include "base/escape.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum {
	MESSAGE_SIZE = sizeof(((struct pd_diag *)0)->failure)
};

static void compose(char message[MESSAGE_SIZE], const char *format, va_list arguments)
{
	PD_LOCAL(pd_buf) escaped = { 0 };

	vsnprintf(message, MESSAGE_SIZE, format, arguments);
	pd_put_escaped(&escaped, pd_text_of(message), PD_ESCAPE_MESSAGE);
	snprintf(message, MESSAGE_SIZE, "%s", pd_buf_string(&escaped));
}

static void fail(struct pd_diag *diag, bool bad_usage, const char *format, va_list arguments)
{
	if (diag->failed)
		return;
	compose(diag->failure, format, arguments);
	diag->failed = true;
	diag->bad_usage = bad_usage;
}

bool pd_fail(struct pd_diag *diag, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fail(diag, false, format, arguments);
	va_end(arguments);
	return false;
}

bool pd_fail_usage(struct pd_diag *diag, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fail(diag, true, format, arguments);
	va_end(arguments);
	return false;
}

bool pd_fail_errno(struct pd_diag *diag, const char *format, ...)
{
	int cause = errno;
	char what[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	return pd_fail(diag, "%s: %s", what, strerror(cause));
}

void pd_say(struct pd_diag *diag, enum pd_level level, const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list arguments;

	diag->partial |= level == PD_LOSS;
	if (!diag->say)
		return;
	va_start(arguments, format);
	compose(message, format, arguments);
	va_end(arguments);
	diag->say(diag->context, level, message);
}
