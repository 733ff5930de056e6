#include "record/catalog.h"

#include "format/perfdata/attr_name.h"
#include "record/attrs.h"
#include "record/terms.h"
#include "record/tracefs.h"

#include <fnmatch.h>

struct search {
	const struct pd_event_sources *sources;
	const char *pattern;
	void (*found)(void *context, const char *pmu, const char *name, const char *kind);
	void *context;
};

static bool is_offered(struct perf_event_attr attr)
{
	if (attr.type == PERF_TYPE_SOFTWARE)
		return true;
	attr.disabled = attr.exclude_kernel = 1;
	PD_AUTO_CLOSE int fd = pd_open_attr(&attr, 0, -1, -1, 0);

	return fd >= 0;
}

static const char *kind_of(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return "software";
	return attr->type == PERF_TYPE_HARDWARE ? "hardware" : "cache";
}

static void find_generic_events(const struct search *search)
{
	PD_LOCAL(pd_buf) name = { 0 };
	struct perf_event_attr attr = { 0 };

	for (size_t i = 0; pd_generic_event_at(i, &attr); i++, name.length = 0) {
		pd_put_bare_event_name(&name, &attr);
		if (!fnmatch(search->pattern, pd_buf_string(&name), 0) && is_offered(attr))
			search->found(search->context, NULL, pd_buf_string(&name), kind_of(&attr));
	}
}

static void find_pmu_events(const struct search *search)
{
	PD_AUTO_FREE char *devices = pd_pmus_folder(search->sources);
	PD_LOCAL(pd_keyset) pmus = { 0 };

	pd_find_names(&pmus, devices, "*");
	PD_EACH (pmu, pmus.keys) {
		PD_AUTO_FREE char *folder = pd_format("%s/%s", devices, pmu->bytes);
		PD_AUTO_FREE char *events = pd_format("%s/events", folder);
		PD_LOCAL(pd_keyset) names = { 0 };

		pd_find_names(&names, events, search->pattern);
		PD_EACH (name, names.keys)
			if (pd_pmu_has_event(folder, *name))
				search->found(search->context, pmu->bytes, name->bytes, "pmu");
	}
}

/* `attempt` fails if the tracepoints cannot be read. */
static void find_events(const struct search *search, struct pd_diag *attempt)
{
	PD_AUTO_FREE char *folder = pd_tracefs_events(search->sources, attempt);
	PD_LOCAL(pd_keyset) tracepoints = { 0 };

	find_generic_events(search);
	find_pmu_events(search);
	if (folder)
		pd_find_tracepoints(&tracepoints, folder, "*", search->pattern);
	PD_EACH (path, tracepoints.keys) {
		PD_AUTO_FREE char *name = pd_format("%s", path->bytes);

		name[strcspn(name, "/")] = ':';
		search->found(search->context, NULL, name, "tracepoint");
	}
}

/* A name without its PMU stands for that event of each. */
static void add_name(void *names, const char *pmu, const char *name, const char *kind)
{
	(void)pmu, (void)kind;
	pd_keyset_add(names, name, strlen(name));
}

void pd_search_catalog(struct pd_keyset *names, const struct pd_event_sources *sources,
		       const char *pattern)
{
	find_events(&(struct search){ sources, pattern, add_name, names }, &(struct pd_diag){ 0 });
}

static void put_line(void *lines, const char *pmu, const char *name, const char *kind)
{
	if (pmu)
		pd_putf(lines, "%s/%s/\t%s\n", pmu, name, kind);
	else
		pd_putf(lines, "%s\t%s\n", name, kind);
}

void pd_put_catalog(struct pd_buf *lines, const struct pd_event_sources *sources,
		    struct pd_diag *diag)
{
	struct pd_diag attempt = { 0 };

	find_events(&(struct search){ sources, "*", put_line, lines }, &attempt);
	if (attempt.failed)
		pd_say(diag, PD_WARNING, "%s", attempt.failure);
}
