/* A line for each field, with its name, type and meaning separated by tabs. */
#include "view/view.h"

#include "model/extras.h"
#include "model/field.h"

/* One of the input's own. */
struct listed {
	struct pd_field field;
	pd_name event; /* the first that had it */
	bool is_in_other_events, has_text;
};

struct field_list {
	struct pd_sink sink;
	struct pd_writing to;
	bool has_input, has_registers, has_copied_stacks;
	PD_VEC(struct listed) own;
	PD_VEC(uint32_t) ordinals; /* by name: the place among `own`, plus one */
};

static void note_extra(struct field_list *list, const struct pd_record *record,
		       struct pd_extra extra)
{
	uint32_t *ordinal = PD_SLOT(list->ordinals, pd_intern(list->to.names, extra.name));
	bool is_new = !*ordinal;

	if (is_new) {
		PD_PUSH(list->own, (struct listed){ pd_field_named(extra.name, list->to.names),
						    .event = record->sample.event });
		*ordinal = list->own.count;
	}
	struct listed *listed = &list->own.items[*ordinal - 1];

	if (is_new)
		pd_field_find_in_input(&listed->field, record, &(struct pd_value){ 0 });
	listed->is_in_other_events |= listed->event != record->sample.event;
	listed->has_text |=
		!pd_text_is(extra.value, "-") && !pd_parse_number(extra.value, &(pd_number){ 0 });
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct field_list *list = (struct field_list *)sink;
	struct pd_extra extra;

	list->has_input = true;
	if (record->kind != PD_SAMPLE)
		return true;
	list->has_registers |= record->sample.stack.user.abi != 0;
	list->has_copied_stacks |= record->sample.stack.user.stack.length != 0;
	for (struct pd_text rest = record->sample.extras; pd_take_extra(&rest, &extra);)
		if (extra.name.length)
			note_extra(list, record, extra);
	return true;
}

static const struct listed *own_named(const struct field_list *list, struct pd_text name)
{
	pd_name number = pd_intern(list->to.names, name);
	uint32_t ordinal = number < list->ordinals.count ? list->ordinals.items[number] : 0;

	return ordinal ? &list->own.items[ordinal - 1] : NULL;
}

/* A field that readers give as name=value is listed where the input's own are. */
static bool is_listed(const struct field_list *list, const struct pd_builtin_field *field)
{
	if (!field->meaning)
		return false;
	if (!list->has_input || field->traits & PD_KEEPS_NAME)
		return true;
	if (field->source)
		return own_named(list, pd_text_of(field->source)) &&
		       !own_named(list, pd_text_of(field->name));
	if (field->traits & PD_IF_RECORDED)
		return field->get && (strcmp(field->name, "regs") ? list->has_copied_stacks
								  : list->has_registers);
	return !own_named(list, pd_text_of(field->name));
}

static void put_own(struct pd_buf *out, const struct pd_names *names, const struct listed *listed)
{
	const struct pd_field *field = &listed->field;
	struct pd_text name = pd_name_text(names, field->name);
	enum pd_type type = field->type || listed->has_text ? field->type : PD_TYPE_NUMBER;

	pd_putf(out, "%s\t%s\t", name.bytes, pd_type_name(type));
	if (!field->builtin->get && field->builtin->meaning)
		pd_put_string(out, field->builtin->meaning);
	else
		pd_putf(out, "%s field of %s%s",
			pd_text_starts(name, PD_TRACEPOINT_PREFIX) ? "a tracepoint's"
								   : "the input's own",
			pd_name_field(names, listed->event).bytes,
			listed->is_in_other_events ? " and other events" : "");
	pd_put_char(out, '\n');
}

static bool finish(struct pd_sink *sink)
{
	struct field_list *list = (struct field_list *)sink;
	struct pd_buf *out = &list->to.output->buf;

	for (const struct pd_builtin_field *field = pd_builtin_fields; field->name; field++)
		if (is_listed(list, field))
			pd_putf(out, "%s\t%s\t%s\n", field->name, pd_type_name(field->type),
				field->meaning);
	PD_EACH (listed, list->own)
		if (listed->field.looks_in_input)
			put_own(out, list->to.names, listed);
	return true;
}

static void release(struct pd_sink *sink)
{
	struct field_list *list = (struct field_list *)sink;

	PD_EACH (listed, list->own)
		pd_field_release(&listed->field);
	free(list->own.items);
	free(list->ordinals.items);
}

struct pd_sink *pd_field_list_new(const struct pd_writing *writing)
{
	struct field_list *list = PD_NEW(field_list);

	list->sink = (struct pd_sink){ .needs = PD_NEED_EXTRAS | PD_NEED_FRAMES,
				       .put = put,
				       .finish = finish,
				       .release = release };
	list->to = *writing;
	return &list->sink;
}
