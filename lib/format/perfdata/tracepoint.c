#include "format/perfdata/tracepoint.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "format/perfdata/print_format.h"
#include "model/event.h"

#include <endian.h>
#include <traceevent/event-parse.h>

enum {
	MAX_FORMAT_SIZE = 64 << 10, /* without its print format; the kernel's stay under 8 KiB */
	MOST_PLAIN_NUMBERS = 64,
	LONGEST_PLAIN_LABEL = 32,
};

/* How much of an array of char is shown. */
enum extent {
	TO_FIRST_NUL, /* stale bytes may follow a string */
	TO_LAST_BYTE, /* that is not NUL */
	WHOLE,
};

struct field {
	struct pd_buf label; /* a tab, then f.NAME=, with slack */
	uint32_t size, item_size;
	unsigned long flags;
	enum extent extent;
};

/* A field that is one number, or an item of an array of them. */
struct plain_number {
	char label[LONGEST_PLAIN_LABEL]; /* as its field has, or a comma */
	uint32_t word_at;                /* the eight bytes that it ends */
	uint8_t label_length, unused_bits;
	bool is_signed, is_address;
};

struct pd_tracepoint {
	PD_VEC(struct field) fields;
	PD_VEC(struct pd_trace_field) places; /* of each of them */
	bool swap;
	/*
	 * Only if all fields are little-endian numbers at fixed places, which end at `plain_size`.
	 */
	PD_VEC(struct plain_number) plain_numbers;
	size_t plain_size;
	struct pd_text printing;
	struct pd_print_program program; /* compiled when it is first needed */
};

static bool needs_swap(const struct pd_trace_formats *formats)
{
	return formats->is_big_endian != (BYTE_ORDER == BIG_ENDIAN);
}

/* What follows "KEY: " on a line of the format. */
static struct pd_text value_in(struct pd_text text, struct pd_text key)
{
	struct pd_text line;

	while (pd_text_split(&text, '\n', &line))
		if (pd_take_prefix(&line, key))
			return line;
	return PD_TEXT("");
}

static void add_system(struct pd_trace_formats *formats, struct pd_cursor *cursor,
		       struct pd_text system)
{
	for (uint32_t count = pd_take_u32(cursor); count && !cursor->overrun; count--) {
		struct pd_text text = pd_take(cursor, pd_take_u64(cursor));
		struct pd_trace_format format = { system, value_in(text, PD_TEXT("name: ")), text };
		uint64_t id;

		if (!pd_parse_decimal(value_in(text, PD_TEXT("ID: ")), &id))
			continue;
		PD_PUSH(formats->list, format);
		pd_map_set(&formats->by_id, id, formats->list.count);
	}
}

/* Each line is 0xADDRESS : "TEXT". */
static void add_strings(struct pd_trace_formats *formats, struct pd_text lines)
{
	uint64_t address;

	for (struct pd_text line; pd_text_split(&lines, '\n', &line);) {
		if (!pd_parse_hex(pd_take_word(&line), &address) ||
		    !pd_take_prefix(&line, PD_TEXT(" : \"")) || !pd_text_ends(line, PD_TEXT("\"")))
			continue;
		line.length--;
		line.length -= pd_text_ends(line, PD_TEXT("\\n")) ? 2 : 0;
		pd_map_set(&formats->strings, address,
			   (uintptr_t)pd_arena_copy(&formats->texts, line.bytes, line.length));
	}
}

bool pd_trace_formats_add(struct pd_trace_formats *formats, struct pd_text tracing_data)
{
	const struct pd_text signature = PD_TEXT("\x17\x08\x44tracing");
	struct pd_cursor cursor = pd_cursor_over(tracing_data, false);

	if (!pd_text_equal(pd_take(&cursor, signature.length), signature))
		return false;
	pd_take_string(&cursor); /* the version */
	formats->is_big_endian = pd_take_u8(&cursor);
	formats->long_size = pd_take_u8(&cursor) == 4 ? 4 : 8;
	cursor.swap = needs_swap(formats);
	pd_take_u32(&cursor); /* the page size */
	for (int header = 0; header < 2; header++) {
		pd_take_string(&cursor);
		pd_take(&cursor, pd_take_u64(&cursor));
	}
	add_system(formats, &cursor, PD_TEXT("ftrace"));
	for (uint32_t count = pd_take_u32(&cursor); count && !cursor.overrun; count--)
		add_system(formats, &cursor, pd_take_string(&cursor));
	if (cursor.overrun)
		return false;
	pd_take(&cursor, pd_take_u32(&cursor)); /* kernel symbols */
	add_strings(formats, pd_take(&cursor, pd_take_u32(&cursor)));
	return true;
}

