#include "view/flame/layout.h"

static uint32_t count_shared(const struct pd_flame_column *a, const struct pd_flame_column *b)
{
	uint32_t most = PD_MIN(a->depth, b->depth), shared = 0;

	while (shared < most && a->frames[shared] == b->frames[shared])
		shared++;
	return shared;
}

/* A function's own time goes to the right of what it calls. */
static int compare_columns(const void *left, const void *right, void *names)
{
	const struct pd_flame_column *a = left, *b = right;
	uint32_t shared = count_shared(a, b);

	if (shared == a->depth || shared == b->depth)
		return PD_ORDER(b->depth, a->depth);
	pd_flame_frame x = a->frames[shared], y = b->frames[shared];
	int order = pd_text_compare(pd_name_text(names, pd_flame_name(x)),
				    pd_name_text(names, pd_flame_name(y)));

	return order ? order : PD_ORDER(pd_flame_kind(x), pd_flame_kind(y));
}

static void line_up(struct pd_flame_layout *layout, const struct pd_flame_stacks *stacks,
		    const struct pd_names *names)
{
	PD_RESERVE(layout->columns, stacks->weights.count);
	for (size_t i = 0; i < stacks->weights.count; i++) {
		struct pd_text key = stacks->frames.keys.items[i];
		uint32_t depth = key.length / sizeof(pd_flame_frame);

		PD_PUSH(layout->columns,
			(struct pd_flame_column){ .frames = (const void *)key.bytes,
						  .depth = depth,
						  .wide_depth = depth,
						  .weight = stacks->weights.items[i] });
	}
	qsort_r(layout->columns.items, layout->columns.count, sizeof(*layout->columns.items),
		compare_columns, (void *)names);
	PD_EACH (column, layout->columns) {
		column->shared =
			column == layout->columns.items ? 0 : count_shared(column - 1, column);
		column->start = layout->total.value;
		layout->total.value += column->weight.value;
		layout->total.other += column->weight.other;
		layout->vanished += column->weight.value > 0 ? 0 : column->weight.other;
	}
}

/* A box whose last column has not been reached. */
struct open_box {
	struct pd_flame_column *first;
	struct pd_flame_weight weight;
};

struct sweep {
	struct pd_flame_layout *layout;
	struct pd_flame_weight least;
	bool is_diff;
	PD_VEC(struct open_box) open; /* by level */
};

static void add_to_innermost(struct sweep *sweep, struct pd_flame_weight weight)
{
	struct open_box *box = &sweep->open.items[sweep->open.count - 1];

	box->weight.value += weight.value;
	box->weight.other += weight.other;
}

static void close_innermost(struct sweep *sweep, struct pd_flame_column *last)
{
	struct pd_flame_layout *layout = sweep->layout;
	uint32_t level = --sweep->open.count;
	struct open_box box = sweep->open.items[level];

	add_to_innermost(sweep, box.weight);
	if (box.weight.value > 0 && box.weight.value >= sweep->least.value) {
		PD_PUSH(layout->boxes, (struct pd_flame_box){ last->frames[level - 1], level,
							      box.first->start, box.weight });
		layout->levels = PD_MAX(layout->levels, level);
	} else if (!sweep->is_diff || box.weight.other <= 0 ||
		   box.weight.other < sweep->least.other) {
		for (struct pd_flame_column *column = box.first; column <= last; column++)
			column->wide_depth = level - 1;
	}
}

void pd_flame_lay_out(struct pd_flame_layout *layout, const struct pd_flame_stacks *stacks,
		      const struct pd_names *names, double least_share)
{
	line_up(layout, stacks, names);
	struct sweep sweep = {
		.layout = layout,
		.least = { layout->total.value * least_share, layout->total.other * least_share },
		.is_diff = stacks->source == PD_FLAME_OF_DIFF,
	};

	PD_PUSH(sweep.open, (struct open_box){ 0 });
	for (size_t i = 0; i < layout->columns.count; i++) {
		struct pd_flame_column *column = &layout->columns.items[i];
		uint32_t going_on = i + 1 < layout->columns.count ? column[1].shared : 0;

		while (sweep.open.count <= column->depth)
			PD_PUSH(sweep.open, (struct open_box){ .first = column });
		add_to_innermost(&sweep, column->weight);
		while (sweep.open.count - 1 > going_on)
			close_innermost(&sweep, column);
	}
	free(sweep.open.items);
}

void pd_flame_layout_release(struct pd_flame_layout *layout)
{
	free(layout->columns.items);
	free(layout->boxes.items);
}
