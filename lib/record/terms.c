#include "record/terms.h"

#include "record/branch_kinds.h"

#include <inttypes.h>

enum {
	DEFAULT_STACK_SIZE = 8192,
	MAX_STACK_SIZE = 65528,
};

struct term_parser {
	struct pd_event_spec *event;
	const char *pmu_folder;
	const char *event_name;
	struct pd_keyset needed, given; /* keys that a named event leaves to the user, as "?" */
	struct pd_arena *texts;
	struct pd_diag *diag;
};

char *pd_pmus_folder(const struct pd_event_sources *sources)
{
	return pd_format("%s/bus/event_source/devices", sources->sysfs ?: "/sys");
}

bool pd_pmu_describe(const char *pmu_folder, struct pd_event_spec *event)
{
	PD_LOCAL(pd_buf) value = { 0 };
	uint64_t type;

	if (!pd_read_value(&value, "%s/type", pmu_folder) ||
	    !pd_parse_decimal(pd_buf_text(&value), &type))
		return false;
	event->attr.type = type;
	if ((pd_read_value(&value, "%s/cpumask", pmu_folder) ||
	     pd_read_value(&value, "%s/cpus", pmu_folder)) &&
	    !pd_parse_cpus(pd_buf_text(&value), &event->cpus))
		pd_numbers_release(&event->cpus);
	return true;
}

/* Files such as NAME.scale and NAME.unit describe an event and are none. */
static bool read_named_event(struct pd_buf *terms, const char *pmu_folder, struct pd_text name)
{
	return !pd_text_ends(name, PD_TEXT(".scale")) && !pd_text_ends(name, PD_TEXT(".unit")) &&
	       !pd_text_ends(name, PD_TEXT(".per-pkg")) &&
	       !pd_text_ends(name, PD_TEXT(".snapshot")) &&
	       pd_read_value(terms, "%s/events/%.*s", pmu_folder, PD_TEXT_ARGS(name));
}

bool pd_pmu_has_event(const char *pmu_folder, struct pd_text name)
{
	PD_LOCAL(pd_buf) terms = { 0 };

	return read_named_event(&terms, pmu_folder, name);
}

static bool parse_stack_size(struct pd_text text, uint32_t *size, struct pd_diag *diag)
{
	uint64_t bytes;

	if (!pd_parse_size(text, &bytes) || !bytes || bytes > MAX_STACK_SIZE)
		return pd_fail_usage(diag, "'%.*s' is not a stack size from 1 to %d bytes",
				     PD_TEXT_ARGS(text), MAX_STACK_SIZE);
	*size = (bytes + 7) & ~7;
	return true;
}

bool pd_parse_call_graph(struct pd_text text, struct pd_sampling *sampling, struct pd_diag *diag)
{
	if (pd_text_is(text, "fp")) {
		sampling->call_graph = PD_CALL_GRAPH_FP;
	} else if (pd_text_is(text, "no")) {
		sampling->call_graph = PD_CALL_GRAPH_NONE;
	} else if (pd_text_is(text, "lbr")) {
		sampling->call_graph = PD_CALL_GRAPH_LBR;
	} else if (pd_text_is(text, "dwarf")) {
		sampling->call_graph = PD_CALL_GRAPH_DWARF;
		sampling->stack_size = sampling->stack_size ?: DEFAULT_STACK_SIZE;
	} else if (pd_take_prefix(&text, PD_TEXT("dwarf,"))) {
		sampling->call_graph = PD_CALL_GRAPH_DWARF;
		return parse_stack_size(text, &sampling->stack_size, diag);
	} else {
		return pd_fail_usage(
			diag, "'%.*s' is not a kind of call graph: use fp, lbr or dwarf[,BYTES]",
			PD_TEXT_ARGS(text));
	}
	return true;
}

bool pd_parse_term_number(struct pd_text text, uint64_t *number)
{
	return pd_text_starts(text, PD_TEXT("0x")) ? pd_parse_hex(text, number)
						   : pd_parse_decimal(text, number);
}

