#include "model/place_fields.h"

#include "model/event.h"
#include "model/places.h"

static struct pd_frames frames_of(const struct pd_record *record)
{
	return (struct pd_frames){ record->sample.stack.frames, record->sample.stack.depth };
}

static bool find(const struct pd_record *record, const struct pd_field_memory *memory,
		 struct pd_place *place)
{
	struct pd_frame own = pd_own_frame(&record->sample);
	struct pd_frames frames = frames_of(record);

	return record->places && record->sample.has_ip &&
	       record->places->find(
		       record->places, &own,
		       memory->frame && pd_is_caller(frames, memory->frame - frames.items), place);
}

/* What was never mapped, or was edited out, has no place by any route, which is no fault of the
 * input's. */
static bool is_nowhere(const struct pd_record *record, const struct pd_field_memory *memory)
{
	pd_name path = record->sample.path;

	return path == PD_UNKNOWN || pd_text_is(pd_name_text(memory->names, path), PD_OTHER);
}

struct pd_value pd_get_file_ip(const struct pd_record *record, struct pd_field_memory *memory)
{
	struct pd_place place;

	if (!find(record, memory, &place))
		return pd_name_value(is_nowhere(record, memory) ? PD_UNKNOWN : PD_NONE);
	if (!place.has_elf_address)
		return pd_name_value(PD_UNKNOWN);
	return (struct pd_value){ PD_HOLDS_UNSIGNED, .number = place.elf_address };
}

struct pd_value pd_get_symoff(const struct pd_record *record, struct pd_field_memory *memory)
{
	struct pd_place place;

	if (record->sample.symbol == PD_UNKNOWN)
		return pd_name_value(PD_UNKNOWN);
	if (!find(record, memory, &place) || place.function == PD_UNKNOWN)
		return pd_name_value(is_nowhere(record, memory) ? PD_UNKNOWN : PD_NONE);
	return pd_symoff_value(memory, place.function, place.offset);
}

/* The function, if the stack itself tells of inlined calls at this address. */
static pd_name inlined_in_stack(const struct pd_record *record, const struct pd_frame *frame)
{
	struct pd_frames frames = frames_of(record);

	if (record->sample.stack.state != PD_STACK_NAMED)
		return PD_NONE;
	const struct pd_frame *leaf = &frames.items[frames.count - 1];

	if (!frame)
		return leaf->inlined && leaf->ip == record->sample.ip ? leaf->symbol : PD_NONE;
	return frame->inlined || (frame < leaf && frame[1].inlined) ? frame->symbol : PD_NONE;
}

struct pd_value pd_get_inlined(const struct pd_record *record, struct pd_field_memory *memory)
{
	pd_name symbol = record->sample.symbol, known = inlined_in_stack(record, memory->frame);
	struct pd_place place;

	if (known || symbol == PD_UNKNOWN)
		return pd_name_value(known ?: symbol);
	if (find(record, memory, &place)) {
		struct pd_source_frames all =
			record->places->sources(record->places, (struct pd_frames){ 0 },
						memory->frame ? 0 : PD_WARN_IF_NO_SOURCE);

		return pd_name_value(all.count > 1 ? all.items[all.count - 1].symbol : symbol);
	}
	/* Another tool's profile has said all that will ever be known. */
	struct pd_text details = pd_name_text(memory->names, pd_details_of_event(record));

	return pd_name_value(pd_event_detail(details, PD_EVENT_SOURCE).length ||
					     is_nowhere(record, memory)
				     ? symbol
				     : PD_NONE);
}
