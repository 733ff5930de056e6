#include "format/complaints.h"

#include <inttypes.h>

enum {
	MOST_NAMED = 10
};

void pd_complain(const struct pd_source *source, uint64_t *count, const char *format, ...)
{
	char why[256];

	if (++*count > MOST_NAMED)
		return;
	PD_PRINT_INTO(why, format);
	pd_say(source->diag, PD_LOSS, "%s:%" PRIu64 ": %s", source->name, source->line_number, why);
}

void pd_sum_up_complaints(const struct pd_source *source, uint64_t count)
{
	if (count > MOST_NAMED)
		pd_say(source->diag, PD_LOSS,
		       "%s: %" PRIu64 " malformed lines were skipped in total", source->name,
		       count);
}