const struct pd_trace_format *pd_trace_formats_find(const struct pd_trace_formats *formats,
						    uint64_t id)
{
	uint64_t ordinal = pd_map_get(&formats->by_id, id);

	return ordinal ? &formats->list.items[ordinal - 1] : NULL;
}

void pd_trace_formats_release(struct pd_trace_formats *formats)
{
	free(formats->list.items);
	pd_map_release(&formats->by_id);
	pd_map_release(&formats->strings);
	pd_arena_release(&formats->texts);
}

static bool is_word_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static void describe_array(struct field *field, const struct tep_format_field *parsed,
			   struct pd_text print, uint32_t long_size)
{
	struct pd_array_use use = pd_use_of_array(print, parsed->name);
	bool is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC;
	uint32_t size = use.item_size && use.item_size <= 8
				? use.item_size
				: pd_size_of_c_type(parsed->type, long_size);

	/* The library divides a fixed size by the length, and knows few types by name. */
	if (size && (is_dynamic || field->size % size == 0))
		field->item_size = size;
	field->flags |= TEP_FIELD_IS_ARRAY;
	if (size > 1)
		field->flags &= ~TEP_FIELD_IS_STRING;
	if (use.printing == PD_PRINTED_AS_DATA)
		field->extent = WHOLE;
	else if (use.printing == PD_NOT_PRINTED && (is_dynamic || strstr(parsed->name, "buf")))
		field->extent = TO_LAST_BYTE;
}

static struct field field_of(const struct tep_format_field *parsed, struct pd_text print,
			     uint32_t long_size)
{
	struct field field = { .size = parsed->size,
			       .item_size = parsed->elementsize,
			       .flags = parsed->flags };

	pd_put_string(&field.label, "\tf.");
	pd_put_escaped(&field.label, pd_text_of(parsed->name), PD_ESCAPE_FIELD);
	pd_put_char(&field.label, '=');
	pd_buf_room(&field.label, PD_SLACK);
	/* The library takes every array of bytes for text, network addresses among them. */
	if (!strstr(parsed->type, "char") || strstr(parsed->type, "unsigned char"))
		field.flags &= ~TEP_FIELD_IS_STRING;
	if (field.flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC))
		describe_array(&field, parsed, print, long_size);
	else
		field.item_size = field.size;
	if (!is_word_size(field.item_size))
		field.item_size = 1;
	return field;
}

static void add_field(struct pd_tracepoint *tracepoint, const struct tep_format_field *parsed,
		      uint32_t long_size)
{
	struct field field = field_of(parsed, tracepoint->printing, long_size);
	size_t prefix = strlen("\tf.");

	PD_PUSH(tracepoint->fields, field);
	PD_PUSH(tracepoint->places,
		(struct pd_trace_field){
			.name = { field.label.bytes + prefix, field.label.length - prefix - 1 },
			.offset = parsed->offset,
			.size = field.size,
			.item_size = field.item_size,
			.is_signed = field.flags & TEP_FIELD_IS_SIGNED,
			.is_array =
				field.flags & TEP_FIELD_IS_ARRAY || field.size != field.item_size,
			.is_dynamic = field.flags & TEP_FIELD_IS_DYNAMIC,
			.is_relative = field.flags & TEP_FIELD_IS_RELATIVE });
}

/* No byte of a number takes more than "-128,". */
static size_t room_for_numbers(size_t size)
{
	return 5 * size + PD_LONGEST_NUMBER;
}

static bool add_plain_numbers(struct pd_tracepoint *tracepoint, const struct field *field,
			      uint64_t offset)
{
	struct pd_text label = pd_buf_text(&field->label);
	bool is_address = field->flags & TEP_FIELD_IS_POINTER;

	if (field->flags & (TEP_FIELD_IS_STRING | TEP_FIELD_IS_DYNAMIC) || !field->size ||
	    field->size % field->item_size || offset < sizeof(uint64_t) ||
	    offset > MAX_FORMAT_SIZE || label.length > LONGEST_PLAIN_LABEL ||
	    tracepoint->plain_numbers.count + (uint64_t)field->size / field->item_size >
		    MOST_PLAIN_NUMBERS)
		return false;
	for (size_t end = field->item_size; end <= field->size; end += field->item_size) {
		struct plain_number number = { .word_at = offset + end - sizeof(uint64_t),
					       .label_length = label.length,
					       .unused_bits = 64 - 8 * field->item_size,
					       .is_signed = !is_address &&
							    field->flags & TEP_FIELD_IS_SIGNED,
					       .is_address = is_address };

		memcpy(number.label, label.bytes, label.length);
		PD_PUSH(tracepoint->plain_numbers, number);
		label = PD_TEXT(",");
	}
	tracepoint->plain_size = PD_MAX(tracepoint->plain_size, offset + field->size);
	return true;
}

