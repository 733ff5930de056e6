#include "format/lines/columns.h"

int pd_column_fault(struct pd_columns *columns, size_t number, const char *expected)
{
	if (!columns->fault.field) {
		columns->fault.field = number;
		columns->fault.expected = expected;
	}
	return 0;
}

uint64_t pd_column_time(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	uint64_t seconds, tenths, rest;

	if (PD_LIKELY(text.length > 10 && text.bytes[text.length - 10] == '.' &&
		      pd_parse_short_decimal((struct pd_text){ text.bytes, text.length - 10 },
					     &seconds) &&
		      pd_parse_short_decimal((struct pd_text){ text.bytes + text.length - 9, 1 },
					     &tenths) &&
		      pd_parse_short_decimal(pd_text_after(text, text.length - 8), &rest)))
		return seconds * PD_NANOSECONDS + tenths * (PD_NANOSECONDS / 10) + rest;
	if (pd_is_none(text))
		return PD_NO_TIME;
	return pd_parse_scaled(text, 9, &rest)
		       ? rest
		       : (uint64_t)pd_column_fault(columns, number, "a time in seconds");
}

int32_t pd_column_id(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	uint64_t value;

	if (pd_is_none(text))
		return PD_NO_ID;
	if (PD_LIKELY(pd_parse_short_decimal(text, &value)))
		return (int32_t)value;
	bool negative = pd_text_starts(text, PD_TEXT("-"));

	if (!pd_parse_scaled(pd_text_after(text, negative), 0, &value) || value > INT32_MAX)
		return pd_column_fault(columns, number, "a cpu, pid or tid");
	return negative ? -(int32_t)value : (int32_t)value;
}

void pd_columns_get_ids(struct pd_columns *columns, struct pd_record *record)
{
	record->cpu = pd_column_id(columns, PD_COLUMN_CPU);
	record->pid = pd_column_id(columns, PD_COLUMN_PID);
	record->tid = pd_column_id(columns, PD_COLUMN_TID);
}

uint64_t pd_column_count(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	uint64_t value;

	if (PD_LIKELY(pd_parse_short_decimal(text, &value)) || pd_parse_scaled(text, 0, &value))
		return value;
	return pd_column_fault(columns, number, "a number from 0 to 2^64");
}

uint64_t pd_column_hex(struct pd_columns *columns, size_t number)
{
	uint64_t value;

	if (pd_parse_hex_with_slack(pd_column(columns, number), &value))
		return value;
	return pd_column_fault(columns, number, "a number in hex");
}

enum pd_mode pd_column_mode(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	enum pd_mode mode;

	if (pd_mode_parse(text, &mode))
		return mode;
	return pd_column_fault(columns, number, "u, k, h, gu or gk");
}

static __attribute__((noinline)) void learn_name(struct pd_names *names, struct pd_text text,
						 struct pd_recent_name *recent)
{
	pd_name name = pd_intern_escaped(names, text);
	struct pd_text field = pd_name_field(names, name);
	struct pd_text spelling = field.length == text.length ? field : pd_name_item(names, name);

	*recent = (struct pd_recent_name){ spelling.bytes, spelling.length, name };
}

static inline const struct pd_recent_name *recall(struct pd_columns *columns, struct pd_text text)
{
	struct pd_recent_name *recent = pd_recent_slot(columns, text);

	if (PD_UNLIKELY(!pd_is_spelled(recent, text)))
		learn_name(columns->names, text, recent);
	return recent;
}

pd_name pd_name_in_line(struct pd_columns *columns, struct pd_text text)
{
	return recall(columns, text)->name;
}

pd_name pd_column_name(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);

	if (PD_UNLIKELY(!text.length))
		return pd_column_fault(columns, number, "a name, or - for none");
	return recall(columns, text)->name;
}

struct pd_build_id pd_column_build_id(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	struct pd_build_id id = { 0 };

	if (!pd_is_none(text) && !pd_build_id_parse(text, &id))
		pd_column_fault(columns, number, "a build-id");
	return id;
}

/* PD_NONE if it lasts. The others stay out of the caches, as their numbers are reused. */
static inline pd_name passing_name(struct pd_columns *columns, struct pd_text text)
{
	if (PD_LIKELY(pd_is_spelled(pd_recent_slot(columns, text), text)) || pd_is_none(text) ||
	    memchr(text.bytes, '\\', text.length))
		return PD_NONE;
	pd_name name = pd_intern_passing(columns->names, text);

	return pd_name_is_passing(columns->names, name) ? name : PD_NONE;
}

pd_name pd_passing_name_in_line(struct pd_columns *columns, struct pd_text text)
{
	return passing_name(columns, text) ?: recall(columns, text)->name;
}

pd_name pd_column_passing_name(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	pd_name name = text.length ? passing_name(columns, text) : PD_NONE;

	return name ?: pd_column_name(columns, number);
}
