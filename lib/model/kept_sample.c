#include "model/kept_sample.h"

/* There must be room. */
static inline void move_into(struct pd_buf *bytes, struct pd_text *part)
{
	if (!part->length) {
		part->bytes = NULL;
		return;
	}
	part->bytes = memcpy(bytes->bytes + bytes->length, part->bytes, part->length);
	bytes->length += part->length;
}

void pd_keep_sample(struct pd_kept_sample *kept, const struct pd_record *record,
		    struct pd_names *names)
{
	struct pd_sample *sample = &kept->record.sample;
	struct pd_stack *stack = &sample->stack;

	/* The rest is of other kinds, or of how it came in. Copying all takes twice as long. */
	memcpy(&kept->record, record, offsetof(struct pd_record, sample) + sizeof(*sample));
	kept->record.is_edited = true;
	kept->record.places = record->places;
	pd_name_keep(names, sample->comm);
	pd_name_keep(names, sample->path);
	for (size_t i = 0; i < stack->depth; i++)
		pd_name_keep(names, stack->frames[i].path);
	struct pd_text frames = { (const char *)stack->frames,
				  stack->depth * sizeof(*stack->frames) };

	kept->bytes.length = 0;
	pd_buf_room(&kept->bytes, frames.length + stack->chain.length +
					  stack->user.registers.length + stack->user.stack.length +
					  sample->extras.length + PD_SLACK);
	move_into(&kept->bytes, &frames); /* first, where they are aligned */
	move_into(&kept->bytes, &stack->chain);
	move_into(&kept->bytes, &stack->user.registers);
	move_into(&kept->bytes, &stack->user.stack);
	move_into(&kept->bytes, &sample->extras);
	stack->frames = (const struct pd_frame *)frames.bytes;
}
