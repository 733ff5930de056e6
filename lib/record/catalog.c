#include "record/catalog.h"

#include "record/attrs.h"
#include "record/generic.h"
#include "record/terms.h"
#include "record/tracefs.h"

static bool kernel_has(struct perf_event_attr *attr)
{
	PD_AUTO_CLOSE int fd = pd_open_attr(attr, 0, -1, -1, 0);

	return fd >= 0;
}

static void put_generic_events(struct pd_buf *lines)
{
	PD_LOCAL(pd_buf) name = { 0 };

	for (size_t i = 0; pd_put_generic_event(&name, i); i++, name.length = 0) {
		struct perf_event_attr attr = { .disabled = 1, .exclude_kernel = 1 };

		pd_generic_event_named(pd_buf_text(&name), &attr);
		if (attr.type == PERF_TYPE_SOFTWARE)
			pd_putf(lines, "%s\tsoftware\n", pd_buf_string(&name));
		else if (kernel_has(&attr))
			pd_putf(lines, "%s\t%s\n", pd_buf_string(&name),
				attr.type == PERF_TYPE_HARDWARE ? "hardware" : "cache");
	}
}

static void put_pmu_events(struct pd_buf *lines, const struct pd_event_sources *sources)
{
	PD_AUTO_FREE char *devices = pd_pmus_folder(sources);
	PD_LOCAL(pd_keyset) pmus = { 0 };

	pd_find_names(&pmus, devices, "*");
	PD_EACH (pmu, pmus.keys) {
		PD_AUTO_FREE char *folder = pd_format("%s/%s", devices, pmu->bytes);
		PD_AUTO_FREE char *events = pd_format("%s/events", folder);
		PD_LOCAL(pd_keyset) names = { 0 };

		pd_find_names(&names, events, "*");
		PD_EACH (name, names.keys)
			if (pd_pmu_has_event(folder, *name))
				pd_putf(lines, "%s/%s/\tpmu\n", pmu->bytes, name->bytes);
	}
}

void pd_put_catalog(struct pd_buf *lines, const struct pd_event_sources *sources,
		    struct pd_diag *diag)
{
	struct pd_diag attempt = { 0 };
	PD_AUTO_FREE char *folder = pd_tracefs_events(sources, &attempt);
	PD_LOCAL(pd_keyset) tracepoints = { 0 };

	put_generic_events(lines);
	put_pmu_events(lines, sources);
	if (folder)
		pd_find_tracepoints(&tracepoints, folder, "*", "*");
	else
		pd_say(diag, PD_WARNING, "%s", attempt.failure);
	PD_EACH (name, tracepoints.keys) {
		int slash = (int)strcspn(name->bytes, "/");

		pd_putf(lines, "%.*s:%s\ttracepoint\n", slash, name->bytes,
			name->bytes + slash + 1);
	}
}
