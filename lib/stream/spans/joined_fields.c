#include "stream/spans/joined_fields.h"

#include "base/block.h"
#include "model/extras.h"

#define RAW_NUMBER PD_TEXT("f.id=")
#define NAMED_NUMBER PD_TEXT("f.__syscall_nr=")

enum {
	MOST_COMPARED = 256 /* of an end's fields; any more are taken to clash */
};

/* Spans of many events share one #event line, so an address has to show what it is. */
static __attribute__((noinline)) void put_field(struct pd_buf *out, struct pd_text prefix,
						struct pd_extra field, struct pd_text addresses)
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

/* One bit for the byte before an equals sign. Most names differ in it, which settles a clash. */
static inline uint64_t bit_of_ending(const char *equals)
{
	return UINT64_C(1) << (uint8_t)equals[-1] % 64;
}

/* The bits of all names but an empty one, and maybe others. The fields have slack. */
static inline uint64_t endings_of(struct pd_text fields)
{
	uint64_t endings = 0;

	for (size_t at = 1; at < fields.length; at += (size_t)2 * PD_BLOCK) {
		const char *bytes = fields.bytes + at;
		uint32_t signs = PD_BLOCK_BITS(PD_BLOCK_AT(bytes) == '=') |
				 PD_BLOCK_BITS(PD_BLOCK_AT(bytes + PD_BLOCK) == '=') << PD_BLOCK;

		if (fields.length - at < (size_t)2 * PD_BLOCK)
			signs &= (UINT32_C(1) << (fields.length - at)) - 1;
		for (; signs; signs &= signs - 1)
			endings |= bit_of_ending(bytes + __builtin_ctz(signs));
	}
	return endings;
}

/* The fields have slack. The label is NAME=. */
static __attribute__((noinline)) bool has_field(struct pd_text fields, struct pd_text label)
{
	for (struct pd_text field; pd_split_with_slack(&fields, '\t', &field);)
		if (pd_text_starts(field, label))
			return true;
	return false;
}

static inline void put_as_it_is(struct pd_buf *out, struct pd_text fields)
{
	char *tab = pd_buf_room(out, 1 + fields.length + PD_SLACK);

	*tab = '\t';
	pd_buf_reach(out, pd_write_with_slack(tab + 1, fields));
}

static __attribute__((noinline)) void put_beginning_by_fields(struct pd_buf *out,
							      const struct pd_span_side *beginning)
{
	struct pd_text rest = beginning->fields;

	for (struct pd_extra field; pd_take_extra(&rest, &field);)
		put_field(out, pd_text_is(field.name, "call") ? PD_TEXT("begin.") : PD_TEXT(""),
			  field, beginning->addresses);
}

static void put_end(struct pd_buf *out, struct pd_span_side end, struct pd_text earlier,
		    uint64_t earlier_endings, enum pd_call_kind kind)
{
	size_t compared = 0;
	struct pd_text field;

	/* The usual start, which the loop would drop too. */
	if (kind == PD_RAW_SYSTEM_CALL && pd_text_starts(earlier, RAW_NUMBER) &&
	    pd_text_starts(end.fields, RAW_NUMBER))
		compared += pd_split_with_slack(&end.fields, '\t', &field);
	while (pd_split_with_slack(&end.fields, '\t', &field)) {
		struct pd_text name = { field.bytes, pd_find_with_slack(field, '=') };
		struct pd_text label = { field.bytes, name.length + strlen("=") };

		if (name.length == field.length)
			continue;
		bool clashes = ++compared > MOST_COMPARED || pd_text_equal(label, PD_CALL_LABEL) ||
			       ((!name.length ||
				 earlier_endings & bit_of_ending(name.bytes + name.length)) &&
				has_field(earlier, label));

		if (clashes &&
		    pd_text_equal(label, kind == PD_RAW_SYSTEM_CALL ? RAW_NUMBER : NAMED_NUMBER))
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
	uint64_t endings = endings_of(beginning->fields);

	copy->length = out->length = 0;
	char *end_fields = pd_buf_room(copy, end->fields.length + PD_SLACK);
	char *start = pd_buf_room(out, PD_CALL_LABEL.length + call.length + PD_SLACK);

	if (end->fields.length)
		memcpy(end_fields, end->fields.bytes, end->fields.length);
	pd_buf_reach(out, pd_write_with_slack(
				  mempcpy(start, PD_CALL_LABEL.bytes, PD_CALL_LABEL.length), call));
	if (beginning->fields.length && !beginning->addresses.length &&
	    !(endings & bit_of_ending(PD_CALL_LABEL.bytes + strlen("call")) &&
	      has_field(beginning->fields, PD_CALL_LABEL)))
		put_as_it_is(out, beginning->fields);
	else
		put_beginning_by_fields(out, beginning);
	put_end(out, (struct pd_span_side){ { end_fields, end->fields.length }, end->addresses },
		beginning->fields, endings, kind);
	pd_buf_room(out, PD_SLACK);
	return pd_buf_text(out);
}
