#include "model/field.h"

#include "base/likeness.h"
#include "model/event.h"
#include "model/extras.h"

enum {
	SEARCHES_FOR_NEAREST = 100 /* among each event's samples */
};

bool pd_is_field_name(struct pd_text name)
{
	for (size_t i = 0; i < name.length; i++)
		if ((unsigned char)name.bytes[i] <= ' ' || strchr("=\\\x7f", name.bytes[i]))
			return false;
	return name.length;
}

const struct pd_builtin_field *pd_builtin_field_named(struct pd_text name)
{
	const struct pd_builtin_field *builtin = pd_builtin_fields;

	while (builtin->name && !pd_text_is(name, builtin->name))
		builtin++;
	return builtin;
}

struct pd_field pd_field_named(struct pd_text name, struct pd_names *names)
{
	if (pd_text_is(name, "sym"))
		name = PD_TEXT("symbol");
	const struct pd_builtin_field *builtin = pd_builtin_field_named(name);

	return (struct pd_field){ .name = pd_intern(names, name),
				  .builtin = builtin,
				  .looks_in_input = !(builtin->traits & PD_KEEPS_NAME),
				  .memory.names = names };
}

void pd_field_release(struct pd_field *field)
{
	free(field->searches_for_nearest.items);
	free(field->declared_types.items);
	free(field->memory.derived.items);
	pd_buf_release(&field->memory.spelling);
}

unsigned pd_field_needs(const struct pd_field *field)
{
	return field->builtin->needs | (field->looks_in_input ? PD_NEED_EXTRAS : 0);
}

static size_t distance_to(const struct pd_field *field, struct pd_text other)
{
	return pd_edit_distance(
		pd_without_tracepoint_prefix(pd_name_text(field->memory.names, field->name)),
		pd_without_tracepoint_prefix(other));
}

static __attribute__((noinline)) void seek_nearest(struct pd_field *field,
						   const struct pd_sample *sample)
{
	struct pd_names *names = field->memory.names;
	uint8_t *searches = PD_SLOT(field->searches_for_nearest, sample->event);
	struct pd_extra extra;

	if (*searches == SEARCHES_FOR_NEAREST)
		return;
	++*searches;
	for (struct pd_text rest = sample->extras; pd_take_extra(&rest, &extra);)
		if (!field->nearest ||
		    distance_to(field, extra.name) <
			    distance_to(field, pd_name_text(names, field->nearest)))
			field->nearest = pd_intern(names, extra.name);
}

/* `bare` is the name without its prefix. */
static __attribute__((noinline)) enum pd_type
type_in_tracepoint(struct pd_field *field, const struct pd_record *record, struct pd_text bare)
{
	uint8_t *known = PD_SLOT(field->declared_types, pd_details_of_event(record));

	if (PD_UNLIKELY(!*known)) {
		struct pd_text details =
			pd_name_text(field->memory.names, pd_details_of_event(record));

		*known = 1 + (pd_text_is_among(bare, pd_event_detail(details, PD_EVENT_ADDRESSES))
				      ? PD_TYPE_ADDRESS
			      : pd_text_is_among(bare, pd_event_detail(details, PD_EVENT_TEXTS))
				      ? PD_TYPE_TEXT
				      : PD_TYPE_UNDECLARED);
	}
	return *known - 1;
}

/* `name` is as the sample has it. */
static inline enum pd_type type_in_input(struct pd_field *field, const struct pd_record *record,
					 struct pd_text name)
{
	if (pd_take_prefix(&name, PD_TRACEPOINT_PREFIX))
		return type_in_tracepoint(field, record, name);
	/* Totals keep such a field as name=value, and an address must not be taken for decimal. */
	if (record->sample.is_total && field->builtin->source &&
	    field->builtin->type == PD_TYPE_ADDRESS)
		return PD_TYPE_ADDRESS;
	return field->builtin->type == PD_TYPE_LIST ? PD_TYPE_TEXT
	       : field->builtin->get                ? PD_TYPE_UNDECLARED
						    : field->builtin->type;
}

bool pd_field_find_in_input(struct pd_field *field, const struct pd_record *record,
			    struct pd_value *value)
{
	struct pd_text name = pd_name_text(field->memory.names, field->name);
	struct pd_extra extra;

	if (!pd_find_extra(record->sample.extras, name, &extra)) {
		if (pd_field_is_unknown(field))
			seek_nearest(field, &record->sample);
		return false;
	}
	field->was_found = field->was_in_input = true;
	field->was_bare_in_input |= extra.name.length == name.length;
	field->type = type_in_input(field, record, extra.name);
	*value = pd_text_is(extra.value, "-") ? (struct pd_value){ 0 }
					      : pd_value_spelled(extra.value, field->type);
	return true;
}

struct pd_value pd_field_value_from_either(struct pd_field *field, const struct pd_record *record)
{
	struct pd_value value = { 0 };
	/* A total's count= is in the input too, though not among its extras. */
	bool is_given = record->sample.is_total && pd_field_is(field, "count");

	if ((!is_given && pd_field_find_in_input(field, record, &value)) || !field->builtin->get)
		return value;
	return pd_field_builtin_value(field, record);
}

void pd_field_say_absent(const struct pd_field *field, const char *place, enum pd_level level,
			 struct pd_diag *diag)
{
	struct pd_text name = pd_name_field(field->memory.names, field->name);
	const char *nearest =
		field->nearest ? pd_name_text(field->memory.names, field->nearest).bytes : "time";
	const char *remedy = field->builtin->remedy;

	if (!pd_field_is_unknown(field)) {
		pd_say(diag, level, "%s: no sample has the field '%s'%s%s", place, name.bytes,
		       remedy ? "; " : "", remedy ? remedy : "");
		return;
	}
	for (const struct pd_builtin_field *builtin = pd_builtin_fields; builtin->name; builtin++)
		/* What only some inputs have was weighed among this one's names. */
		if (!(builtin->traits & PD_IF_RECORDED) &&
		    distance_to(field, pd_text_of(builtin->name)) <
			    distance_to(field, pd_text_of(nearest)))
			nearest = builtin->name;
	PD_AUTO_FREE char *guess = pd_format(
		distance_to(field, pd_text_of(nearest)) <=
				(pd_without_tracepoint_prefix(name).length + 1) / 2
			? "; did you mean '%s'?"
			: "; the nearest is '%s', and pd-cat --list-fields FILE shows all",
		nearest);

	pd_say(diag, level, "%s: no sample has the field '%s'%s", place, name.bytes, guess);
}
