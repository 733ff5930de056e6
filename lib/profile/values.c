/* The row that a sample, or one of its callers, belongs in. */
#include "profile/keys.h"

#include "base/date.h"
#include "model/origin_fields.h"

static pd_name name_spelled(struct pd_keys *keys, struct pd_text text)
{
	if (!text.length)
		return PD_NONE;
	const uint8_t *bytes = (const uint8_t *)text.bytes;
	size_t hash = text.length + bytes[0] + bytes[text.length / 2] * 3UL +
		      bytes[text.length - 1] * 9UL;
	pd_name *recent = &keys->recently_spelled[hash % PD_COUNT(keys->recently_spelled)];

	if (!pd_text_equal(text, pd_name_field(keys->names, *recent)))
		*recent = pd_intern_escaped(keys->names, text);
	return *recent;
}

static pd_name spell(struct pd_keys *keys, struct pd_value value)
{
	if (value.holding == PD_HOLDS_SPELLING)
		return name_spelled(keys, pd_value_spelling(value));
	keys->spelling.length = 0;
	pd_put_value(&keys->spelling, keys->names, value);
	return pd_intern_escaped(keys->names, pd_buf_text(&keys->spelling));
}

static inline bool cannot_learn(struct pd_keys *keys)
{
	keys->is_stumped |= keys->is_frozen;
	return keys->is_frozen;
}

static inline pd_name name_of(struct pd_keys *keys, struct pd_key *key, struct pd_value value)
{
	if (value.holding == PD_HOLDS_NAME)
		return value.number;
	if (value.holding != PD_HOLDS_UNSIGNED && value.holding != PD_HOLDS_SIGNED)
		return cannot_learn(keys) || value.holding == PD_HOLDS_NOTHING ? PD_NONE
									       : spell(keys, value);
	if (key->kind == PD_KEY_TIME)
		value.number -= value.number % keys->time_quantum;
	pd_name name = pd_map_get(&key->values, value.number);

	if (PD_UNLIKELY(!name) && !cannot_learn(keys))
		pd_map_set(&key->values, value.number, name = spell(keys, value));
	return name;
}

/* Totals carry the bucket under the key's own name. A negative one mirrors the positive. */
static pd_name bucket_of(struct pd_keys *keys, struct pd_key *key, const struct pd_record *record)
{
	struct pd_value value;
	pd_number number;

	if (!record->sample.is_total || !pd_field_find_in_input(&key->field, record, &value))
		value = pd_field_value(&key->measured, record);
	if (value.holding == PD_HOLDS_NOTHING)
		return PD_NONE;
	key->field.was_found = true;
	if (!pd_value_number(value, &number) || number < INT64_MIN || number > UINT64_MAX) {
		key->unmeasured += record->sample.count;
		return PD_NONE;
	}
	uint64_t size = (uint64_t)(number < 0 ? -number : number);
	uint64_t power = size ? UINT64_C(1) << (63 - __builtin_clzll(size)) : 0;

	return number < 0 ? spell(keys, (struct pd_value){ PD_HOLDS_SIGNED, .number = -power })
			  : name_of(keys, key,
				    (struct pd_value){ PD_HOLDS_UNSIGNED, .number = power });
}

/* A field of the input's that has this name and is no date stays as it is. */
static pd_name date_of(struct pd_keys *keys, struct pd_key *key, const struct pd_record *record)
{
	struct pd_value own;
	uint64_t date;

	if (pd_field_find_in_input(&key->field, record, &own) &&
	    (!pd_text_ends(pd_value_spelling(own), PD_TEXT("Z")) ||
	     pd_parse_date(pd_value_spelling(own), 0, &date)))
		return name_of(keys, key, own);
	if (!pd_date_of(record, &date))
		return PD_NONE;
	date -= date % keys->date_quantum;
	pd_name name = pd_map_get(&key->values, date);

	if (PD_LIKELY(name))
		return name;
	key->field.was_found = true;
	keys->spelling.length = 0;
	pd_put_date(&keys->spelling, date, keys->date_quantum % PD_NANOSECONDS);
	pd_map_set(&key->values, date, name = pd_intern(keys->names, pd_buf_text(&keys->spelling)));
	return name;
}

