#include "record/catalog.h"

#include "format/perfdata/attr_name.h"
#include "record/attrs.h"
#include "record/terms.h"
#include "record/tracefs.h"

static bool is_offered(struct perf_event_attr attr)
{
	if (attr.type == PERF_TYPE_SOFTWARE)
		return true;
	attr.disabled = attr.exclude_kernel = 1;
	PD_AUTO_CLOSE int fd = pd_open_attr(&attr, 0, -1, -1, 0);

	return fd >= 0;
}

static void put_generic_events(struct pd_buf *lines)
{
	struct perf_event_attr attr = { 0 };

	for (size_t i = 0; pd_generic_event_at(i, &attr); i++)
		if (is_offered(attr) && pd_put_bare_event_name(lines, &attr))
			pd_putf(lines, "\t%s\n",
				attr.type == PERF_TYPE_SOFTWARE   ? "software"
				: attr.type == PERF_TYPE_HARDWARE ? "hardware"
								  : "cache");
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