static bool parse_value(struct term_parser *parser, struct pd_text key, struct pd_text value,
			uint64_t *number)
{
	if (pd_parse_term_number(value, number))
		return true;
	return pd_fail_usage(parser->diag, "%s: %.*s: '%.*s' is not a number", parser->event_name,
			     PD_TEXT_ARGS(key), PD_TEXT_ARGS(value));
}

static __u64 *config_named(struct perf_event_attr *attr, struct pd_text name)
{
	if (pd_text_is(name, "config"))
		return &attr->config;
	if (pd_text_is(name, "config1"))
		return &attr->config1;
	return pd_text_is(name, "config2") ? &attr->config2 : NULL;
}

/* A format such as "config:0-7,32-35" gives the bits of a value their places, lowest first. */
static __u64 *parse_format(struct perf_event_attr *attr, struct pd_text format, uint64_t *mask)
{
	struct pd_text field = { 0 };
	uint64_t first, last;

	pd_text_split(&format, ':', &field);
	*mask = 0;
	for (struct pd_text range; pd_text_split(&format, ',', &range);) {
		if (!pd_parse_range(range, &first, &last) || last > 63)
			return NULL;
		*mask |= UINT64_MAX >> (63 - (last - first)) << first;
	}
	return *mask ? config_named(attr, field) : NULL;
}

static bool apply_format(struct term_parser *parser, struct pd_text key, struct pd_text format,
			 struct pd_text value)
{
	uint64_t mask, number;
	__u64 *config = parse_format(&parser->event->attr, format, &mask);

	if (!config)
		return pd_fail_usage(parser->diag, "%s/format/%.*s: cannot use the format '%.*s'",
				     parser->pmu_folder, PD_TEXT_ARGS(key), PD_TEXT_ARGS(format));
	if (!parse_value(parser, key, value, &number))
		return false;
	uint64_t most = UINT64_MAX >> (64 - __builtin_popcountll(mask));

	if (number > most)
		return pd_fail_usage(parser->diag, "%s: %.*s is at most 0x%" PRIx64,
				     parser->event_name, PD_TEXT_ARGS(key), most);
	for (*config &= ~mask; mask; mask &= mask - 1, number >>= 1)
		*config |= number & 1 ? mask & -mask : 0;
	return true;
}

static bool apply_rate(struct term_parser *parser, struct pd_text key, struct pd_text value)
{
	struct pd_sampling *sampling = &parser->event->sampling;
	bool is_period = pd_text_is(key, "period");
	uint64_t rate;

	if (!parse_value(parser, key, value, &rate))
		return false;
	if (!rate || rate > INT64_MAX)
		return pd_fail_usage(parser->diag, "%s: %.*s must be from 1 to %" PRId64,
				     parser->event_name, PD_TEXT_ARGS(key), INT64_MAX);
	sampling->period = is_period ? rate : 0;
	sampling->frequency = is_period ? 0 : rate;
	return true;
}

static bool apply_name(struct term_parser *parser, struct pd_text name)
{
	if (name.length >= 2 && name.bytes[0] == '\'' && pd_text_ends(name, PD_TEXT("'")))
		name = (struct pd_text){ name.bytes + 1, name.length - 2 };
	if (!name.length)
		return pd_fail_usage(parser->diag, "%s: the name is empty", parser->event_name);
	parser->event->name = pd_arena_copy(parser->texts, name.bytes, name.length);
	return true;
}

static bool fail_unknown_term(struct term_parser *parser, struct pd_text key)
{
	PD_LOCAL(pd_keyset) formats = { 0 };
	PD_LOCAL(pd_buf) known = { 0 };

	if (parser->pmu_folder) {
		PD_AUTO_FREE char *folder = pd_format("%s/format", parser->pmu_folder);

		pd_find_names(&formats, folder, "*");
	}
	PD_EACH (name, formats.keys)
		pd_putf(&known, "%s, ", name->bytes);
	return pd_fail_usage(
		parser->diag,
		"%s: unknown term '%.*s'; the terms are %sconfig, config1, config2, period, "
		"freq, name, branch_type, call-graph and stack-size",
		parser->event_name, PD_TEXT_ARGS(key), pd_buf_string(&known));
}

