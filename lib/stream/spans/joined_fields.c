#include "stream/spans/joined_fields.h"

#include "base/block.h"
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

/* Both have slack. The label is NAME=, and only what ends as it does is compared. */
static inline bool has_field(struct pd_text fields, struct pd_text label)
{
	size_t last = label.length - PD_MIN(label.length, strlen("E="));
	uint8_t letter = label.bytes[last];

	for (size_t at = 0; at + label.length <= fields.length; at += PD_BLOCK) {
		const char *block = fields.bytes + at;
		unsigned found = PD_BLOCK_BITS((PD_BLOCK_AT(block + last) == letter) &
					       (PD_BLOCK_AT(block + label.length - 1) == '='));

		for (; found; found &= found - 1) {
			size_t start = at + __builtin_ctz(found);

			if (start + label.length <= fields.length &&
			    (!start || fields.bytes[start - 1] == '\t') &&
			    pd_equal_with_slack(
				    label, (struct pd_text){ fields.bytes + start, label.length }))
				return true;
		}
	}
	return false;
}

static inline void put_as_it_is(struct pd_buf *out, struct pd_text fields)
{
	char *tab = pd_buf_room(out, 1 + fields.length + PD_SLACK);

	*tab = '\t';
	pd_buf_reach(out, pd_write_with_slack(tab + 1, fields));
}

static void put_beginning(struct pd_buf *out, struct pd_span_side beginning)
{
	static const char call[PD_SLACK] = "call=";
	struct pd_text rest = beginning.fields;

	if (rest.length && !beginning.addresses.length &&
	    !has_field(rest, (struct pd_text){ call, CALL.length }))
		return put_as_it_is(out, rest);
	for (struct pd_extra field; pd_take_extra(&rest, &field);)
		put_field(out, pd_text_is(field.name, "call") ? PD_TEXT("begin.") : PD_TEXT(""),
			  field, beginning.addresses);
}

static void put_end(struct pd_buf *out, struct pd_span_side end, struct pd_text earlier,
		    enum pd_call_kind kind)
{
	size_t compared = 0;

	for (struct pd_text field; pd_split_with_slack(&end.fields, '\t', &field);) {
		struct pd_text name = { field.bytes, pd_find_with_slack(field, '=') };
		struct pd_text label = { field.bytes, name.length + strlen("=") };

		if (name.length == field.length)
			continue;
		bool clashes = ++compared > MOST_COMPARED || pd_text_is(name, "call") ||
			       has_field(earlier, label);

		if (clashes && (kind == PD_RAW_SYSTEM_CALL ? pd_text_is(name, "f.id")
							   : pd_text_is(name, "f.__syscall_nr")))
			continue;
		if (clashes || end.addresses.length)
			put_field(out, clashes ? PD_TEXT("end.") : PD_TEXT(""),
				  (struct pd_extra){ name, pd_text_after(field, label.length) },
				  end.addresses);
		else
			put_as_it_is(out, field);
	}
}

struct pd_text pd_join_fields(struct pd_joined_fields *joined, struct pd_text call,
			      const struct pd_span_side *beginning, const struct pd_span_side *end,
			      enum pd_call_kind kind)
{
	struct pd_buf *out = &joined->all, *copy = &joined->of_end;

	copy->length = out->length = 0;
	pd_buf_room(copy, end->fields.length + PD_SLACK);
	pd_put_text(copy, end->fields);
	pd_put_text(out, CALL);
	pd_put_with_slack(out, call);
	put_beginning(out, *beginning);
	put_end(out, (struct pd_span_side){ pd_buf_text(copy), end->addresses }, beginning->fields,
		kind);
	pd_buf_room(out, PD_SLACK);
	return pd_buf_text(out);
}
