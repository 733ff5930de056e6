#include "record/probes.h"

#include "record/attrs.h"
#include "record/terms.h"

#include <errno.h>

/* In the attr's config, as the PMU's formats `retprobe` and `ref_ctr_offset` have it. */
enum {
	RETURN_BIT = 1,
	SEMAPHORE_SHIFT = 32,
};

struct wording {
	enum pd_probe_kind kind;
	struct pd_text path, sought, terms;
	size_t length;
};

/* Go's names have slashes too, but no KEY= after them. */
static bool starts_terms(struct pd_text text)
{
	size_t at = 1;

	while (at < text.length && (text.bytes[at] == '-' || text.bytes[at] == '_' ||
				    (text.bytes[at] >= 'a' && text.bytes[at] <= 'z')))
		at++;
	return text.bytes[0] == '/' && at < text.length && text.bytes[at] == '=';
}

static struct wording take_apart(struct pd_text text)
{
	static const char prefixes[][12] = { [PD_PROBE_ENTRY] = "uprobe:",
					     [PD_PROBE_RETURN] = "uretprobe:",
					     [PD_PROBE_USDT] = "usdt:" };
	struct wording words = { 0 };
	struct pd_text rest = text;
	size_t end = 0;

	while (!pd_take_prefix(&rest, pd_text_of(prefixes[words.kind])))
		if (++words.kind == PD_COUNT(prefixes))
			return words;
	pd_text_split(&rest, ':', &words.path);
	for (int depth = 0; end < rest.length && !starts_terms(pd_text_after(rest, end)); end++) {
		if (rest.bytes[end] == ',' && depth <= 0)
			break;
		/* Templates hold commas, but operator< opens none. */
		if (!pd_text_ends((struct pd_text){ rest.bytes, end }, PD_TEXT("operator")) &&
		    !pd_text_ends((struct pd_text){ rest.bytes, end }, PD_TEXT("operator<")))
			depth += (rest.bytes[end] == '<' || rest.bytes[end] == '[') -
				 (rest.bytes[end] == '>' || rest.bytes[end] == ']');
	}
	words.sought = pd_without_spaces((struct pd_text){ rest.bytes, end });
	if (end < rest.length && rest.bytes[end] == '/') {
		rest = pd_text_after(rest, end + 1);
		pd_text_split(&rest, '/', &words.terms);
		end = 0;
	}
	words.length = text.length - (rest.length - end);
	return words;
}

size_t pd_probe_length(struct pd_text list)
{
	return take_apart(list).length;
}

bool pd_parse_probe(struct pd_event_spec *event, struct pd_event_specs *list, struct pd_diag *diag)
{
	struct wording words = take_apart(pd_text_of(event->name));
	PD_AUTO_FREE char *devices = pd_pmus_folder(&list->sources);
	PD_AUTO_FREE char *pmu = pd_format("%s/uprobe", devices);
	PD_AUTO_FREE char *given = pd_format("%.*s", PD_TEXT_ARGS(words.path));

	if (!words.path.length || !words.sought.length || event->name[words.length] ||
	    (words.kind == PD_PROBE_USDT && !memchr(words.sought.bytes, ':', words.sought.length)))
		return pd_fail_usage(diag,
				     "%s: a probe is written uprobe:PATH:FUNCTION, "
				     "uretprobe:PATH:FUNCTION or usdt:PATH:PROVIDER:NAME",
				     event->name);
	/* Debug files are sought by the real path. Only a link of /proc leads into a container. */
	PD_AUTO_FREE char *path =
		!strncmp(given, "/proc/", 6) ? PD_MOVE(given) : realpath(given, NULL);

	if (!path)
		return pd_fail_usage(diag, "%s: %s: %s", event->name, given, strerror(errno));
	event->probe.kind = words.kind;
	event->probe.path = pd_arena_copy(&list->texts, path, strlen(path));
	if (!pd_find_probe_sites(&event->probe, words.sought, event->name, diag))
		return false;
	if (!pd_pmu_describe(pmu, event))
		return pd_fail(diag, "%s: this kernel was built without CONFIG_UPROBE_EVENTS",
			       event->name);
	if (!pd_apply_terms(event, NULL, words.terms, &list->texts, diag))
		return false;
	event->attr.config = words.kind == PD_PROBE_RETURN ? RETURN_BIT : 0;
	event->attr.probe_offset = event->probe.sites.items->offset;
	/* -F and -c are for the other events: a return without its entry is of no use. */
	if (!event->sampling.period && !event->sampling.frequency)
		event->sampling.period = 1;
	return true;
}

int pd_open_probe(const struct pd_event_spec *event, size_t site, int pid, int cpu, unsigned flags)
{
	struct perf_event_attr attr = event->attr;

	if (attr.inherit)
		attr.inherit = attr.enable_on_exec = attr.disabled = 0;
	if (pd_probe_peeks_at_caller(event)) {
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
		attr.sample_stack_user = PD_WORD;
	}
	attr.uprobe_path = (uintptr_t)event->probe.path;
	attr.probe_offset = event->probe.sites.items[site].offset;
	attr.config |= event->probe.sites.items[site].semaphore << SEMAPHORE_SHIFT;
	return pd_open_attr(&attr, pid, cpu, -1, flags);
}