static bool apply_term(struct term_parser *parser, struct pd_text key, struct pd_text value)
{
	PD_LOCAL(pd_buf) format = { 0 };
	struct pd_event_spec *event = parser->event;
	__u64 *config = config_named(&event->attr, key);
	uint64_t number;

	if (pd_text_is(key, "period") || pd_text_is(key, "freq"))
		return apply_rate(parser, key, value);
	if (pd_text_is(key, "name"))
		return apply_name(parser, value);
	if (pd_text_is(key, "call-graph"))
		return pd_parse_call_graph(value, &event->sampling, parser->diag);
	if (pd_text_is(key, "branch_type"))
		return pd_parse_branch_kinds(value, &event->sampling, parser->diag);
	if (pd_text_is(key, "stack-size"))
		return parse_stack_size(value, &event->sampling.stack_size, parser->diag);
	if (config) {
		if (!parse_value(parser, key, value, &number))
			return false;
		*config = number;
		return true;
	}
	if (parser->pmu_folder &&
	    pd_read_value(&format, "%s/format/%.*s", parser->pmu_folder, PD_TEXT_ARGS(key)))
		return apply_format(parser, key, pd_buf_text(&format), value);
	if (parser->pmu_folder && pd_text_starts(key, PD_TEXT("r")) &&
	    pd_parse_hex(pd_text_after(key, 1), &number)) {
		event->attr.config = number;
		return true;
	}
	return fail_unknown_term(parser, key);
}

/* KEY=VALUE, or KEY for KEY=1. */
static bool apply_item(struct term_parser *parser, struct pd_text item)
{
	struct pd_text key = { 0 };

	pd_text_split(&item, '=', &key);
	if (pd_text_is(item, "?")) {
		pd_keyset_add(&parser->needed, key.bytes, key.length);
		return true;
	}
	pd_keyset_add(&parser->given, key.bytes, key.length);
	return apply_term(parser, key, item.bytes ? item : PD_TEXT("1"));
}

static bool apply_named_event(struct term_parser *parser, struct pd_text terms)
{
	for (struct pd_text item; pd_text_split(&terms, ',', &item);)
		if (!apply_item(parser, item))
			return false;
	return true;
}

/* Named events come first, so that the other terms override theirs wherever they stand. */
static bool apply_pass(struct term_parser *parser, struct pd_text terms, bool named_events)
{
	PD_LOCAL(pd_buf) definition = { 0 };

	for (struct pd_text item; terms.length && pd_text_split(&terms, ',', &item);) {
		item = pd_without_blanks(item);
		bool is_named = parser->pmu_folder &&
				read_named_event(&definition, parser->pmu_folder, item);

		if (is_named == named_events &&
		    !(is_named ? apply_named_event(parser, pd_buf_text(&definition))
			       : apply_item(parser, item)))
			return false;
	}
	return true;
}

static bool check_needed(struct term_parser *parser)
{
	PD_EACH (key, parser->needed.keys)
		if (pd_keyset_find(&parser->given, key->bytes, key->length) == PD_NO_KEY)
			return pd_fail_usage(parser->diag, "%s: needs the term %s=VALUE",
					     parser->event_name, key->bytes);
	return true;
}

bool pd_apply_terms(struct pd_event_spec *event, const char *pmu_folder, struct pd_text terms,
		    struct pd_arena *texts, struct pd_diag *diag)
{
	struct term_parser parser = { .event = event,
				      .pmu_folder = pmu_folder,
				      .event_name = event->name,
				      .texts = texts,
				      .diag = diag };
	bool is_good = apply_pass(&parser, terms, true) && apply_pass(&parser, terms, false) &&
		       check_needed(&parser);

	pd_keyset_release(&parser.needed);
	pd_keyset_release(&parser.given);
	return is_good;
}
