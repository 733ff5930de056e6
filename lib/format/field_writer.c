#include "format/field_writer.h"

#include "base/json.h"
#include "base/spellings.h"
#include "format/lines/columns.h"
#include "model/extras.h"
#include "model/field.h"

#include <ctype.h>

/* In the whole JSON object. The extras go between the two, and the last are left out if missing. */
#define FIRST_FIELDS                                                                               \
	"time,cpu,pid,tid,event,period,mode,ip,comm,path,symbol,stack,stack_paths,stack_ips,stack_modes,count"
#define LAST_FIELDS "srcline,stack_srclines,regs,ustack"

/* A field in JSON. Most hold the same from one sample to the next, so the last text is kept. */
struct member {
	struct pd_buf text; /* "name":value, after its { or comma */
	size_t value_offset;
	uint64_t number;
	int holding; /* -1 if the text cannot be used again */
};

struct field_writer {
	struct pd_sink sink;
	struct pd_writing to;
	PD_VEC(struct pd_field) fields;
	PD_VEC(struct member) members; /* by field */
	size_t first_count;            /* of fields that come before the extras */
	bool has_samples, owes_header;
	struct pd_spellings strings, modes;
	struct pd_columns columns;
};

static void spell(struct pd_buf *out, const struct pd_names *names, pd_name name)
{
	pd_put_json_field(out, pd_name_field(names, name));
}

static void spell_mode(struct pd_buf *out, const struct pd_names *names __attribute__((unused)),
		       uint32_t mode)
{
	pd_put_json_field(out, pd_mode_text(mode));
}

static inline void put_address(struct pd_buf *out, uint64_t address)
{
	char *at = pd_buf_room(out, 2 + PD_LONGEST_NUMBER);

	*at = '"';
	at = pd_write_hex(at + 1, address);
	*at = '"';
	pd_buf_reach(out, at + 1);
}

/* JSON has no 0x, and no 007. */
static bool is_json_number(struct pd_value value)
{
	struct pd_text digits = pd_text_after(
		pd_value_spelling(value), pd_text_starts(pd_value_spelling(value), PD_TEXT("-")));
	const char *point = digits.length ? memchr(digits.bytes, '.', digits.length) : NULL;

	return value.type != PD_TYPE_ADDRESS && pd_value_number(value, &(pd_number){ 0 }) &&
	       (digits.bytes[0] != '0' || digits.length == 1 || point == digits.bytes + 1) &&
	       (!point || (point > digits.bytes && point + 1 < digits.bytes + digits.length &&
			   isdigit((uint8_t)point[1])));
}

static inline __attribute__((always_inline)) void
put_json_scalar(struct field_writer *writer, struct pd_buf *out, struct pd_value value)
{
	if (value.holding == PD_HOLDS_NAME) {
		pd_put_spelling(out, &writer->strings, spell, writer->to.names, value.number);
	} else if (value.holding == PD_HOLDS_SPELLING && !is_json_number(value)) {
		pd_put_json_field(out, pd_value_spelling(value));
	} else if (value.holding == PD_HOLDS_NOTHING) {
		pd_put_text(out, PD_TEXT("null"));
	} else if (value.type == PD_TYPE_ADDRESS) {
		put_address(out, value.number);
	} else {
		pd_put_value(out, writer->to.names, value);
	}
}

static void put_json_list(struct field_writer *writer, struct pd_buf *out, struct pd_value value)
{
	for (size_t i = 0; i < value.length; i++) {
		const struct pd_frame *frame = &value.frames[i];

		pd_put_char(out, i ? ',' : '[');
		if (value.list == PD_STACK_SYMBOLS || value.list == PD_STACK_PATHS)
			pd_put_spelling(out, &writer->strings, spell, writer->to.names,
					value.list == PD_STACK_PATHS ? frame->path : frame->symbol);
		else if (value.list == PD_STACK_SRCLINES)
			pd_put_spelling(out, &writer->strings, spell, writer->to.names,
					frame->srcline);
		else if (value.list == PD_STACK_MODES)
			pd_put_spelling(out, &writer->modes, spell_mode, writer->to.names,
					frame->mode);
		else if (frame->inlined)
			pd_put_text(out, PD_TEXT("null"));
		else
			put_address(out, frame->ip);
	}
	pd_put_char(out, ']');
}

