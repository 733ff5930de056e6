#include "model/extras.h"

bool pd_take_extra(struct pd_text *extras, struct pd_extra *extra)
{
	while (pd_text_split(extras, '\t', &extra->value))
		if (pd_text_split(&extra->value, '=', &extra->name) && extra->value.bytes)
			return true;
	return false;
}

static bool is_named(struct pd_text field, struct pd_text name)
{
	return field.length > name.length && field.bytes[name.length] == '=' &&
	       pd_text_starts(field, name);
}

bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_extra *found)
{
	struct pd_text field;

	*found = (struct pd_extra){ 0 };
	while (found->name.length != name.length && pd_text_split(&extras, '\t', &field))
		if (is_named(field, name) ||
		    (!found->name.length && pd_text_starts(field, PD_TRACEPOINT_PREFIX) &&
		     is_named(pd_text_after(field, PD_TRACEPOINT_PREFIX.length), name)))
			pd_take_extra(&field, found);
	return found->name.length;
}
