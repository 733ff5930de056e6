#include "model/field.h"

#include "model/extras.h"

struct pd_field pd_field_named(struct pd_text name, struct pd_names *names)
{
	const struct pd_builtin_field *builtin = pd_builtin_fields;

	if (pd_text_is(name, "sym"))
		name = PD_TEXT("symbol");
	while (builtin->name && !pd_text_is(name, builtin->name))
		builtin++;
	return (struct pd_field){ .name = pd_intern(names, name),
				  .builtin = builtin,
				  .looks_in_input = !(builtin->traits & PD_KEEPS_NAME),
				  .memory.names = names };
}

void pd_field_release(struct pd_field *field)
{
	free(field->memory.derived.items);
	pd_buf_release(&field->memory.spelling);
}

unsigned pd_field_needs(const struct pd_field *field)
{
	return field->builtin->needs | (field->looks_in_input ? PD_NEED_EXTRAS : 0);
}

bool pd_field_find_in_input(struct pd_field *field, const struct pd_record *record,
			    struct pd_value *value)
{
	struct pd_text name = pd_name_text(field->memory.names, field->name);
	struct pd_extra extra;

	if (!pd_find_extra(record->sample.extras, name, &extra))
		return false;
	field->was_found = field->was_in_input = true;
	field->was_bare_in_input |= extra.name.length == name.length;
	*value = (struct pd_value){ pd_text_is(extra.value, "-") ? PD_MISSING : PD_HOLDS_SPELLING,
				    .spelling = extra.value };
	return true;
}

void pd_field_say_unknown(const struct pd_field *field, const char *place, struct pd_diag *diag)
{
	pd_say(diag, PD_LOSS, "%s: unknown %s '%s': no sample has the field", place,
	       strcmp(place, "--sort") ? "field" : "key",
	       pd_name_field(field->memory.names, field->name).bytes);
}
