/*
 * fields: one line cut at its tabs, and the values in its fields.
 *
 * The line is borrowed, and PD_SLACK bytes after it must be readable. A getter that meets
 * a bad value returns zero and sets `fault`, which keeps the first: parse a line, then check once.
 */
#pragma once

#include "base/block.h"
#include "lines/tabs.h"
#include "model/record.h"

/* The fields of a sample, numbered as awk numbers them. Other kinds share the first five. */
enum pd_field {
	PD_FIELD_KIND = 1,
	PD_FIELD_TIME,
	PD_FIELD_CPU,
	PD_FIELD_PID,
	PD_FIELD_TID,
	PD_FIELD_EVENT,
	PD_FIELD_PERIOD,
	PD_FIELD_MODE,
	PD_FIELD_IP,
	PD_FIELD_COMM,
	PD_FIELD_PATH,
	PD_FIELD_SYMBOL,
	PD_FIELD_STACK,
	PD_FIELD_STACK_PATHS,
	PD_FIELD_STACK_IPS,
	PD_FIELD_EXTRAS, /* all the rest */
};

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

struct pd_fields {
	struct pd_text line;
	size_t count; /* at most PD_FIELD_EXTRAS */
	uint32_t starts[PD_ROOM_FOR_STARTS];
	struct pd_names *names;
	/* PD_RECENT_NAMES zeroed ones, if names are asked for. */
	struct pd_recent_name *recent_names;
	struct pd_recent_name last_names[PD_FIELD_EXTRAS]; /* by field */
	struct {
		size_t field; /* 0: no fault */
		const char *expected;
	} fault;
};

void pd_fields_split(struct pd_fields *fields, struct pd_text line);

/* The line must have that many fields. */
static inline struct pd_text pd_field(const struct pd_fields *fields, size_t number)
{
	uint32_t start = fields->starts[number - 1];

	return (struct pd_text){ fields->line.bytes + start, fields->starts[number] - start - 1 };
}

/* That field and all after it; nothing if the line is shorter. */
static inline struct pd_text pd_fields_from(const struct pd_fields *fields, size_t number)
{
	return number > fields->count ? (struct pd_text){ 0 }
				      : pd_text_after(fields->line, fields->starts[number - 1]);
}

static inline bool pd_is_none(struct pd_text field)
{
	return field.length == 1 && field.bytes[0] == '-';
}

/* `expected` completes "field N is not ...". Returns 0. */
int pd_field_fault(struct pd_fields *fields, size_t number, const char *expected);

/* Fields 2 to 5. */
void pd_fields_get_task(struct pd_fields *fields, struct pd_record *record);
int32_t pd_field_id(struct pd_fields *fields, size_t number);
uint64_t pd_field_count(struct pd_fields *fields, size_t number);
uint64_t pd_field_hex(struct pd_fields *fields, size_t number);
enum pd_mode pd_field_mode(struct pd_fields *fields, size_t number);
/* As pd_intern_escaped, for a field or an item of this line that is not empty. */
pd_name pd_name_in_line(struct pd_fields *fields, struct pd_text text);
pd_name pd_field_name(struct pd_fields *fields, size_t number);
struct pd_build_id pd_field_build_id(struct pd_fields *fields, size_t number);

static inline bool pd_is_spelled(const struct pd_recent_name *name, struct pd_text text)
{
	return pd_blocks_equal(text, (struct pd_text){ name->spelling, name->length });
}

/* As pd_field_name, and faster for a field that is often as in the line before. */
static inline pd_name pd_field_steady_name(struct pd_fields *fields, size_t number)
{
	struct pd_text text = pd_field(fields, number);

	return PD_LIKELY(text.length && pd_is_spelled(&fields->last_names[number], text))
		       ? fields->last_names[number].name
		       : pd_field_name(fields, number);
}
