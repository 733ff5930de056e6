#include "stream/spans/joined_fields.h"

#include "model/extras.h"

#define CALL PD_TEXT("call=")

enum {
	MOST_COMPARED = 256 /* of an end's fields; any more are taken to clash */
};

/* Spans of many events share one #event line, so an address has to show what it is. */
static void put_field(struct pd_buf *out, struct pd_text prefix, struct pd_extra field,
		      struct pd_text addresses)
{
	struct pd_text bare = pd_without_tracepoint_prefix(field.name);

	pd_put_char(out, '\t');
	pd_put_text(out, prefix);
	pd_put(out, field.name.bytes, field.name.length + strlen("="));
	if (addresses.length && bare.length < field.name.length &&
	    pd_text_is_among(bare, addresses) && !pd_text_starts(field.value, PD_TEXT("0x")) &&
	    pd_parse_hex(field.value, &(uint64_t){ 0 }))
		pd_put_text(out, PD_TEXT("0x"));
	pd_put_text(out, field.value);
}

static bool has_field(struct pd_text fields, struct pd_text label)
{
	for (struct pd_text field; pd_text_split(&fields, '\t', &field);)
		if (pd_text_starts(field, label))
			return true;
	return false;
}

void pd_join_fields(struct pd_buf *out, struct pd_text call, struct pd_span_side beginning,
		    struct pd_span_side end, struct pd_text repeated)
{
	struct pd_extra field;
	size_t compared = 0;

	out->length = 0;
	pd_put_text(out, CALL);
	pd_put_text(out, call);
	struct pd_text rest = beginning.fields;

	if (rest.length && !beginning.addresses.length && !has_field(rest, CALL)) {
		pd_put_char(out, '\t');
		pd_put_text(out, rest);
		rest = (struct pd_text){ 0 };
	}
	while (pd_take_extra(&rest, &field))
		put_field(out, pd_text_is(field.name, "call") ? PD_TEXT("begin.") : PD_TEXT(""),
			  field, beginning.addresses);
	while (pd_take_extra(&end.fields, &field)) {
		struct pd_text label = { field.name.bytes, field.name.length + strlen("=") };
		bool clashes = ++compared > MOST_COMPARED || pd_text_is(field.name, "call") ||
			       has_field(beginning.fields, label);

		if (!clashes || !pd_text_equal(field.name, repeated))
			put_field(out, clashes ? PD_TEXT("end.") : PD_TEXT(""), field,
				  end.addresses);
	}
	pd_buf_room(out, PD_SLACK);
}
