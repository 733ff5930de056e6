#include "profile/values.h"

#include "model/path.h"

#define NO_PARENT "[other]"

static struct pd_text without_line_number(struct pd_text srcline)
{
	const char *colon = memrchr(srcline.bytes, ':', srcline.length);

	if (colon && colon > srcline.bytes)
		srcline.length = colon - srcline.bytes;
	return srcline;
}

static pd_name spell(struct pd_names *names, enum pd_key_kind kind, uint64_t value)
{
	PD_LOCAL(pd_buf) text = { 0 };

	if (kind == PD_KEY_DSO)
		return pd_dso_of(names, value);
	if (kind == PD_KEY_SRCFILE)
		pd_put_text(&text, without_line_number(pd_name_text(names, value)));
	else if (kind == PD_KEY_MODE)
		pd_put_text(&text, pd_mode_text(value));
	else if (kind == PD_KEY_IP)
		pd_put_hex(&text, value);
	else if (kind == PD_KEY_TIME)
		pd_put_seconds(&text, value);
	else
		pd_put_signed(&text, (int64_t)value);
	return pd_intern(names, pd_buf_text(&text));
}

static pd_name name_of(struct pd_keys *keys, struct pd_key *key, bool is_there, uint64_t value)
{
	if (!is_there)
		return PD_NONE;
	pd_name name = pd_map_get(&key->values, value);

	if (PD_UNLIKELY(!name)) {
		name = spell(keys->names, key->kind, value);
		pd_map_set(&key->values, value, name);
	}
	return name;
}

static pd_name field_of(struct pd_keys *keys, struct pd_key *key, const struct pd_sample *sample)
{
	struct pd_text name = pd_name_text(keys->names, key->name), value;

	if (!pd_find_extra(sample->extras, name, &value))
		return PD_NONE;
	const char *start = value.bytes - name.length - 1;

	key->was_found_bare |= start == sample->extras.bytes || start[-1] == '\t';
	return pd_intern_escaped(keys->names, value);
}

static pd_name parent_of(struct pd_keys *keys, struct pd_key *key, const struct pd_sample *sample)
{
	pd_name carried = sample->is_total ? field_of(keys, key, sample) : PD_NONE;

	if (pd_stack_has_names(&sample->stack)) {
		for (size_t i = sample->stack.depth; i--;)
			if (pd_choice_has_name(keys->parents, sample->stack.frames[i].symbol))
				return sample->stack.frames[i].symbol;
	} else if (!carried) {
		if (!sample->symbol || pd_choice_has_name(keys->parents, sample->symbol))
			return sample->symbol;
	} else if (!pd_text_is(pd_name_text(keys->names, carried), NO_PARENT)) {
		/* The totals may have been made with another expression. */
		return pd_choice_has_name(keys->parents, carried) ? carried : PD_NONE;
	}
	return pd_intern(keys->names, PD_TEXT(NO_PARENT));
}

static pd_name place_value(struct pd_keys *keys, struct pd_key *key, const struct pd_frame *place,
			   bool has_ip)
{
	switch (key->kind) {
	case PD_KEY_DSO:
		return name_of(keys, key, place->path, place->path);
	case PD_KEY_PATH:
		return place->path;
	case PD_KEY_SYMBOL:
		return place->symbol;
	case PD_KEY_MODE:
		return name_of(keys, key, place->mode, place->mode);
	case PD_KEY_IP:
		return name_of(keys, key, has_ip, place->ip);
	default:
		return PD_NONE;
	}
}

static pd_name sample_value(struct pd_keys *keys, struct pd_key *key,
			    const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	switch (key->kind) {
	case PD_KEY_COMM:
		return sample->comm;
	case PD_KEY_SRCLINE:
		return sample->srcline;
	case PD_KEY_SRCFILE:
		return name_of(keys, key, sample->srcline, sample->srcline);
	case PD_KEY_PID:
		return name_of(keys, key, record->pid != PD_NO_ID, record->pid);
	case PD_KEY_TID:
		return name_of(keys, key, record->tid != PD_NO_ID, record->tid);
	case PD_KEY_CPU:
		return name_of(keys, key, record->cpu != PD_NO_ID, record->cpu);
	case PD_KEY_TIME:
		return name_of(keys, key, record->time != PD_NO_TIME,
			       record->time - record->time % keys->time_quantum);
	case PD_KEY_STACK: /* of a sample with no call chain */
		return sample->symbol;
	case PD_KEY_PARENT:
		return parent_of(keys, key, sample);
	case PD_KEY_FIELD:
		return field_of(keys, key, sample);
	default:
		return place_value(keys, key,
				   &(struct pd_frame){ .ip = sample->ip,
						       .symbol = sample->symbol,
						       .path = sample->path,
						       .mode = sample->mode },
				   sample->has_ip);
	}
}

void pd_row_of_sample(struct pd_keys *keys, const struct pd_record *record,
		      struct pd_run_buffer *row)
{
	const struct pd_sample *sample = &record->sample;
	const struct pd_frame *frames = sample->stack.frames;
	size_t depth = pd_stack_has_names(&sample->stack) ? sample->stack.depth : 0;

	PD_RESERVE(row->names, row->names.count + 1 + keys->list.count + depth);
	pd_name *next = row->names.items + row->names.count;

	*next++ = sample->event;
	PD_EACH (key, keys->list) {
		if (key->kind != PD_KEY_STACK || !depth)
			*next++ = sample_value(keys, key, record);
		else
			for (size_t i = 0; i < depth; i++)
				*next++ = frames[i].symbol;
	}
	row->names.count = next - row->names.items;
}

void pd_row_of_frame(struct pd_keys *keys, const struct pd_frame *frame, bool has_ip,
		     struct pd_run_buffer *row)
{
	pd_name *value = row->names.items + 1;

	PD_EACH (key, keys->list) {
		if (PD_KEYS_OF_PLACE & 1 << key->kind)
			*value = frame ? place_value(keys, key, frame, has_ip) : PD_NONE;
		value++;
	}
}