/* Scripts that read the whole object expect numbers of these alone, and strings of the rest. */
static void put_extras(struct pd_buf *out, struct pd_text extras)
{
	uint64_t number;

	for (struct pd_extra extra; pd_take_extra(&extras, &extra);) {
		bool is_ours = !pd_text_starts(extra.name, PD_TRACEPOINT_PREFIX);

		/* With its '=', it does not hide the real one. */
		extra.name.length += is_ours && pd_text_is_among(extra.name, PD_TEXT(FIRST_FIELDS));
		pd_put_char(out, ',');
		pd_put_json_string(out, extra.name);
		pd_put_char(out, ':');
		if (is_ours &&
		    pd_text_is_among(
			    extra.name,
			    PD_TEXT("weight,weight2,weight3,data_page_size,code_page_size")) &&
		    pd_parse_scaled(extra.value, 0, &number))
			pd_put_decimal(out, number);
		else
			pd_put_json_field(out, extra.value);
	}
}

static inline __attribute__((always_inline)) void
put_member(struct field_writer *writer, struct pd_buf *out, struct member *member,
	   struct pd_value value, enum pd_type type)
{
	if (value.holding != member->holding || value.number != member->number) {
		bool is_borrowed =
			value.holding == PD_HOLDS_SPELLING || value.holding == PD_HOLDS_FRAMES;

		member->holding = is_borrowed ? -1 : value.holding;
		member->number = value.number;
		member->text.length = member->value_offset;
		value.type = type;
		if (value.holding == PD_HOLDS_FRAMES)
			put_json_list(writer, &member->text, value);
		else
			put_json_scalar(writer, &member->text, value);
		pd_buf_room(&member->text, PD_SLACK);
	}
	pd_put_with_slack(out, pd_buf_text(&member->text));
}

static bool put_chosen_json(struct pd_sink *sink, const struct pd_record *record)
{
	struct field_writer *writer = (struct field_writer *)sink;
	struct pd_buf *out = &writer->to.output->buf;
	struct member *member = writer->members.items;

	if (record->kind != PD_SAMPLE)
		return true;
	writer->has_samples = true;
	PD_EACH (field, writer->fields) {
		struct pd_value value = pd_field_value(field, record);

		put_member(writer, out, member++, value, value.type);
	}
	pd_put_text(out, PD_TEXT("}\n"));
	return pd_output_drain(writer->to.output);
}

/* Its fields are all built in, and none is reported as absent, so their getters are enough. */
static bool put_whole_json(struct pd_sink *sink, const struct pd_record *record)
{
	struct field_writer *writer = (struct field_writer *)sink;
	struct pd_buf *out = &writer->to.output->buf;
	struct member *member = writer->members.items;
	struct pd_field *field = writer->fields.items, *end = field + writer->first_count;

	if (record->kind != PD_SAMPLE)
		return true;
	for (; field < end; field++, member++)
		put_member(writer, out, member, field->builtin->get(record, &field->memory),
			   field->builtin->type);
	if (record->sample.extras.length)
		put_extras(out, record->sample.extras);
	for (end = writer->fields.items + writer->fields.count; field < end; field++, member++) {
		struct pd_value value = field->builtin->get(record, &field->memory);

		if (value.holding != PD_HOLDS_NOTHING)
			put_member(writer, out, member, value, field->builtin->type);
	}
	pd_put_text(out, PD_TEXT("}\n"));
	return pd_output_drain(writer->to.output);
}

static void put_header(struct field_writer *writer, struct pd_buf *out)
{
	PD_EACH (field, writer->fields) {
		pd_put_text(out, pd_name_field(writer->to.names, field->name));
		pd_put_char(out, '\t');
	}
	out->bytes[out->length - 1] = '\n';
	writer->owes_header = false;
}

