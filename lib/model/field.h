/*
 * field: a name that the user gave, bound to a built-in field or to one in the input.
 *
 * Which fields an input has is known only once it has been read, so any name can be bound. The
 * caller owns the field, which borrows the names.
 */
#pragma once

#include "base/diag.h"
#include "model/builtin_fields.h"

struct pd_field {
	pd_name name;
	const struct pd_builtin_field *builtin; /* never NULL; has no name if pd knows none */
	bool looks_in_input;
	/* What samples have shown so far. */
	bool was_found, was_in_input, was_bare_in_input; /* the last: without a tracepoint's f. */
	enum pd_type type;                               /* of the last value in the input */
	pd_name nearest; /* the most similar name in the input, until this one is found */
	PD_VEC(uint8_t) searches_for_nearest; /* by event */
	PD_VEC(uint8_t) declared_types;       /* by the event's details: an enum pd_type plus one */
	struct pd_field_memory memory;
};

/* Whether a line could have a name=value field of that name. */
bool pd_is_field_name(struct pd_text name);
/* Returns the table's final, nameless row if pd knows no such field. */
const struct pd_builtin_field *pd_builtin_field_named(struct pd_text name);
struct pd_field pd_field_named(struct pd_text name, struct pd_names *names);
void pd_field_release(struct pd_field *field);
/* A set of enum pd_needs. */
unsigned pd_field_needs(const struct pd_field *field);

static inline bool pd_field_is(const struct pd_field *field, const char *name)
{
	return pd_text_is(pd_name_text(field->memory.names, field->name), name);
}

/* Whether only some events can be expected to have it. */
static inline bool pd_field_is_optional(const struct pd_field *field)
{
	return !field->builtin->get || field->builtin->traits & PD_IF_RECORDED ||
	       field->was_in_input;
}

/* False if the sample has no field of that name among its extras. */
bool pd_field_find_in_input(struct pd_field *field, const struct pd_record *record,
			    struct pd_value *value);

static inline struct pd_value pd_field_builtin_value(struct pd_field *field,
						     const struct pd_record *record)
{
	struct pd_value value = field->builtin->get(record, &field->memory);

	value.type = field->builtin->type;
	field->was_found |= value.holding != PD_HOLDS_NOTHING;
	return value;
}

struct pd_value pd_field_value_from_either(struct pd_field *field, const struct pd_record *record);

/* Borrowed until the next call. */
static inline struct pd_value pd_field_value(struct pd_field *field, const struct pd_record *record)
{
	return field->looks_in_input ? pd_field_value_from_either(field, record)
				     : pd_field_builtin_value(field, record);
}

/* Neither pd nor any sample so far has a field of that name. */
static inline bool pd_field_is_unknown(const struct pd_field *field)
{
	return !field->builtin->name && !field->was_found;
}

/*
 * Reports that no sample had the field, and suggests the nearest name if it is unknown. `place`
 * says where the user named it.
 */
void pd_field_say_absent(const struct pd_field *field, const char *place, enum pd_level level,
			 struct pd_diag *diag);
