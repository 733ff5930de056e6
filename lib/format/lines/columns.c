#include "format/lines/columns.h"

#include "base/block.h"

_Static_assert((int)PD_MOST_STARTS == PD_COLUMN_EXTRAS, "the last field found is the extras");

void pd_columns_split(struct pd_columns *columns, struct pd_text line)
{
	size_t count = pd_find_fields(line, columns->starts);

	columns->starts[0] = 0;
	columns->line = line;
	columns->count = PD_MIN(count, PD_COLUMN_EXTRAS);
	columns->starts[columns->count] = line.length + 1;
	columns->fault.field = 0;
}

int pd_column_fault(struct pd_columns *columns, size_t number, const char *expected)
{
	if (!columns->fault.field) {
		columns->fault.field = number;
		columns->fault.expected = expected;
	}
	return 0;
}

/* One to eight digits, all at once. False for anything else. */
static inline bool parse_short(const char *digits, size_t length, uint64_t *value)
{
	if (length - 1 > 7)
		return false;
	uint64_t word = (le64toh(PD_LOAD(uint64_t, digits)) ^ PD_EVERY_BYTE('0'))
			<< 8 * (8 - length);

	if ((word | (word + PD_EVERY_BYTE(6))) & PD_EVERY_BYTE(0xf0))
		return false;
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	*value = (uint32_t)(word * 10000 + (word >> 32));
	return true;
}

static uint64_t get_time(struct pd_columns *columns)
{
	struct pd_text text = pd_column(columns, PD_COLUMN_TIME);
	uint64_t seconds, tenths, rest;

	if (PD_LIKELY(text.length > 10 && text.bytes[text.length - 10] == '.' &&
		      parse_short(text.bytes, text.length - 10, &seconds) &&
		      parse_short(text.bytes + text.length - 9, 1, &tenths) &&
		      parse_short(text.bytes + text.length - 8, 8, &rest)))
		return seconds * PD_NANOSECONDS + tenths * (PD_NANOSECONDS / 10) + rest;
	if (pd_is_none(text))
		return PD_NO_TIME;
	return pd_parse_scaled(text, 9, &rest)
		       ? rest
		       : (uint64_t)pd_column_fault(columns, PD_COLUMN_TIME, "a time in seconds");
}

inline int32_t pd_column_id(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	uint64_t value;

	if (pd_is_none(text))
		return PD_NO_ID;
	if (PD_LIKELY(parse_short(text.bytes, text.length, &value)))
		return (int32_t)value;
	bool negative = pd_text_starts(text, PD_TEXT("-"));

	if (!pd_parse_scaled(pd_text_after(text, negative), 0, &value) || value > INT32_MAX)
		return pd_column_fault(columns, number, "a cpu, pid or tid");
	return negative ? -(int32_t)value : (int32_t)value;
}

void pd_columns_get_task(struct pd_columns *columns, struct pd_record *record)
{
	record->time = get_time(columns);
	record->cpu = pd_column_id(columns, PD_COLUMN_CPU);
	record->pid = pd_column_id(columns, PD_COLUMN_PID);
	record->tid = pd_column_id(columns, PD_COLUMN_TID);
}

uint64_t pd_column_count(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);
	uint64_t value;

	if (PD_LIKELY(parse_short(text.bytes, text.length, &value)) ||
	    pd_parse_scaled(text, 0, &value))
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

	if (PD_LIKELY(pd_text_is(text, "u")))
		return PD_MODE_USER;
	if (pd_text_is(text, "k"))
		return PD_MODE_KERNEL;
	if (pd_mode_parse(text, &mode))
		return mode;
	return pd_column_fault(columns, number, "u, k, h, gu or gk");
}

/* From three words of the text, with no branch. A collision only costs the full look-up. */
static inline struct pd_recent_name *recent_slot(struct pd_columns *columns, struct pd_text text)
{
	size_t last = text.length > 8 ? text.length - 8 : 0;
	unsigned beyond = 8 * (8 - (text.length - last));
	uint64_t sum = text.length;

	for (size_t i = 0; i < 3; i++)
		sum = (sum + (le64toh(PD_LOAD(uint64_t, text.bytes + last * i / 2)) << beyond >>
			      beyond)) *
		      UINT64_C(0x9e3779b97f4a7c15);
	return &columns->recent_names[sum >> (64 - PD_RECENT_NAME_BITS)];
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
	struct pd_recent_name *recent = recent_slot(columns, text);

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
	columns->last_names[number] = *recall(columns, text);
	return columns->last_names[number].name;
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
	if (PD_LIKELY(pd_is_spelled(recent_slot(columns, text), text)) || pd_is_none(text) ||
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
