#include "format/perfdata/carried_fields.h"

#include "base/utf8.h"
#include "format/lines/plain_extras.h"
#include "format/perfdata/format.h"

struct pd_last_fields {
	struct pd_buf text;
	uint64_t flags;
};

static struct pd_last_fields *last_of(struct pd_carried_fields *fields, uint64_t event)
{
	size_t place = pd_map_get(&fields->places, event);

	if (!place)
		pd_map_set(&fields->places, event, place = fields->last.count + 1);
	return PD_SLOT(fields->last, place - 1);
}

static struct pd_text take_field(struct pd_text *fields)
{
	struct pd_text field;

	return fields->length && pd_text_split(fields, '\t', &field) ? field : PD_TEXT("");
}

static void remember(struct pd_last_fields *last, struct pd_text text, uint64_t flags)
{
	last->text.length = 0;
	pd_put_text(&last->text, text);
	pd_buf_room(&last->text, PD_SLACK);
	last->flags = flags;
}

void pd_carried_fields_put(struct pd_carried_fields *writer, struct pd_buf *out, uint64_t event,
			   const struct pd_record *record, struct pd_text fields, uint64_t flags)
{
	struct pd_last_fields *last = last_of(writer, event);
	struct pd_text olds = pd_buf_text(&last->text), news = fields;

	if (flags == last->flags && pd_text_equal(fields, olds))
		return;
	writer->is_in_use = true;
	writer->message.length = 0;
	pd_put_varint(&writer->message, flags);
	pd_put_varint(&writer->message, pd_carried_check(record));
	while (news.length) {
		struct pd_text old = take_field(&olds), new = take_field(&news);
		size_t shared = 0;

		while (shared < PD_MIN(old.length, new.length) &&
		       old.bytes[shared] == new.bytes[shared])
			shared++;
		pd_put_varint(&writer->message, shared);
		pd_put_varint(&writer->message, new.length - shared);
		pd_put_text(&writer->message, pd_text_after(new, shared));
	}
	pd_put_pieces(out, PD_UPDATE_FIELDS, pd_buf_text(&writer->message));
	remember(last, fields, flags);
}

bool pd_carried_fields_take_piece(struct pd_carried_fields *reader, struct pd_cursor value)
{
	bool is_sound = pd_take_piece(&reader->message, value);

	reader->is_in_use = true;
	reader->is_out_of_step |= !is_sound;
	return is_sound;
}

static bool take_message(struct pd_carried_fields *reader, struct pd_last_fields *last,
			 const struct pd_record *record)
{
	struct pd_cursor cursor = pd_cursor_over(pd_buf_text(&reader->message), false);
	struct pd_text olds = pd_buf_text(&last->text);
	uint64_t flags = pd_take_varint(&cursor);

	reader->message.length = reader->joined.length = 0;
	if (pd_take_varint(&cursor) != pd_carried_check(record))
		return false;
	while (cursor.left) {
		struct pd_text old = take_field(&olds);
		uint64_t shared = pd_take_varint(&cursor);

		if (shared > old.length)
			return false;
		pd_put_repeated(&reader->joined, '\t', !!reader->joined.length);
		pd_put(&reader->joined, old.bytes, shared);
		pd_put_text(&reader->joined, pd_take(&cursor, pd_take_varint(&cursor)));
	}
	remember(last, pd_buf_text(&reader->joined), flags);
	return !cursor.overrun && pd_are_sound_fields(pd_buf_text(&last->text)) &&
	       pd_are_extras(pd_buf_text(&last->text));
}

bool pd_carried_fields_apply(struct pd_carried_fields *reader, uint64_t event,
			     struct pd_record *record, uint64_t *flags)
{
	struct pd_last_fields *last = last_of(reader, event);
	struct pd_sample *sample = &record->sample;
	bool has_message = reader->message.length;

	reader->is_out_of_step |= has_message && !take_message(reader, last, record);
	if (reader->is_out_of_step)
		return !has_message;
	*flags = last->flags;
	sample->stack.user.stack_is_full |= !!(last->flags & PD_FIELDS_FULL_STACK);
	if (last->flags & PD_FIELDS_REPLACE || !sample->extras.length) {
		sample->extras = pd_buf_text(&last->text);
	} else if (last->text.length) {
		reader->joined.length = 0;
		pd_put_text(&reader->joined, sample->extras);
		pd_put_char(&reader->joined, '\t');
		pd_put_text(&reader->joined, pd_buf_text(&last->text));
		pd_buf_room(&reader->joined, PD_SLACK);
		sample->extras = pd_buf_text(&reader->joined);
	}
	return true;
}

bool pd_are_sound_fields(struct pd_text fields)
{
	return !fields.length || (!memchr(fields.bytes, '\n', fields.length) &&
				  pd_clean_length(fields) == fields.length);
}

void pd_carried_fields_release(struct pd_carried_fields *fields)
{
	PD_EACH (last, fields->last)
		pd_buf_release(&last->text);
	free(fields->last.items);
	pd_map_release(&fields->places);
	pd_buf_release(&fields->message);
	pd_buf_release(&fields->joined);
}
