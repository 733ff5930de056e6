#include "record/event_specs.h"

#include "format/perfdata/attr_name.h"
#include "record/breakpoints.h"
#include "record/catalog.h"
#include "record/probes.h"
#include "record/terms.h"
#include "record/tracefs.h"

enum {
	MAX_EVENTS = 1 << 14,
	MAX_PRECISION = 3,
};

/* One event of a list, taken apart. Absent parts have no bytes. */
struct phrase {
	struct pd_text whole;
	struct pd_text head;    /* a name, a PMU, or a tracepoint's system */
	struct pd_text tail;    /* after the first colon: modifiers, or a tracepoint's name */
	struct pd_text terms;   /* between the slashes */
	struct pd_text trailer; /* after the second slash or colon: modifiers */
};

void pd_event_specs_release(struct pd_event_specs *list)
{
	PD_EACH (event, list->all) {
		pd_numbers_release(&event->cpus);
		free(event->probe.sites.items);
	}
	free(list->all.items);
	pd_arena_release(&list->texts);
}

static const char *keep(struct pd_event_specs *list, struct pd_text text)
{
	return pd_arena_copy(&list->texts, text.bytes, text.length);
}

static struct pd_event_spec *add_event(struct pd_event_specs *list, struct pd_text name)
{
	struct pd_event_spec *event = PD_SLOT(list->all, list->all.count);

	event->name = keep(list, name);
	event->leader = list->all.count - 1;
	return event;
}

static size_t count_of(struct pd_text letters, char letter)
{
	size_t count = 0;

	for (size_t i = 0; i < letters.length; i++)
		count += letters.bytes[i] == letter;
	return count;
}

static bool are_modifiers(struct pd_text letters)
{
	for (size_t i = 0; i < letters.length; i++)
		if (!letters.bytes[i] || !strchr("ukhpPGHIDeS", letters.bytes[i]))
			return false;
	return count_of(letters, 'p') <= MAX_PRECISION;
}

/* Naming a mode leaves out those not named. */
static void apply_modifiers(struct pd_event_spec *event, struct pd_text letters, bool is_leader)
{
	struct perf_event_attr *attr = &event->attr;
	bool user = count_of(letters, 'u'), kernel = count_of(letters, 'k');
	bool hypervisor = count_of(letters, 'h');
	bool guest = count_of(letters, 'G'), host = count_of(letters, 'H');

	if (user || kernel || hypervisor) {
		attr->exclude_user = !user;
		attr->exclude_kernel = !kernel;
		attr->exclude_hv = !hypervisor;
	}
	attr->precise_ip = count_of(letters, 'p');
	attr->exclude_host = guest && !host;
	attr->exclude_guest = !guest && (host || user || attr->precise_ip || !letters.length);
	attr->exclude_idle = count_of(letters, 'I') > 0;
	attr->pinned = is_leader && count_of(letters, 'D');
	attr->exclusive = is_leader && count_of(letters, 'e');
	event->wants_most_precise = count_of(letters, 'P');
	event->reads_counters = count_of(letters, 'S');
}

static bool take_apart(struct pd_text text, struct phrase *phrase, struct pd_diag *diag)
{
	struct pd_text name = { 0 };

	*phrase = (struct phrase){ .whole = text };
	size_t breakpoint = pd_breakpoint_length(text);

	text = pd_text_after(text, breakpoint);
	pd_text_split(&text, '/', &name);
	if (pd_text_split(&text, '/', &phrase->terms) && !text.bytes)
		return pd_fail_usage(diag, "%.*s: the terms lack their closing /",
				     PD_TEXT_ARGS(phrase->whole));
	pd_text_split(&name, ':', &phrase->head);
	pd_text_split(&name, ':', &phrase->tail);
	if (breakpoint)
		phrase->head =
			(struct pd_text){ phrase->whole.bytes, breakpoint + phrase->head.length };
	if (!phrase->head.length || (name.bytes && text.bytes))
		return pd_fail_usage(diag, "'%.*s' is not an event; see --list",
				     PD_TEXT_ARGS(phrase->whole));
	pd_take_prefix(&text, PD_TEXT(":"));
	phrase->trailer = text.bytes ? text : name;
	return true;
}

static bool fail_unknown(const struct phrase *phrase, struct pd_diag *diag)
{
	return pd_fail_usage(diag, "%.*s: unknown event; --list shows those of this machine",
			     PD_TEXT_ARGS(phrase->whole));
}

static bool add_tracepoints(struct pd_event_specs *list, const struct phrase *phrase,
			    struct pd_diag *diag)
{
	PD_AUTO_FREE char *folder = pd_tracefs_events(&list->sources, diag);
	PD_LOCAL(pd_keyset) found = { 0 };
	PD_LOCAL(pd_buf) text = { 0 };
	size_t pattern_length = phrase->head.length + 1 + phrase->tail.length;
	uint64_t id;