/* What came as a line keeps its spelling. */
static bool put_tabbed(struct pd_sink *sink, const struct pd_record *record)
{
	struct field_writer *writer = (struct field_writer *)sink;
	struct pd_buf *out = &writer->to.output->buf;
	struct pd_columns *columns = &writer->columns;

	if (PD_UNLIKELY(writer->owes_header))
		put_header(writer, out);
	if (record->kind != PD_SAMPLE)
		return true;
	writer->has_samples = true;
	columns->fields.count = 0;
	if (record->line || record->line_head.length)
		pd_columns_split(columns, record->line ? *record->line : record->line_head);
	PD_EACH (field, writer->fields) {
		size_t column = field->builtin->column;

		if (column && column <= columns->fields.count &&
		    !pd_is_none(pd_column(columns, column)))
			pd_put_text(out, pd_column(columns, column));
		else
			pd_put_value(out, writer->to.names, pd_field_value(field, record));
		pd_put_char(out, '\t');
	}
	out->bytes[out->length - 1] = '\n';
	return pd_output_drain(writer->to.output);
}

static bool finish(struct pd_sink *sink)
{
	const struct field_writer *writer = (struct field_writer *)sink;

	PD_EACH (field, writer->fields)
		if (writer->has_samples && !field->was_found && !field->builtin->column &&
		    !(field->builtin->traits & PD_OF_FRAME_NAMES))
			pd_field_say_absent(field, "-F", PD_LOSS, writer->to.output->diag);
	return true;
}

static void release(struct pd_sink *sink)
{
	struct field_writer *writer = (struct field_writer *)sink;

	PD_EACH (field, writer->fields)
		pd_field_release(field);
	free(writer->fields.items);
	PD_EACH (member, writer->members)
		pd_buf_release(&member->text);
	free(writer->members.items);
	pd_spellings_release(&writer->strings);
	pd_spellings_release(&writer->modes);
}

static void add_field(struct field_writer *writer, struct pd_text name)
{
	struct pd_field field = pd_field_named(name, writer->to.names);
	struct pd_buf opening = { 0 };

	pd_put_char(&opening, writer->fields.count ? ',' : '{');
	pd_put_json_string(&opening, pd_name_text(writer->to.names, field.name));
	pd_put_char(&opening, ':');
	PD_PUSH(writer->members, ((struct member){ opening, opening.length, .holding = -1 }));
	PD_PUSH(writer->fields, field);
}

struct pd_sink *pd_field_writer_new(const struct pd_writing *writing, const char *list,
				    enum pd_field_layout layout)
{
	struct field_writer *writer = PD_NEW(field_writer);
	PD_AUTO(pd_sink) sink = &writer->sink;
	struct pd_text rest = pd_text_of(list), name;

	*sink = (struct pd_sink){ .put = layout == PD_JSON_OBJECTS ? put_chosen_json : put_tabbed,
				  .lets_names_pass = true,
				  .finish = finish,
				  .release = release };
	writer->to = *writing;
	writer->owes_header = layout == PD_TABBED_WITH_HEADER;
	while (pd_text_split(&rest, ',', &name)) {
		name = pd_without_blanks(name);
		if (!name.length) {
			pd_fail_usage(writing->output->diag, "-F: '%s' has an empty field name",
				      list);
			return NULL;
		}
		add_field(writer, name);
		sink->needs |= pd_field_needs(&writer->fields.items[writer->first_count++]);
	}
	return PD_MOVE(sink);
}

struct pd_sink *pd_json_writer_new(const struct pd_writing *writing)
{
	struct pd_sink *sink = pd_field_writer_new(writing, FIRST_FIELDS, PD_JSON_OBJECTS);
	struct field_writer *writer = (struct field_writer *)sink;

	for (struct pd_text rest = PD_TEXT(LAST_FIELDS), name; pd_text_split(&rest, ',', &name);)
		add_field(writer, name);
	sink->put = put_whole_json;
	sink->finish = NULL;
	return sink;
}
