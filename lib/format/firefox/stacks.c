#include "format/firefox/stacks.h"

#include "model/path.h"

void pd_firefox_stacks_release(struct pd_firefox_stacks *stacks)
{
	struct pd_firefox_pairs *tables[] = { &stacks->files, &stacks->functions, &stacks->frames,
					      &stacks->stacks };

	for (size_t i = 0; i < PD_COUNT(tables); i++) {
		pd_map_release(&tables[i]->numbers);
		free(tables[i]->all.items);
	}
	pd_keyset_release(&stacks->strings);
	free(stacks->last.items);
}

uint32_t pd_firefox_string(struct pd_firefox_stacks *stacks, struct pd_text text)
{
	return pd_keyset_add(&stacks->strings, text.length ? text.bytes : "", text.length);
}

static uint32_t number_of(struct pd_firefox_pairs *pairs, uint32_t first, uint32_t second)
{
	uint64_t key = (uint64_t)first << 32 | second, known = pd_map_get(&pairs->numbers, key);

	if (known)
		return known - 1;
	PD_PUSH(pairs->all, (struct pd_firefox_pair){ first, second });
	pd_map_set(&pairs->numbers, key, pairs->all.count);
	return pairs->all.count - 1;
}

static uint32_t frame_of(struct pd_firefox_stacks *stacks, struct pd_firefox_step step)
{
	size_t known = stacks->functions.all.count;
	uint32_t function = number_of(&stacks->functions, step.symbol, step.path);

	if (function == known && step.path)
		number_of(&stacks->files, step.path, 0);
	return number_of(&stacks->frames, function, step.category);
}

static enum pd_firefox_category category_of(const struct pd_names *names,
					    const struct pd_frame *frame)
{
	if (frame->mode == PD_MODE_USER || frame->mode == PD_MODE_GUEST_USER)
		return PD_FIREFOX_USER;
	return frame->mode || pd_path_is_kernel(pd_name_text(names, frame->path))
		       ? PD_FIREFOX_KERNEL
		       : PD_FIREFOX_OTHER;
}

uint32_t pd_firefox_stack(struct pd_firefox_stacks *stacks, const struct pd_sample *sample,
			  enum pd_firefox_category category)
{
	struct pd_frame spare;
	struct pd_frames frames = pd_shown_frames(sample, &spare);

	for (size_t i = 0; i < frames.count; i++) {
		const struct pd_frame *frame = &frames.items[i];
		struct pd_firefox_step *last = stacks->last.items;
		struct pd_firefox_step step = { pd_or_unknown(frame->symbol), frame->path,
						category && i + 1 == frames.count
							? category
							: category_of(stacks->names, frame),
						0 };

		if (i < stacks->last.count &&
		    !memcmp(&step, &last[i], offsetof(struct pd_firefox_step, stack)))
			continue;
		step.stack = number_of(&stacks->stacks, i ? last[i - 1].stack + 1 : 0,
				       frame_of(stacks, step));
		stacks->last.count = i;
		PD_PUSH(stacks->last, step);
	}
	return stacks->last.items[frames.count - 1].stack;
}