static pd_name parent_of(struct pd_keys *keys, struct pd_key *key, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	pd_name carried = sample->is_total ? name_of(keys, key, pd_field_value(&key->field, record))
					   : PD_NONE;

	if (pd_stack_has_names(&sample->stack)) {
		for (size_t i = sample->stack.depth; i--;)
			if (pd_choice_has_name(keys->parents, sample->stack.frames[i].symbol))
				return sample->stack.frames[i].symbol;
	} else if (!carried) {
		if (!sample->symbol || pd_choice_has_name(keys->parents, sample->symbol))
			return sample->symbol;
	} else if (!pd_text_is(pd_name_text(keys->names, carried), PD_OTHER)) {
		/* The totals may have been made with another expression. */
		return pd_choice_has_name(keys->parents, carried) ? carried : PD_NONE;
	}
	return pd_intern(keys->names, PD_TEXT(PD_OTHER));
}

static pd_name *write_with_files(struct pd_keys *keys, const struct pd_record *record,
				 struct pd_frames frames, pd_name *out)
{
	struct pd_record caller = *record;

	for (size_t i = 0; i < frames.count; i++) {
		caller.sample.path = frames.items[i].path;
		*out++ = frames.items[i].symbol;
		*out++ = name_of(keys, keys->frame_files,
				 pd_field_value(&keys->frame_files->field, &caller));
	}
	return out;
}

static pd_name *write_stack(struct pd_keys *keys, const struct pd_record *record, pd_name *out)
{
	if (keys->numbering.write && keys->is_frozen) {
		pd_name *end = keys->numbering.recall(keys->numbering.context, record, out);

		keys->is_stumped |= !end;
		return end ?: out;
	}
	if (keys->numbering.write)
		return keys->numbering.write(keys->numbering.context, record, out);
	if (record->numbers)
		return pd_write_frame_numbers(out, record->numbers);
	struct pd_frame spare;
	struct pd_frames shown = pd_shown_frames(&record->sample, &spare);

	if (keys->frame_files)
		return write_with_files(keys, record, shown, out);
#pragma GCC unroll 4
	for (size_t i = 0; i < shown.count; i++)
		out[i] = shown.items[i].symbol;
	return out + shown.count;
}

void pd_row_of_sample(struct pd_keys *keys, pd_name event, const struct pd_record *record,
		      struct pd_run_buffer *row)
{
	size_t depth = record->numbers ? record->numbers->count : record->sample.stack.depth;

	PD_RESERVE(row->names, row->names.count + keys->list.count + 2 * depth + 4);
	pd_name *next = row->names.items + row->names.count;

	*next++ = event;
	PD_EACH (key, keys->list) {
		const pd_name *first = next;
		struct pd_value value;

		if (key->kind == PD_KEY_STACK)
			next = write_stack(keys, record, next);
		else if (key->kind == PD_KEY_PARENT)
			*next++ = parent_of(keys, key, record);
		else if (key->kind == PD_KEY_DATE)
			*next++ = date_of(keys, key, record);
		else if (key->kind == PD_KEY_LOG2)
			*next++ = bucket_of(keys, key, record);
		else if (key->kind != PD_KEY_COUNT)
			*next++ = name_of(keys, key, pd_field_value(&key->field, record));
		else
			*next++ = pd_field_find_in_input(&key->field, record, &value)
					  ? name_of(keys, key, value)
					  : PD_NONE;
		if (PD_UNLIKELY(first < next && !*first) && !keys->has_gaps && !cannot_learn(keys))
			keys->has_gaps = true;
	}
	row->names.count = next - row->names.items;
}

void pd_row_of_frame(struct pd_keys *keys, const struct pd_record *record,
		     const struct pd_frame *frame, struct pd_run_buffer *row)
{
	struct pd_record caller = *record;
	pd_name *value = row->names.items + 1;

	pd_set_own_frame(&caller.sample, frame ? *frame : (struct pd_frame){ 0 });
	caller.sample.has_ip = frame && pd_stack_has_addresses(&record->sample.stack);
	if (caller.sample
		    .is_total) /* what they hold of a place is the sample's, not its callers' */
		caller.sample.extras = (struct pd_text){ 0 };
	PD_EACH (key, keys->list) {
		if (key->field.builtin->traits & PD_OF_FRAME) {
			key->field.memory.frame = frame;
			*value = name_of(keys, key, pd_field_value(&key->field, &caller));
			key->field.memory.frame = NULL;
		}
		value++;
	}
}
