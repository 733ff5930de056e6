#include "view/flame/script_data.h"

#include "base/parts_ahead.h"
#include "base/radix.h"
#include "view/flame/captions.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
	COLUMNS_IN_PART = 1 << 12
};

struct packing {
	const struct pd_flame_column *columns;
	size_t count;
	bool only_wide;
	struct pd_flame_packer *packer;
};

void pd_flame_packer_release(struct pd_flame_packer *packer)
{
	free(packer->numbers);
	free(packer->earliness);
	free(packer->used);
}

static inline uint32_t depth_of(const struct packing *packing, size_t column)
{
	return packing->only_wide ? packing->columns[column].wide_depth
				  : packing->columns[column].depth;
}

PD_PREFETCHER prefetch_frames(const struct packing *packing, size_t column)
{
	const struct pd_flame_column *ahead =
		&packing->columns[PD_MIN(column + PD_RUNS_AHEAD, packing->count - 1)];

	__builtin_prefetch(ahead->frames + ahead->shared);
	__builtin_prefetch(ahead->frames + ahead->depth - 1);
}

static inline void note_frame(struct pd_flame_packer *packer, pd_flame_frame frame,
			      uint64_t earliness)
{
	uint64_t old = packer->earliness[frame];

	while (old < earliness &&
	       !atomic_compare_exchange_weak(&packer->earliness[frame], &old, earliness))
		;
	if (!old)
		packer->used[packer->used_count++] = frame;
}

static void note_frames(void *context, size_t part)
{
	struct packing packing = *(struct packing *)context;

	for (size_t i = part * COLUMNS_IN_PART, end = PD_MIN(i + COLUMNS_IN_PART, packing.count);
	     i < end; i++) {
		const struct pd_flame_column *column = &packing.columns[i];

		prefetch_frames(&packing, i);
		for (uint32_t at = column->shared, depth = depth_of(&packing, i); at < depth; at++)
			note_frame(packing.packer, column->frames[at], ~((uint64_t)i << 32 | at));
	}
}

/* Lines in elements of one class, each of which is closed once it is long enough. */
struct elements {
	struct pd_buf *out;
	const char *class;
	size_t start; /* of the open one's lines; or 0 */
};

static void end_element(struct elements *elements)
{
	if (elements->start)
		pd_put_string(elements->out, "</metadata>\n");
	elements->start = 0;
}

static inline void begin_line(struct elements *elements)
{
	if (elements->start && elements->out->length - elements->start < PD_OUTPUT_BLOCK)
		return;
	end_element(elements);
	pd_putf(elements->out, "<metadata class=\"%s\">", elements->class);
	elements->start = elements->out->length;
}

/* In the order of their use, since that of the names' numbers depends on the input's form. */
static void list_new_frames(struct pd_flame_packer *packer, struct pd_buf *out)
{
	struct elements elements = { out, .class = "frames" };
	PD_VEC(struct first_use {
		uint64_t place;
		pd_flame_frame frame;
	}) uses = { 0 };

	for (uint32_t i = packer->frame_count; i < packer->used_count; i++)
		PD_PUSH(uses,
			(struct first_use){ ~packer->earliness[packer->used[i]], packer->used[i] });
	PD_RADIX_SORT(uses);
	PD_EACH (use, uses) {
		pd_flame_frame frame = use->frame;
		struct pd_text name = pd_name_text(packer->names, pd_flame_name(frame));

		packer->numbers[frame] = ++packer->frame_count;
		begin_line(&elements);
		pd_putf(out, "#%06" PRIx32 " %d ", pd_flame_colour(pd_flame_kind(frame), name),
			pd_flame_kind(frame));
		pd_put_xml(out, name);
		pd_put_char(out, '\n');
	}
	end_element(&elements);
	free(uses.items);
}

static inline void put_value(struct pd_buf *out, double value)
{
	if (value < 0x1p63 && value == (double)(int64_t)value)
		pd_put_decimal(out, (int64_t)value);
	else
		pd_putf(out, "%.17g", value);
	pd_put_char(out, ' ');
}

static void put_stack(struct pd_buf *lines, const uint32_t *numbers,
		      const struct pd_flame_column *column, uint32_t depth,
		      struct pd_flame_weight weight)
{
	uint32_t shared = PD_MIN(column->shared, depth);

	put_value(lines, weight.value);
	put_value(lines, weight.other);
	put_value(lines, weight.blocked);
	put_value(lines, weight.preempted);
	char *out = pd_buf_room(lines, (size_t)(depth - shared + 2) * PD_LONGEST_NUMBER);

	out = pd_write_decimal(out, shared);
	for (uint32_t i = shared; i < depth; i++) {
		*out = ' ';
		out = pd_write_decimal(out + 1, numbers[column->frames[i]]);
	}
	pd_buf_reach(lines, out);
	pd_put_text(lines, depth < column->depth ? PD_TEXT(" 0\n") : PD_TEXT("\n"));
}

/* Neighbours may have been cut down to the same stack. */
static inline bool repeats_last(const struct packing *packing, size_t i)
{
	const struct pd_flame_column *column = &packing->columns[i];

	return packing->only_wide && i && column->wide_depth == column[-1].wide_depth &&
	       column->shared >= column->wide_depth && column->depth > column->wide_depth;
}

static void put_stacks(const void *context, size_t part, struct pd_buf *out)
{
	const struct packing *packing = context;
	struct elements elements = { out, .class = "stacks" };

	for (size_t i = part * COLUMNS_IN_PART, end = PD_MIN(i + COLUMNS_IN_PART, packing->count);
	     i < end; i++) {
		if (repeats_last(packing, i))
			continue;
		struct pd_flame_weight weight = packing->columns[i].weight;

		prefetch_frames(packing, i);
		for (size_t next = i + 1; next < packing->count && repeats_last(packing, next);
		     next++)
			pd_flame_add(&weight, packing->columns[next].weight);
		begin_line(&elements);
		put_stack(out, packing->packer->numbers, &packing->columns[i], depth_of(packing, i),
			  weight);
	}
	end_element(&elements);
}

bool pd_write_flame_data(struct pd_flame_packer *packer, struct pd_output *output,
			 const struct pd_flame_layout *layout, bool only_wide)
{
	size_t parts = pd_count_parts(layout->columns.count, COLUMNS_IN_PART);
	struct packing packing = { layout->columns.items, layout->columns.count, only_wide,
				   packer };

	if (!packer->numbers) {
		size_t frames = packer->names->spellings.count * PD_FLAME_KINDS;

		packer->numbers = pd_alloc(frames, sizeof(*packer->numbers));
		packer->earliness = pd_alloc(frames, sizeof(*packer->earliness));
		packer->used = pd_alloc(frames, sizeof(*packer->used));
	}
	pd_do_parts(packer->crew, parts, note_frames, &packing);
	list_new_frames(packer, &output->buf);
	return pd_write_parts(output, parts, put_stacks, &packing, packer->crew);
}
