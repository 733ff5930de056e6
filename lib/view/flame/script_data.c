#include "view/flame/script_data.h"

#include "view/flame/captions.h"

#include <inttypes.h>
#include <math.h>

struct packer {
	const struct pd_names *names;
	struct pd_buf frames, stacks; /* lines not yet in an element */
	PD_VEC(uint32_t) ordinals;    /* by frame: its number plus one */
	uint32_t frame_count;
};

static void packer_release(struct packer *packer)
{
	pd_buf_release(&packer->frames);
	pd_buf_release(&packer->stacks);
	free(packer->ordinals.items);
}

static uint32_t number_of(struct packer *packer, pd_flame_frame frame)
{
	uint32_t *ordinal = PD_SLOT(packer->ordinals, frame);

	if (!*ordinal) {
		struct pd_text name = pd_name_text(packer->names, pd_flame_name(frame));

		*ordinal = ++packer->frame_count;
		pd_putf(&packer->frames, "#%06" PRIx32 " ",
			pd_flame_colour(pd_flame_kind(frame), name));
		pd_put_xml(&packer->frames, name);
		pd_put_char(&packer->frames, '\n');
	}
	return *ordinal - 1;
}

static void put_value(struct pd_buf *out, double value)
{
	if (value < 0x1p63 && value == floor(value))
		pd_put_decimal(out, (uint64_t)value);
	else
		pd_putf(out, "%.17g", value);
	pd_put_char(out, ' ');
}

static void put_stack(struct packer *packer, const struct pd_flame_column *column, uint32_t depth,
		      struct pd_flame_weight weight)
{
	uint32_t shared = PD_MIN(column->shared, depth);

	put_value(&packer->stacks, weight.value);
	put_value(&packer->stacks, weight.other);
	pd_put_decimal(&packer->stacks, shared);
	for (uint32_t i = shared; i < depth; i++) {
		pd_put_char(&packer->stacks, ' ');
		pd_put_decimal(&packer->stacks, number_of(packer, column->frames[i]));
	}
	pd_put_char(&packer->stacks, '\n');
}

static bool move_lines(struct pd_output *output, const char *class, struct pd_buf *lines,
		       size_t least)
{
	if (lines->length < least)
		return true;
	pd_putf(&output->buf, "<metadata class=\"%s\">", class);
	pd_put_text(&output->buf, pd_buf_text(lines));
	pd_put_string(&output->buf, "</metadata>\n");
	lines->length = 0;
	return pd_output_drain(output);
}

bool pd_write_flame_data(struct pd_output *output, const struct pd_flame_layout *layout,
			 const struct pd_names *names, bool only_wide)
{
	PD_LOCAL(packer) packer = { .names = names };
	const struct pd_flame_column *columns = layout->columns.items;

	for (size_t i = 0, count = layout->columns.count; i < count;) {
		const struct pd_flame_column *first = &columns[i];
		uint32_t depth = only_wide ? first->wide_depth : first->depth;
		struct pd_flame_weight weight = { 0 };

		do { /* neighbours may have been cut down to the same stack */
			weight.value += columns[i].weight.value;
			weight.other += columns[i].weight.other;
		} while (++i < count && only_wide && columns[i].wide_depth == depth &&
			 columns[i].shared >= depth);
		put_stack(&packer, first, depth, weight);
		size_t least = i < count ? PD_OUTPUT_BLOCK : 1;

		if (!move_lines(output, "frames", &packer.frames, least) ||
		    !move_lines(output, "stacks", &packer.stacks, least))
			return false;
	}
	return true;
}
