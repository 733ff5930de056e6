/*
 * columns: splits one line at its tabs, and parses the values in its fields.
 *
 * The line is borrowed, and must have slack. A getter that meets a bad value returns zero and sets
 * `fault`, which keeps the first: parse a line, then check once.
 */
#pragma once

#include "base/map.h"
#include "base/short_numbers.h"
#include "format/lines/tabs.h"
#include "model/builtin_fields.h"

#define PD_LINES_VERSION "1"

enum {
	PD_RECENT_NAME_BITS = 14,
	PD_RECENT_NAMES = 1 << PD_RECENT_NAME_BITS,
};

struct pd_recent_name {
	const char *spelling;
	uint32_t length;
	pd_name name;
};

struct pd_columns {
	struct pd_text line;
	struct pd_field_starts fields;
	struct pd_names *names;
	/* If names are to be parsed, points to PD_RECENT_NAMES zeroed entries. */
	struct pd_recent_name *recent_names;
	struct {
		size_t field; /* 0: no fault */
		const char *expected;
	} fault;
};

/* Takes the text's first line. */
static inline void pd_columns_split(struct pd_columns *columns, struct pd_text text)
{
	columns->line.bytes = text.bytes;
	columns->line.length = pd_find_fields(text, &columns->fields);
	columns->fault.field = 0;
}

/* Fields `first` to `last`, with the tabs between them. The line must have that many. */
static inline struct pd_text pd_column_run(const struct pd_columns *columns, size_t first,
					   size_t last)
{
	uint32_t start = columns->fields.starts[first - 1];

	return (struct pd_text){ columns->line.bytes + start,
				 columns->fields.starts[last] - start - 1 };
}

static inline struct pd_text pd_column(const struct pd_columns *columns, size_t number)
{
	return pd_column_run(columns, number, number);
}

/* That field and all after it; nothing if the line is shorter. */
static inline struct pd_text pd_columns_from(const struct pd_columns *columns, size_t number)
{
	return number > columns->fields.count
		       ? (struct pd_text){ 0 }
		       : pd_text_after(columns->line, columns->fields.starts[number - 1]);
}

static inline bool pd_is_none(struct pd_text field)
{
	return field.length == 1 && field.bytes[0] == '-';
}

/* `expected` completes "field N is not ...". Returns 0. */
int pd_column_fault(struct pd_columns *columns, size_t number, const char *expected);

uint64_t pd_column_time(struct pd_columns *columns, size_t number);
int32_t pd_column_id(struct pd_columns *columns, size_t number);
uint64_t pd_column_count(struct pd_columns *columns, size_t number);
uint64_t pd_column_hex(struct pd_columns *columns, size_t number);
enum pd_mode pd_column_mode(struct pd_columns *columns, size_t number);
/* Fields 3 to 5. */
void pd_columns_get_ids(struct pd_columns *columns, struct pd_record *record);
/* As pd_intern_escaped, for a field or an item of this line that is not empty. */
pd_name pd_name_in_line(struct pd_columns *columns, struct pd_text text);
pd_name pd_column_name(struct pd_columns *columns, size_t number);
/* The same two for a path or a comm, which may be a passing name. */
pd_name pd_passing_name_in_line(struct pd_columns *columns, struct pd_text text);
pd_name pd_column_passing_name(struct pd_columns *columns, size_t number);
struct pd_build_id pd_column_build_id(struct pd_columns *columns, size_t number);

static inline bool pd_is_spelled(const struct pd_recent_name *name, struct pd_text text)
{
	return pd_equal_with_slack(text, (struct pd_text){ name->spelling, name->length });
}

/* From three words of the text. A collision only costs the full look-up. */
PD_INLINE struct pd_recent_name *pd_recent_slot(const struct pd_columns *columns,
						struct pd_text text)
{
	uint64_t sum = le64toh(PD_LOAD(uint64_t, text.bytes));

	if (text.length < sizeof(sum)) {
		sum &= (UINT64_C(1) << 8 * text.length) - 1;
	} else {
		size_t last = text.length - sizeof(sum);

		sum = (sum + last) * PD_SCATTER + PD_LOAD(uint64_t, text.bytes + last / 2);
		sum = (sum ^ sum >> 32) * PD_SCATTER + PD_LOAD(uint64_t, text.bytes + last);
	}
	return &columns->recent_names[sum * PD_SCATTER >> (64 - PD_RECENT_NAME_BITS)];
}

/* As pd_column_name or pd_column_passing_name, and faster for a name that was seen before. */
PD_INLINE pd_name pd_column_common_name(struct pd_columns *columns, size_t number, bool may_pass)
{
	struct pd_text text = pd_column(columns, number);
	const struct pd_recent_name *recent = pd_recent_slot(columns, text);

	if (PD_LIKELY(text.length && pd_is_spelled(recent, text)))
		return recent->name;
	return may_pass ? pd_column_passing_name(columns, number) : pd_column_name(columns, number);
}