	if (!folder)
		return false;
	pd_find_tracepoints(&found, folder, keep(list, phrase->head), keep(list, phrase->tail));
	PD_EACH (name, found.keys) {
		if (!pd_read_value(&text, "%s/%s/id", folder, name->bytes))
			return pd_fail_errno(diag, "%s/%s/id: cannot read", folder, name->bytes);
		if (!pd_parse_decimal(pd_buf_text(&text), &id))
			return pd_fail(diag, "%s/%s/id: not a number", folder, name->bytes);
		text.length = 0;
		pd_put_text(&text, *name);
		text.bytes[strcspn(name->bytes, "/")] = ':';
		if (!phrase->terms.bytes)
			pd_put_text(&text, pd_text_after(phrase->whole, pattern_length));
		struct pd_event_spec *event = add_event(list, pd_buf_text(&text));

		event->attr.type = PERF_TYPE_TRACEPOINT;
		event->attr.config = id;
		event->tracepoint = keep(list, *name);
		if (!pd_apply_terms(event, NULL, phrase->terms, &list->texts, diag))
			return false;
	}
	return found.keys.count || fail_unknown(phrase, diag);
}

/* Adds nothing if there is no such PMU. */
static bool add_pmu_event(struct pd_event_specs *list, const char *folder, struct pd_text name,
			  struct pd_text terms, struct pd_diag *diag)
{
	struct pd_event_spec *event = add_event(list, name);

	if (pd_pmu_describe(folder, event))
		return pd_apply_terms(event, folder, terms, &list->texts, diag);
	list->all.count--;
	return true;
}

/* A bare name stands for that event of every PMU that has it. */
static bool add_named_events(struct pd_event_specs *list, const char *devices,
			     const struct phrase *phrase, struct pd_diag *diag)
{
	PD_LOCAL(pd_keyset) pmus = { 0 };
	PD_LOCAL(pd_keyset) owners = { 0 };
	PD_AUTO_FREE char *terms =
		pd_format("%.*s%s%.*s", PD_TEXT_ARGS(phrase->head), phrase->terms.length ? "," : "",
			  PD_TEXT_ARGS(phrase->terms));

	pd_find_names(&pmus, devices, "*");
	PD_EACH (pmu, pmus.keys) {
		PD_AUTO_FREE char *folder = pd_format("%s/%s", devices, pmu->bytes);

		if (pd_pmu_has_event(folder, phrase->head))
			pd_keyset_add(&owners, pmu->bytes, pmu->length);
	}
	PD_EACH (pmu, owners.keys) {
		PD_AUTO_FREE char *folder = pd_format("%s/%s", devices, pmu->bytes);
		PD_AUTO_FREE char *full =
			pd_format("%s/%s/%.*s%.*s", pmu->bytes, terms, PD_TEXT_ARGS(phrase->tail),
				  PD_TEXT_ARGS(phrase->trailer));

		if (!add_pmu_event(list, folder,
				   owners.keys.count > 1 ? pd_text_of(full) : phrase->whole,
				   pd_text_of(terms), diag))
			return false;
	}
	return true;
}

/* Adds nothing for a name that only a tracepoint could have. */
static bool add_counters(struct pd_event_specs *list, const struct phrase *phrase,
			 struct pd_diag *diag)
{
	PD_AUTO_FREE char *devices = pd_pmus_folder(&list->sources);
	PD_AUTO_FREE char *pmu = pd_format("%s/%.*s", devices, PD_TEXT_ARGS(phrase->head));
	struct perf_event_attr generic = { 0 };
	bool is_breakpoint = pd_breakpoint_length(phrase->head);

	if (is_breakpoint && !pd_parse_breakpoint(phrase->head, &generic, diag))
		return false;
	if (is_breakpoint || pd_generic_event_named(phrase->head, &generic)) {
		struct pd_event_spec *event = add_event(list, phrase->whole);

		event->attr = generic;
		return pd_apply_terms(event, NULL, phrase->terms, &list->texts, diag);
	}
	if (phrase->terms.bytes && !phrase->tail.bytes &&
	    !add_pmu_event(list, pmu, phrase->whole, phrase->terms, diag))
		return false;
	return list->all.count > list->last_added || add_named_events(list, devices, phrase, diag);
}

/* Adds nothing for a pattern or an unknown name, unless it has a subsystem. */
static bool add_phrase(struct pd_event_specs *list, const struct phrase *phrase,
		       struct pd_buf *modifiers, struct pd_diag *diag)
{
	list->last_added = list->all.count;
	pd_put_text(modifiers, phrase->trailer);
	if (!add_counters(list, phrase, diag))
		return false;
	if (list->all.count > list->last_added) {
		pd_put_text(modifiers, phrase->tail);
		return true;
	}
	bool may_be_tracepoint = phrase->tail.length && !are_modifiers(phrase->tail);

	return !may_be_tracepoint || add_tracepoints(list, phrase, diag);
}

