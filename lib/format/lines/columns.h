/*
 * columns: one line cut at its tabs, and the values in its fields.
 *
 * The line is borrowed, and must have slack. A getter that meets a bad value returns zero and sets
 * `fault`, which keeps the first: parse a line, then check once.
 */
#pragma once

#include "base/block.h"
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
	size_t count; /* at most PD_COLUMN_EXTRAS */
	uint32_t starts[PD_ROOM_FOR_STARTS];
	struct pd_names *names;
	/* PD_RECENT_NAMES zeroed ones, if names are asked for. */
	struct pd_recent_name *recent_names;
	struct pd_recent_name last_names[PD_COLUMN_EXTRAS]; /* by field */
	struct {
		size_t field; /* 0: no fault */
		const char *expected;
	} fault;
};

void pd_columns_split(struct pd_columns *columns, struct pd_text line);

/* The line must have that many fields. */
static inline struct pd_text pd_column(const struct pd_columns *columns, size_t number)
{
	uint32_t start = columns->starts[number - 1];

	return (struct pd_text){ columns->line.bytes + start, columns->starts[number] - start - 1 };
}

/* That field and all after it; nothing if the line is shorter. */
static inline struct pd_text pd_columns_from(const struct pd_columns *columns, size_t number)
{
	return number > columns->count ? (struct pd_text){ 0 }
				       : pd_text_after(columns->line, columns->starts[number - 1]);
}

static inline bool pd_is_none(struct pd_text field)
{
	return field.length == 1 && field.bytes[0] == '-';
}

/* `expected` completes "field N is not ...". Returns 0. */
int pd_column_fault(struct pd_columns *columns, size_t number, const char *expected);

/* Fields 2 to 5. */
void pd_columns_get_task(struct pd_columns *columns, struct pd_record *record);
int32_t pd_column_id(struct pd_columns *columns, size_t number);
uint64_t pd_column_count(struct pd_columns *columns, size_t number);
uint64_t pd_column_hex(struct pd_columns *columns, size_t number);
enum pd_mode pd_column_mode(struct pd_columns *columns, size_t number);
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

/* Faster for a field that is often as in the line before. */
static inline pd_name pd_column_steady_name(struct pd_columns *columns, size_t number)
{
	struct pd_text text = pd_column(columns, number);

	return PD_LIKELY(text.length && pd_is_spelled(&columns->last_names[number], text))
		       ? columns->last_names[number].name
	       : number == PD_COLUMN_COMM || number == PD_COLUMN_PATH
		       ? pd_column_passing_name(columns, number)
		       : pd_column_name(columns, number);
}
