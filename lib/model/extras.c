#include "model/extras.h"

#include "base/block.h"

bool pd_take_extra(struct pd_text *extras, struct pd_extra *extra)
{
	while (pd_text_split(extras, '\t', &extra->value))
		if (pd_text_split(&extra->value, '=', &extra->name) && extra->value.bytes)
			return true;
	return false;
}

/* Names are short, and most differ at once, so this is faster than memcmp. */
static inline bool is_named(struct pd_text field, struct pd_text name)
{
	if (field.length <= name.length || field.bytes[name.length] != '=')
		return false;
	for (size_t i = 0; i < name.length; i++)
		if (field.bytes[i] != name.bytes[i])
			return false;
	return true;
}

static struct pd_extra parts_of(struct pd_text field, size_t name_length)
{
	return (struct pd_extra){ { field.bytes, name_length },
				  pd_text_after(field, name_length + strlen("=")) };
}

static __attribute__((noinline)) bool search(struct pd_text extras, struct pd_text name,
					     struct pd_extra *found)
{
	size_t prefix = PD_TRACEPOINT_PREFIX.length;

	*found = (struct pd_extra){ 0 };
	for (struct pd_text field; name.length && pd_text_split(&extras, '\t', &field);) {
		if (is_named(field, name)) {
			*found = parts_of(field, name.length);
			return true;
		}
		if (!found->name.length && pd_text_starts(field, PD_TRACEPOINT_PREFIX) &&
		    is_named(pd_text_after(field, prefix), name))
			*found = parts_of(field, prefix + name.length);
	}
	return found->name.length;
}

bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_extra *found)
{
	if (!name.length || extras.length < name.length + 1 + PD_BLOCK || !is_named(extras, name))
		return search(extras, name, found);
	/* The first field, such as a span's call, is the usual one to ask for. */
	unsigned tabs = PD_BLOCK_BITS(PD_BLOCK_AT(extras.bytes + name.length + 1) == '\t');

	if (!tabs)
		return search(extras, name, found);
	extras.length = name.length + 1 + __builtin_ctz(tabs);
	*found = parts_of(extras, name.length);
	return true;
}
