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
#define LAST_FIELDS "srcline,regs,ustack"

struct field_writer {
	struct pd_sink sink;
	struct pd_writing to;
	PD_VEC(struct pd_field) fields;
	PD_VEC(pd_name) openings; /* by field: the JSON that comes before its value */
	size_t first_count;       /* of fields that come before the extras */
	bool has_samples, owes_header;
	struct pd_spellings strings;
	struct pd_columns columns;
};

static void spell(struct pd_buf *out, const struct pd_names *names, pd_name name)
{
	pd_put_json_field(out, pd_name_field(names, name));
}

static struct pd_value item_of(const struct pd_frame *frame, enum pd_stack_list list)
{
	if (list == PD_STACK_IPS)
		return (struct pd_value){ frame->inlined ? PD_HOLDS_NOTHING : PD_HOLDS_UNSIGNED,
					  PD_TYPE_ADDRESS, .number = frame->ip };
	if (list == PD_STACK_MODES)
		return pd_value_spelled(pd_mode_text(frame->mode), PD_TYPE_TEXT);
	return (struct pd_value){ PD_HOLDS_NAME,
				  .number = list == PD_STACK_PATHS ? frame->path : frame->symbol };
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
		pd_put_char(out, '"');
		pd_put_hex(out, value.number);
		pd_put_char(out, '"');
	} else {
		pd_put_value(out, writer->to.names, value);
	}
}

static void put_json_list(struct field_writer *writer, struct pd_buf *out, struct pd_value value)
{
	for (size_t i = 0; i < value.length; i++) {
		pd_put_char(out, i ? ',' : '[');
		put_json_scalar(writer, out, item_of(&value.frames[i], value.list));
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

static bool put_json(struct pd_sink *sink, const struct pd_record *record)
{
	struct field_writer *writer = (struct field_writer *)sink;
	struct pd_buf *out = &writer->to.output->buf;

	if (record->kind != PD_SAMPLE)
		return true;
	writer->has_samples = true;
	for (size_t i = 0; i < writer->fields.count; i++) {
		struct pd_value value = pd_field_value(&writer->fields.items[i], record);

		if (i == writer->first_count)
			put_extras(out, record->sample.extras);
		if (i >= writer->first_count && value.holding == PD_HOLDS_NOTHING)
			continue;
		pd_put_with_slack(out, pd_name_text(writer->to.names, writer->openings.items[i]));
		if (value.holding == PD_HOLDS_FRAMES)
			put_json_list(writer, out, value);
		else
			put_json_scalar(writer, out, value);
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
	columns->count = 0;
	if (record->line || record->line_head.length)
		pd_columns_split(columns, record->line ? *record->line : record->line_head);
	PD_EACH (field, writer->fields) {
		size_t column = field->builtin->column;

		if (column && column <= columns->count && !pd_is_none(pd_column(columns, column)))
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
	free(writer->openings.items);
	pd_spellings_release(&writer->strings);
}

static void add_field(struct field_writer *writer, struct pd_text name)
{
	struct pd_field field = pd_field_named(name, writer->to.names);
	PD_LOCAL(pd_buf) opening = { 0 };

	pd_put_char(&opening, writer->fields.count ? ',' : '{');
	pd_put_json_string(&opening, pd_name_text(writer->to.names, field.name));
	pd_put_char(&opening, ':');
	PD_PUSH(writer->openings, pd_intern(writer->to.names, pd_buf_text(&opening)));
	PD_PUSH(writer->fields, field);
}

struct pd_sink *pd_field_writer_new(const struct pd_writing *writing, const char *list,
				    enum pd_field_layout layout)
{
	struct field_writer *writer = PD_NEW(field_writer);
	PD_AUTO(pd_sink) sink = &writer->sink;
	struct pd_text rest = pd_text_of(list), name;

	*sink = (struct pd_sink){ .put = layout == PD_JSON_OBJECTS ? put_json : put_tabbed,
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
	PD_EACH (field, writer->fields)
		field->looks_in_input = false;
	sink->finish = NULL;
	return sink;
}