/* `leader` is SIZE_MAX outside a group. */
static bool add_modified(struct pd_event_specs *list, const struct phrase *phrase, size_t leader,
			 struct pd_text group_modifiers, struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) modifiers = { 0 };

	pd_put_text(&modifiers, group_modifiers);
	if (!add_phrase(list, phrase, &modifiers, diag))
		return false;
	if (list->all.count == list->last_added)
		return true;
	if (!are_modifiers(pd_buf_text(&modifiers)))
		return pd_fail_usage(
			diag,
			"%.*s: cannot use the modifiers '%s'; the modifiers are u, k, h, up to "
			"three p, P, G, H, I, D, e and S",
			PD_TEXT_ARGS(phrase->whole), pd_buf_string(&modifiers));
	if (list->all.count > MAX_EVENTS)
		return pd_fail_usage(diag, "more than %d events", MAX_EVENTS);
	for (size_t i = list->last_added; i < list->all.count; i++) {
		struct pd_event_spec *event = &list->all.items[i];

		event->leader = PD_MIN(leader, i);
		apply_modifiers(event, pd_buf_text(&modifiers), event->leader == i);
		if (event->reads_counters && !list->all.items[event->leader].reads_counters)
			return pd_fail_usage(
				diag,
				"%s: the modifier S must be on the group, or on its first "
				"event",
				event->name);
	}
	return true;
}

/* A name that is no event's stands for all of this machine's that it matches. */
static bool parse_event(struct pd_event_specs *list, struct pd_text text, size_t leader,
			struct pd_text group_modifiers, struct pd_diag *diag)
{
	PD_LOCAL(pd_keyset) matches = { 0 };
	size_t known = list->all.count;
	struct phrase phrase, match;

	if (pd_probe_length(text))
		return leader == SIZE_MAX
			       ? pd_parse_probe(add_event(list, text), list, diag)
			       : pd_fail_usage(diag, "%.*s: a probe cannot be in a group",
					       PD_TEXT_ARGS(text));
	if (!take_apart(text, &phrase, diag) ||
	    !add_modified(list, &phrase, leader, group_modifiers, diag))
		return false;
	if (list->all.count == known)
		pd_search_catalog(&matches, &list->sources, keep(list, phrase.head));
	PD_EACH (name, matches.keys) {
		PD_AUTO_FREE char *full =
			pd_format("%s%.*s", name->bytes,
				  PD_TEXT_ARGS(pd_text_after(text, phrase.head.length)));

		if (!take_apart(pd_text_of(full), &match, diag) ||
		    !add_modified(list, &match, leader, group_modifiers, diag))
			return false;
	}
	return list->all.count > known || fail_unknown(&phrase, diag);
}

/* As pd_text_split at commas, but not those between slashes or braces. Blanks are trimmed. */
static bool take_item(struct pd_text *rest, struct pd_text *item)
{
	bool in_terms = false, in_group = false;

	if (!rest->bytes)
		return false;
	*rest = pd_without_spaces(*rest);
	size_t end = pd_probe_length(*rest) ?: pd_breakpoint_length(*rest);

	for (; end < rest->length && (rest->bytes[end] != ',' || in_terms || in_group); end++) {
		in_terms ^= !in_group && rest->bytes[end] == '/';
		in_group = rest->bytes[end] == '{' || (in_group && rest->bytes[end] != '}');
	}
	*item = pd_without_spaces((struct pd_text){ rest->bytes, end });
	*rest = end < rest->length ? pd_text_after(*rest, end + 1) : (struct pd_text){ 0 };
	return true;
}

static bool parse_group(struct pd_event_specs *list, struct pd_text text, struct pd_diag *diag)
{
	struct pd_text rest = text, name = { 0 }, members = { 0 };
	size_t leader = list->all.count;

	pd_text_split(&rest, '{', &name);
	pd_text_split(&rest, '}', &members);
	if (!rest.bytes || count_of(members, '{') || (rest.length && rest.bytes[0] != ':'))
		return pd_fail_usage(diag, "%.*s: a group is written {EVENT,...}[:MODIFIERS]",
				     PD_TEXT_ARGS(text));
	rest = pd_text_after(rest, rest.length > 0);
	for (struct pd_text member; take_item(&members, &member);)
		if (!parse_event(list, member, leader, rest, diag))
			return false;
	list->all.items[leader].group = name.length ? keep(list, name) : "{anon_group}";
	return true;
}

bool pd_event_specs_parse(struct pd_event_specs *list, struct pd_text text, struct pd_diag *diag)
{
	list->last_listed = list->all.count;
	for (struct pd_text item; take_item(&text, &item);)
		if (!(count_of(item, '{') && !pd_probe_length(item)
			      ? parse_group(list, item, diag)
			      : parse_event(list, item, SIZE_MAX, PD_TEXT(""), diag)))
			return false;
	return true;
}

bool pd_event_specs_filter(struct pd_event_specs *list, const char *filter)
{
	bool has_tracepoint = false;

	for (size_t i = list->last_listed; i < list->all.count; i++) {
		struct pd_event_spec *event = &list->all.items[i];

		if (event->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		PD_AUTO_FREE char *both = event->filter
						  ? pd_format("(%s) && (%s)", event->filter, filter)
						  : pd_format("%s", filter);

		event->filter = keep(list, pd_text_of(both));
		has_tracepoint = true;
	}
	return has_tracepoint;
}
