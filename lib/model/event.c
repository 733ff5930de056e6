#include "model/event.h"

#include "model/extras.h"
#include "model/waiting.h"

static bool is_modifier(char letter)
{
	return letter && strchr("ukhpPGHSDIWebR", letter);
}

struct pd_text pd_event_without_modifiers(struct pd_text name)
{
	struct pd_text bare = name;

	while (bare.length && is_modifier(bare.bytes[bare.length - 1]))
		bare.length--;
	if (pd_text_ends(bare, PD_TEXT(":")))
		return (struct pd_text){ bare.bytes, bare.length - 1 };
	return pd_text_ends(bare, PD_TEXT("/")) ? bare : name;
}

static bool holds(struct pd_text text, struct pd_text part)
{
	return memmem(text.bytes, text.length, part.bytes, part.length);
}

struct pd_text pd_event_stem(struct pd_text name)
{
	struct pd_text rest = pd_event_without_modifiers(name), outside = rest, terms, first;

	/* These terms say which event it is. */
	if (holds(rest, PD_TEXT("event=")) || holds(rest, PD_TEXT("config=")))
		return rest;
	if (!pd_text_split(&rest, '/', &outside) || !pd_text_split(&rest, '/', &terms) ||
	    !pd_text_split(&terms, ',', &first) || !first.length ||
	    memchr(first.bytes, '=', first.length))
		return outside;
	return pd_event_without_modifiers(first);
}

/* A second event of one name, such as "cycles:u#2", is of the same kind as the first. */
static struct pd_text kind_of(struct pd_text name)
{
	const char *mark = memrchr(name.bytes, '#', name.length);
	uint64_t ordinal;

	if (mark && pd_parse_decimal(pd_text_after(name, mark + 1 - name.bytes), &ordinal))
		name.length = mark - name.bytes;
	return pd_event_stem(name);
}

bool pd_event_is_clock(struct pd_text name)
{
	struct pd_text stem = kind_of(name);

	return pd_text_is(stem, "cpu-clock") || pd_text_is(stem, "task-clock");
}

bool pd_event_is_perfs_off_cpu(struct pd_text name)
{
	return pd_text_is(kind_of(name), "offcpu-time");
}

struct pd_text pd_event_detail(struct pd_text details, const char *name)
{
	struct pd_extra detail;

	while (pd_take_extra(&details, &detail))
		if (pd_text_is(detail.name, name))
			return detail.value;
	return PD_TEXT("");
}

struct pd_text pd_event_unit(struct pd_text name, struct pd_text details)
{
	struct pd_text unit = pd_event_detail(details, PD_EVENT_UNIT);
	struct pd_text type = pd_event_detail(details, "type");
	struct pd_text config = pd_event_detail(details, "config");

	if (unit.length)
		return pd_text_is(unit, PD_UNIT_COUNT) ? PD_TEXT("") : unit;
	/* The kernel's software events 0 and 1 are its clocks. Other streams have only a name. */
	bool is_clock = pd_text_is(type, "1") && config.length
				? pd_text_is_among(config, PD_TEXT("0,1"))
				: pd_event_is_clock(name);

	return is_clock || pd_event_is_perfs_off_cpu(name) ? PD_TEXT(PD_UNIT_NANOSECONDS) : unit;
}

bool pd_event_is_tracepoint(struct pd_text name)
{
	struct pd_text stem = kind_of(name);

	return holds(stem, PD_TEXT(":")) && !pd_text_starts(stem, PD_TEXT("mem:"));
}

struct pd_text pd_event_without_pmu(struct pd_text name)
{
	size_t start = pd_event_stem(name).bytes - name.bytes;

	return start ? pd_text_after(name, start) : PD_TEXT("");
}

struct pd_text pd_event_without_subsystem(struct pd_text name)
{
	struct pd_text rest = pd_event_stem(name), subsystem;

	pd_text_split(&rest, ':', &subsystem);
	return pd_event_is_tracepoint(name) && rest.bytes ? rest : PD_TEXT("");
}

static bool measures_cpu_time(struct pd_text name)
{
	struct pd_text stem = kind_of(name);

	return pd_text_is(stem, "cycles") || pd_text_is(stem, "cpu-cycles") ||
	       pd_event_is_clock(name);
}

/* Those that --off-cpu adds come after the events that were asked for. */
static int rank_of(struct pd_text name)
{
	return measures_cpu_time(name)          ? 0
	       : pd_text_is(name, PD_OFF_CPU)   ? 2
	       : pd_text_is(name, PD_UNSAMPLED) ? 3
						: 1;
}

int pd_event_compare(struct pd_text a, struct pd_text b)
{
	int order = PD_ORDER(rank_of(a), rank_of(b));

	return order ? order : pd_text_compare(a, b);
}
