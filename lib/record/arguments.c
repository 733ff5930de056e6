#include "record/arguments.h"

#include <unistd.h>

enum {
	MAX_LENGTH = 32 << 10, /* they have to fit a record */
	/* An exec is reported before the arguments are in place. The rings fill meanwhile. */
	PAUSE_MICROSECONDS = 50,
	MOST_PAUSES = 200,
};

char *pd_read_arguments(const struct pd_rings *rings, int pid, bool is_starting)
{
	PD_LOCAL(pd_buf) text = { 0 };

	for (int pauses = is_starting ? MOST_PAUSES : 0;; pauses--) {
		/* A later program's exec is in the rings before its arguments can be read. */
		if (!pd_read_value(&text, "/proc/%d/cmdline", pid) ||
		    pd_rings_may_end_program(rings, pid))
			return NULL;
		if (text.length)
			break;
		if (!pauses)
			return NULL;
		usleep(PAUSE_MICROSECONDS);
	}
	/* A program that has set a title of its own may have padded it. */
	while (text.length && !text.bytes[text.length - 1])
		text.length--;
	for (size_t i = 0; i < text.length; i++)
		text.bytes[i] = text.bytes[i] ?: ' ';
	return pd_format("%.*s%s", (int)PD_MIN(text.length, (size_t)MAX_LENGTH), text.bytes,
			 text.length > MAX_LENGTH ? "..." : "");
}