static void list_numbers_if_plain(struct pd_tracepoint *tracepoint)
{
	bool is_plain = !tracepoint->swap && BYTE_ORDER == LITTLE_ENDIAN;

	for (size_t i = 0; is_plain && i < tracepoint->fields.count; i++)
		is_plain = add_plain_numbers(tracepoint, &tracepoint->fields.items[i],
					     tracepoint->places.items[i].offset);
	if (!is_plain)
		tracepoint->plain_numbers.count = 0;
}

/* The library crashes if its tokens end inside a bracket, as at an odd byte or an open quote. */
static bool is_safe_to_parse(struct pd_text text)
{
	char closer = '\0';

	for (size_t i = 0; i < text.length; i++) {
		char byte = text.bytes[i];

		if ((byte != '\t' && byte != '\n' && (byte < ' ' || byte > '~')) ||
		    strchr("'\\", byte))
			return false;
		if (closer && byte == closer)
			closer = '\0';
		else if (closer && strchr("\n\"", byte))
			return false;
		else if (!closer && strchr("[\"", byte))
			closer = byte == '[' ? ']' : '"';
	}
	return !closer;
}

struct pd_tracepoint *pd_tracepoint_new(const struct pd_trace_formats *formats,
					const struct pd_trace_format *format)
{
	/* Print formats are C that the library often cannot parse, so it gets only fields. */
	const char *print = memmem(format->text.bytes, format->text.length, "print fmt:", 10);
	size_t size = print ? (size_t)(print - format->text.bytes) : format->text.length;
	struct pd_text printing = pd_text_after(format->text, size + (print ? 10 : 0));

	if (size > MAX_FORMAT_SIZE ||
	    !is_safe_to_parse((struct pd_text){ format->text.bytes, size }))
		return NULL;
	PD_AUTO_FREE char *text = pd_format("%.*sprint fmt: \"\"\n", (int)size, format->text.bytes);
	struct tep_handle *library = tep_alloc();
	struct tep_event *event = NULL;
	struct pd_tracepoint *tracepoint = NULL;

	if (!library)
		pd_out_of_memory();
	tep_set_long_size(library, (int)formats->long_size);
	if (!tep_parse_format(library, &event, text, strlen(text), "recorded") && event) {
		tracepoint = PD_NEW(pd_tracepoint);
		tracepoint->swap = needs_swap(formats);
		tracepoint->printing = printing;
		for (struct tep_format_field *field = event->format.fields; field;
		     field = field->next)
			add_field(tracepoint, field, formats->long_size);
		list_numbers_if_plain(tracepoint);
		tracepoint->program =
			(struct pd_print_program){ .fields = tracepoint->places.items,
						   .field_count = tracepoint->places.count,
						   .long_size = formats->long_size,
						   .swap = tracepoint->swap };
	}
	tep_free(library);
	return tracepoint;
}

void pd_tracepoint_free(struct pd_tracepoint *tracepoint)
{
	if (!tracepoint)
		return;
	PD_EACH (field, tracepoint->fields)
		pd_buf_release(&field->label);
	free(tracepoint->fields.items);
	free(tracepoint->places.items);
	free(tracepoint->plain_numbers.items);
	pd_print_program_release(&tracepoint->program);
	free(tracepoint);
}

const struct pd_trace_field *pd_tracepoint_plain_fields(const struct pd_tracepoint *tracepoint,
							size_t count)
{
	PD_EACH (number, tracepoint->plain_numbers)
		if (number->is_address)
			return NULL;
	return tracepoint->plain_numbers.count && tracepoint->places.count == count
		       ? tracepoint->places.items
		       : NULL;
}

static void put_names(struct pd_buf *details, const char *detail,
		      const struct pd_tracepoint *tracepoint, bool of_texts)
{
	size_t start = details->length, prefix = strlen("\tf.");

	PD_EACH (field, tracepoint->fields) {
		bool is_text = field->flags & (TEP_FIELD_IS_STRING | TEP_FIELD_IS_ARRAY);

		if (of_texts ? !is_text : is_text || !(field->flags & TEP_FIELD_IS_POINTER))
			continue;
		if (details->length == start)
			pd_putf(details, "\t%s=", detail);
		else
			pd_put_char(details, ',');
		pd_put(details, field->label.bytes + prefix, field->label.length - prefix - 1);
	}
}

void pd_put_tracepoint_types(struct pd_buf *details, const struct pd_tracepoint *tracepoint)
{
	put_names(details, PD_EVENT_ADDRESSES, tracepoint, false);
	put_names(details, PD_EVENT_TEXTS, tracepoint, true);
}

