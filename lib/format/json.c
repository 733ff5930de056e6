#include "format/json.h"

#include "base/json.h"
#include "base/spellings.h"

struct pd_json_export {
	struct pd_sink sink;
	struct pd_output *output;
	const struct pd_names *names;
	struct pd_spellings strings;
};

#define KEY(name) PD_TEXT(",\"" name "\":")
#define NOTHING PD_TEXT("null")

static void spell(struct pd_buf *out, const struct pd_names *names, pd_name name)
{
	if (name)
		pd_put_json_string(out, pd_name_text(names, name));
	else
		pd_put_text(out, NOTHING);
}

/* Each of these writes what comes `before` a value, and then the value. */

static inline void put_name(struct pd_buf *out, struct pd_text before, struct pd_json_export *json,
			    pd_name name)
{
	pd_put_text(out, before);
	pd_put_spelling(out, &json->strings, spell, json->names, name);
}

static inline void put_count(struct pd_buf *out, struct pd_text before, uint64_t count)
{
	pd_put_text(out, before);
	pd_put_decimal(out, count);
}

static inline void put_id(struct pd_buf *out, struct pd_text before, int32_t id)
{
	pd_put_text(out, before);
	if (id == PD_NO_ID)
		pd_put_text(out, NOTHING);
	else
		pd_put_signed(out, id);
}

static inline void put_address(struct pd_buf *out, struct pd_text before, bool is_known,
			       uint64_t address)
{
	pd_put_text(out, before);
	if (!is_known) {
		pd_put_text(out, NOTHING);
		return;
	}
	pd_put_char(out, '"');
	pd_put_hex(out, address);
	pd_put_char(out, '"');
}

static inline void put_mode(struct pd_buf *out, struct pd_text before, enum pd_mode mode)
{
	pd_put_text(out, before);
	if (mode == PD_MODE_NONE) {
		pd_put_text(out, NOTHING);
		return;
	}
	pd_put_char(out, '"');
	pd_put_text(out, pd_mode_text(mode));
	pd_put_char(out, '"');
}

enum column {
	SYMBOLS,
	PATHS,
	IPS,
	MODES,
};

static inline void put_stack(struct pd_buf *out, struct pd_text before, struct pd_json_export *json,
			     const struct pd_sample *sample, enum column column)
{
	bool is_known = column == SYMBOLS ? pd_stack_has_names(&sample->stack)
					  : pd_stack_has_addresses(&sample->stack);

	pd_put_text(out, before);
	if (!sample->stack.depth || !is_known) {
		pd_put_text(out, NOTHING);
		return;
	}
	for (size_t i = 0; i < sample->stack.depth; i++) {
		const struct pd_frame *frame = &sample->stack.frames[i];
		struct pd_text separator = { i ? "," : "[", 1 };

		if (column == SYMBOLS || column == PATHS)
			put_name(out, separator, json,
				 column == PATHS ? frame->path : frame->symbol);
		else if (column == IPS)
			put_address(out, separator, !frame->inlined, frame->ip);
		else
			put_mode(out, separator, frame->mode);
	}
	pd_put_char(out, ']');
}

static bool is_among(struct pd_text name, const char *list)
{
	struct pd_text words = pd_text_of(list), word;

	while (pd_text_split(&words, ' ', &word))
		if (pd_text_equal(word, name))
			return true;
	return false;
}

/*
 * A field's type must not depend on its value, and a line does not say which tracepoint fields
 * are hex. So only the quantities that the format itself defines are numbers.
 */
static void put_extra(struct pd_buf *out, struct pd_text field)
{
	static const char quantities[] = "weight weight2 weight3 data_page_size code_page_size";
	static const char taken[] = "time cpu pid tid event period count mode ip comm path symbol "
				    "stack stack_paths stack_ips stack_modes";
	struct pd_text value = field, name;
	uint64_t number;

	pd_text_split(&value, '=', &name);
	bool is_ours = !pd_text_starts(name, PD_TEXT("f."));

	pd_put_char(out, ',');
	pd_put_json_string(out, name);
	if (is_ours && is_among(name, taken)) { /* it must not hide the real one */
		out->length--;
		pd_put_string(out, "=\"");
	}
	pd_put_char(out, ':');
	if (is_ours && is_among(name, quantities) && pd_parse_scaled(value, 0, &number))
		pd_put_decimal(out, number);
	else
		pd_put_json_field(out, value);
}

static void put_user_state(struct pd_buf *out, const struct pd_user_state *user)
{
	pd_put_text(out, KEY("regs"));
	pd_put_char(out, '"');
	pd_put_registers(out, user->abi, user->register_mask, user->registers);
	pd_put_char(out, '"');
	if (!user->stack.length)
		return;
	pd_put_text(out, KEY("ustack"));
	pd_put_char(out, '"');
	pd_put_hex_bytes(out, user->stack);
	pd_put_string(out, user->stack_is_full ? "+\"" : "\"");
}

static void put_sample(struct pd_buf *out, struct pd_json_export *json,
		       const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_text extras = sample->extras, field;

	pd_put_text(out, PD_TEXT("{\"time\":"));
	if (record->time == PD_NO_TIME)
		pd_put_text(out, NOTHING);
	else
		pd_put_seconds(out, record->time);
	put_id(out, KEY("cpu"), record->cpu);
	put_id(out, KEY("pid"), record->pid);
	put_id(out, KEY("tid"), record->tid);
	put_name(out, KEY("event"), json, sample->event);
	put_count(out, KEY("period"), sample->period);
	put_mode(out, KEY("mode"), sample->mode);
	put_address(out, KEY("ip"), sample->has_ip, sample->ip);
	put_name(out, KEY("comm"), json, sample->comm);
	put_name(out, KEY("path"), json, sample->path);
	put_name(out, KEY("symbol"), json, sample->symbol);
	put_stack(out, KEY("stack"), json, sample, SYMBOLS);
	put_stack(out, KEY("stack_paths"), json, sample, PATHS);
	put_stack(out, KEY("stack_ips"), json, sample, IPS);
	put_stack(out, KEY("stack_modes"), json, sample, MODES);
	put_count(out, KEY("count"), sample->count);
	while (pd_text_split(&extras, '\t', &field))
		if (field.length)
			put_extra(out, field);
	if (sample->srcline)
		put_name(out, KEY("srcline"), json, sample->srcline);
	if (sample->stack.user.abi)
		put_user_state(out, &sample->stack.user);
	pd_put_text(out, PD_TEXT("}\n"));
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_json_export *json = (struct pd_json_export *)sink;

	if (record->kind == PD_SAMPLE)
		put_sample(&json->output->buf, json, record);
	return pd_output_drain(json->output);
}

static void release(struct pd_sink *sink)
{
	pd_spellings_release(&((struct pd_json_export *)sink)->strings);
}

struct pd_sink *pd_json_writer_new(const struct pd_writing *writing)
{
	struct pd_json_export *json = PD_NEW(pd_json_export);

	json->sink = (struct pd_sink){ .needs = PD_NEED_NAMES | PD_NEED_EXTRAS,
				       .put = put,
				       .release = release };
	json->output = writing->output;
	json->names = writing->names;
	return &json->sink;
}
