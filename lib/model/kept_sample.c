#include "model/kept_sample.h"

void pd_keep_sample(struct pd_kept_sample *kept, const struct pd_record *record,
		    struct pd_names *names)
{
	struct pd_stack *stack = &kept->record.sample.stack;

	kept->record = pd_record_to_edit(record);
	kept->record.binary = NULL;
	pd_name_keep(names, record->sample.comm);
	pd_name_keep(names, record->sample.path);
	for (size_t i = 0; i < stack->depth; i++)
		pd_name_keep(names, stack->frames[i].path);
	struct pd_text frames = { (const char *)stack->frames,
				  stack->depth * sizeof(*stack->frames) };
	/* The frames come first, where they are aligned. */
	struct pd_text *parts[] = { &frames, &stack->chain, &stack->user.registers,
				    &stack->user.stack, &kept->record.sample.extras };
	size_t size = PD_SLACK;

	for (size_t i = 0; i < PD_COUNT(parts); i++)
		size += parts[i]->length;
	kept->bytes.length = 0;
	pd_buf_room(&kept->bytes, size);
	for (size_t i = 0; i < PD_COUNT(parts); i++) {
		const char *copy = kept->bytes.bytes + kept->bytes.length;

		pd_put_text(&kept->bytes, *parts[i]);
		parts[i]->bytes = parts[i]->length ? copy : NULL;
	}
	stack->frames = (const struct pd_frame *)frames.bytes;
}
