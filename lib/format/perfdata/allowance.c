#include "format/perfdata/allowance.h"

#include "base/file.h"
#include "model/sample.h"

#include <sys/resource.h>

enum {
	WHEN_CROWDED = 6 << 20,
	CROWDED_STEP = 4 << 20,
	FRUGAL_STEP = 512 << 10,
	FRUGAL_FROM = 24 << 20, /* of memory that is no file's */
};

/* That size is allowed until the whole run has taken `crowded`. */
struct terms {
	size_t size, crowded;
};

static struct terms terms_for(unsigned needs)
{
	/* Two rounds of a busy perf then fit, and no page is mapped twice. */
	if (needs & PD_NEED_KEPT_STACKS)
		return (struct terms){ 50 << 20, 80 << 20 };
	/* One sample can bring in the debug information of a large binary. */
	if (needs & PD_NEED_DEBUG_INFO)
		return (struct terms){ 12 << 20, 40 << 20 };
	return (struct terms){ 26 << 20, 50 << 20 };
}

/* Of a line of /proc/self/status, in bytes. SIZE_MAX if it is not known. */
static size_t size_in_status(const char *label)
{
	PD_LOCAL(pd_buf) status = { 0 };
	const char *line = pd_read_file("/proc/self/status", &status)
				   ? strstr(pd_buf_string(&status), label)
				   : NULL;

	return line ? strtoul(line + strlen(label), NULL, 10) * 1024 : SIZE_MAX;
}

/* getrusage is the quicker, but also counts what the process held before its exec. */
static bool has_taken(size_t size)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_SELF, &usage);
	return (size_t)usage.ru_maxrss >= size / 1024 && size_in_status("\nVmHWM:") >= size;
}

void pd_allowance_update(struct pd_allowance *allowance)
{
	struct terms terms = terms_for(allowance->needs);

	allowance->is_crowded = allowance->is_crowded || has_taken(terms.crowded);
	if (allowance->is_crowded && allowance->needs & PD_NEED_DEBUG_INFO && !allowance->is_frugal)
		allowance->is_frugal = size_in_status("\nRssAnon:") >= FRUGAL_FROM;
	allowance->size = allowance->is_crowded ? WHEN_CROWDED : terms.size;
	if (allowance->is_frugal)
		allowance->repaging_step = FRUGAL_STEP;
	else if (allowance->is_crowded && !(allowance->needs & PD_NEED_KEPT_STACKS))
		allowance->repaging_step = CROWDED_STEP;
}