static inline __attribute__((always_inline)) char *
write_number(char *out, const struct field *field, uint64_t value)
{
	if (field->flags & TEP_FIELD_IS_POINTER)
		return pd_write_hex(out, value);
	if (field->flags & TEP_FIELD_IS_SIGNED)
		return pd_write_signed(out, (int64_t)pd_narrowed(value, field->item_size, true));
	return pd_write_decimal(out, value);
}

static inline __attribute__((always_inline)) void
put_numbers(struct pd_buf *buf, const struct field *described, struct pd_cursor items)
{
	/* A copy, which the compiler knows that no digit overwrites. */
	const struct field field = *described;
	char *start = pd_buf_room(buf, room_for_numbers(items.left)), *out = start;

	while (items.left >= field.item_size) {
		out = write_number(out, &field, pd_take_sized(&items, field.item_size));
		*out++ = ',';
	}
	pd_buf_reach(buf, out - (out > start));
}

static struct pd_text text_of(const struct field *field, const struct pd_cursor *value)
{
	struct pd_text text = { value->at, value->left };

	if (field->extent == TO_FIRST_NUL)
		return pd_text_within(text.bytes, text.length);
	while (field->extent == TO_LAST_BYTE && text.length && !text.bytes[text.length - 1])
		text.length--;
	return text;
}

/* As a line has them, or else as plain words. */
static inline __attribute__((always_inline)) void put_fields(struct pd_buf *out,
							     const struct pd_tracepoint *tracepoint,
							     struct pd_text payload,
							     bool is_for_line)
{
	/* Fields may overlap, so without a bound a format could multiply each payload. */
	size_t start = out->length, most = start + MAX_FORMAT_SIZE + 8 * payload.length;

	for (size_t i = 0; i < tracepoint->fields.count; i++) {
		const struct field *field = &tracepoint->fields.items[i];
		const struct pd_trace_field *place = &tracepoint->places.items[i];
		struct pd_cursor value = { .swap = tracepoint->swap };

		if (out->length > most || !pd_trace_field_locate(place, payload, &value))
			continue;
		if (is_for_line)
			pd_put_with_slack(out, pd_buf_text(&field->label));
		else
			pd_putf(out, "%s%.*s=", out->length > start ? " " : "",
				PD_TEXT_ARGS(place->name));
		if (!(field->flags & TEP_FIELD_IS_STRING))
			put_numbers(out, field, value);
		else if (is_for_line)
			pd_put_escaped(out, text_of(field, &value), PD_ESCAPE_FIELD);
		else
			pd_put_text(out, text_of(field, &value));
	}
}

static void put_plain_numbers(struct pd_buf *buf, const struct pd_tracepoint *tracepoint,
			      const char *payload)
{
	const struct plain_number *number = tracepoint->plain_numbers.items;
	const struct plain_number *end = number + tracepoint->plain_numbers.count;
	char *out = pd_buf_room(buf, (size_t)MOST_PLAIN_NUMBERS *
					     (LONGEST_PLAIN_LABEL + PD_LONGEST_NUMBER));

	for (; number < end; number++) {
		uint64_t word = PD_LOAD(uint64_t, payload + number->word_at);

		memcpy(out, number->label, sizeof(number->label));
		out += number->label_length;
		if (number->is_address)
			out = pd_write_hex(out, word >> number->unused_bits);
		else if (PD_UNLIKELY((int64_t)word < 0) && number->is_signed)
			out = pd_write_signed(out, (int64_t)word >> number->unused_bits);
		else
			out = pd_write_decimal(out, word >> number->unused_bits);
	}
	pd_buf_reach(buf, out);
}

static __attribute__((noinline)) void
put_any_fields(struct pd_buf *out, const struct pd_tracepoint *tracepoint, struct pd_text payload)
{
	put_fields(out, tracepoint, payload, true);
}

void pd_put_tracepoint(struct pd_buf *out, const struct pd_tracepoint *tracepoint,
		       struct pd_text payload)
{
	if (tracepoint->plain_numbers.count && payload.length >= tracepoint->plain_size)
		put_plain_numbers(out, tracepoint, payload.bytes);
	else
		put_any_fields(out, tracepoint, payload);
}

void pd_put_trace(struct pd_buf *out, struct pd_tracepoint *tracepoint, struct pd_text payload,
		  const struct pd_kernel_texts *kernel)
{
	struct pd_print_program *program = &tracepoint->program;
	size_t start = out->length;

	if (!program->nodes.count)
		pd_print_compile(program, tracepoint->printing);
	if (pd_print_run(program, payload, kernel, out))
		return;
	out->length = start;
	put_fields(out, tracepoint, payload, false);
}
