#include "base/diag.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <errno.h>

enum {
	MESSAGE_SIZE = sizeof(((struct pd_diag *)0)->failure)
};

static void escape(char message[MESSAGE_SIZE], const char *text)
{
	PD_LOCAL(pd_buf) escaped = { 0 };

	pd_put_escaped(&escaped, pd_text_of(text), PD_ESCAPE_MESSAGE);
	snprintf(message, MESSAGE_SIZE, "%s", pd_buf_string(&escaped));
	message[pd_clean_length(pd_text_of(message))] = '\0'; /* it may be cut inside a character */
}

static bool fail(struct pd_diag *diag, bool bad_usage, const char *text)
{
	if (diag->failed)
		return false;
	escape(diag->failure, text);
	diag->failed = true;
	diag->bad_usage = bad_usage;
	return false;
}

bool pd_fail(struct pd_diag *diag, const char *format, ...)
{
	char text[MESSAGE_SIZE];

	PD_PRINT_INTO(text, format);
	return fail(diag, false, text);
}

bool pd_fail_usage(struct pd_diag *diag, const char *format, ...)
{
	char text[MESSAGE_SIZE];

	PD_PRINT_INTO(text, format);
	return fail(diag, true, text);
}

bool pd_fail_errno(struct pd_diag *diag, const char *format, ...)
{
	int cause = errno;
	char what[MESSAGE_SIZE];

	PD_PRINT_INTO(what, format);
	return pd_fail(diag, "%s: %s", what, strerror(cause));
}

void pd_say(struct pd_diag *diag, enum pd_level level, const char *format, ...)
{
	char message[MESSAGE_SIZE];

	diag->partial |= level == PD_LOSS;
	if (!diag->say)
		return;
	PD_PRINT_INTO(message, format);
	escape(message, message);
	diag->say(diag->context, level, message);
}
