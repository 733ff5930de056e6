#include "view/flame/script_data.h"

#include "view/flame/captions.h"

#include <inttypes.h>
#include <math.h>

void pd_flame_packer_release(struct pd_flame_packer *packer)
{
	pd_buf_release(&packer->frames);
	pd_buf_release(&packer->stacks);
	free(packer->numbers.items);
}

static uint32_t number_of(struct pd_flame_packer *packer, pd_flame_frame frame)
{
	uint32_t *number = PD_SLOT(packer->numbers, frame);

	if (!*number) {
		struct pd_text name = pd_name_text(packer->names, pd_flame_name(frame));

		*number = ++packer->frame_count;
		pd_putf(&packer->frames, "#%06" PRIx32 " %d ",
			pd_flame_colour(pd_flame_kind(frame), name), pd_flame_kind(frame));
		pd_put_xml(&packer->frames, name);
		pd_put_char(&packer->frames, '\n');
	}
	return *number;
}

static void put_value(struct pd_buf *out, double value)
{
	if (value < 0x1p63 && value == floor(value))
		pd_put_decimal(out, (uint64_t)value);
	else
		pd_putf(out, "%.17g", value);
	pd_put_char(out, ' ');
}

static void put_stack(struct pd_flame_packer *packer, const struct pd_flame_column *column,
		      uint32_t depth, struct pd_flame_weight weight)
{
	uint32_t shared = PD_MIN(column->shared, depth);

	put_value(&packer->stacks, weight.value);
	put_value(&packer->stacks, weight.other);
	put_value(&packer->stacks, weight.blocked);
	put_value(&packer->stacks, weight.preempted);
	pd_put_decimal(&packer->stacks, shared);
	char *out = pd_buf_room(&packer->stacks, (size_t)(depth - shared) * PD_LONGEST_NUMBER);

	for (uint32_t i = shared; i < depth; i++) {
		*out = ' ';
		out = pd_write_decimal(out + 1, number_of(packer, column->frames[i]));
	}
	pd_buf_reach(&packer->stacks, out);
	pd_put_string(&packer->stacks, depth < column->depth ? " 0\n" : "\n");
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

bool pd_write_flame_data(struct pd_flame_packer *packer, struct pd_output *output,
			 const struct pd_flame_layout *layout, bool only_wide)
{
	const struct pd_flame_column *columns = layout->columns.items;

	for (size_t i = 0, count = layout->columns.count; i < count;) {
		const struct pd_flame_column *first = &columns[i];
		uint32_t depth = only_wide ? first->wide_depth : first->depth;
		struct pd_flame_weight weight = { 0 };

		if (i + PD_RUNS_AHEAD < count) {
			const struct pd_flame_column *ahead = first + PD_RUNS_AHEAD;

			__builtin_prefetch(ahead->frames + ahead->shared);
			__builtin_prefetch(ahead->frames + ahead->depth - 1);
		}
		do { /* neighbours may have been cut down to the same stack */
			pd_flame_add(&weight, columns[i].weight);
		} while (++i < count && only_wide && columns[i].wide_depth == depth &&
			 columns[i].shared >= depth && columns[i].depth > depth);
		put_stack(packer, first, depth, weight);
		size_t least = i < count ? PD_OUTPUT_BLOCK : 1;

		if (!move_lines(output, "frames", &packer->frames, least) ||
		    !move_lines(output, "stacks", &packer->stacks, least))
			return false;
	}
	return true;
}
