#include "view/flame/layout.h"

#include "profile/sort.h"

#include <math.h>

enum {
	COLUMNS_IN_PART = 1 << 13
};

/* A function's own time goes to the right of what it calls. */
static int compare_frames(const void *names, size_t column, uint32_t a, uint32_t b)
{
	pd_flame_frame x = a / 2, y = b / 2;
	int order = pd_text_compare(pd_name_text(names, pd_flame_name(x)),
				    pd_name_text(names, pd_flame_name(y)));

	(void)column;
	return order    ? order
	       : x != y ? PD_ORDER(pd_flame_kind(x), pd_flame_kind(y))
			: PD_ORDER(b, a);
}

struct lining_up {
	const struct pd_flame_stacks *stacks;
	const uint32_t *rows; /* in order */
	size_t count;
	struct pd_flame_column *columns; /* one for each */
};

static void fill_columns(void *context, size_t part)
{
	struct lining_up all = *(struct lining_up *)context;
	const struct pd_profile *profile = all.stacks->profile;
	size_t first = part * COLUMNS_IN_PART, end = PD_MIN(first + COLUMNS_IN_PART, all.count);
	struct pd_run last =
		first ? pd_flame_frames(all.stacks, all.rows[first - 1]) : (struct pd_run){ 0 };

	for (size_t i = first; i < end; i++) {
		if (i + PD_RUNS_AHEAD < end)
			pd_prefetch_runs(&profile->rows, &profile->self,
					 all.rows[i + PD_RUNS_AHEAD / 2],
					 all.rows[i + PD_RUNS_AHEAD]);
		struct pd_run frames = pd_flame_frames(all.stacks, all.rows[i]);

		all.columns[i] = (struct pd_flame_column){
			frames.names, frames.count, pd_count_shared(last, frames), frames.count,
			.weight = pd_flame_weight_of(all.stacks, all.rows[i])
		};
		last = frames;
	}
}

/* Joins neighbours that have the same frames, and sums up. */
static void place_columns(struct pd_flame_layout *layout, size_t count)
{
	struct pd_flame_column *columns = layout->columns.items;

	for (size_t i = 0; i < count;) {
		struct pd_flame_column column = columns[i];

		while (++i < count && columns[i].shared == column.depth &&
		       columns[i].depth == column.depth)
			pd_flame_add(&column.weight, columns[i].weight);
		column.start = layout->total.value;
		columns[layout->columns.count++] = column;
		pd_flame_add(&layout->total, column.weight);
		layout->greatest_change = PD_MAX(layout->greatest_change,
						 fabs(column.weight.value - column.weight.other));
		layout->vanished += column.weight.value > 0 ? 0 : column.weight.other;
	}
}

static void line_up(struct pd_flame_layout *layout, const struct pd_flame_stacks *stacks,
		    const struct pd_flame_graph *graph)
{
	const struct pd_names *names = stacks->profile->keys->names;
	size_t all = graph->rows.count, count = 0;
	PD_AUTO_FREE struct pd_text *runs = pd_resize(NULL, all, sizeof(*runs));
	PD_AUTO_FREE uint32_t *unsorted = pd_resize(NULL, all, sizeof(*unsorted));

	PD_EACH (row, graph->rows) {
		struct pd_run frames = pd_flame_frames(stacks, *row);

		runs[count] = (struct pd_text){ (const char *)frames.names,
						frames.count * sizeof(pd_name) };
		unsorted[count] = *row;
		count += frames.count > 0;
	}
	PD_AUTO_FREE uint32_t *rows =
		pd_sort_runs(runs, count, &(struct pd_run_order){ 0, 0, compare_frames, names },
			     stacks->profile->crew);

	free(PD_MOVE(runs));
	for (size_t i = 0; i < count; i++)
		rows[i] = unsorted[rows[i]];
	layout->columns.items =
		pd_resize(NULL, layout->columns.capacity = count, sizeof(*layout->columns.items));
	pd_do_parts(stacks->profile->crew, pd_count_parts(count, COLUMNS_IN_PART), fill_columns,
		    &(struct lining_up){ stacks, rows, count, layout->columns.items });
	place_columns(layout, count);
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
	pd_flame_add(&sweep->open.items[sweep->open.count - 1].weight, weight);
}

static bool is_drawn(const struct sweep *sweep, struct pd_flame_weight weight)
{
	return weight.value > 0 && weight.value >= sweep->least.value;
}

static bool is_wide(const struct sweep *sweep, struct pd_flame_weight weight)
{
	return is_drawn(sweep, weight) ||
	       (sweep->is_diff && weight.other > 0 && weight.other >= sweep->least.other);
}

static void close_innermost(struct sweep *sweep, struct pd_flame_column *last)
{
	struct pd_flame_layout *layout = sweep->layout;
	uint32_t level = --sweep->open.count;
	struct open_box box = sweep->open.items[level];

	add_to_innermost(sweep, box.weight);
	if (is_drawn(sweep, box.weight)) {
		double own_change =
			last->depth == level ? last->weight.value - last->weight.other : 0;

		PD_PUSH(layout->boxes,
			(struct pd_flame_box){ last->frames[level - 1], level, box.first->start,
					       box.weight, own_change });
		layout->levels = PD_MAX(layout->levels, level);
	} else if (!is_wide(sweep, box.weight)) {
		for (struct pd_flame_column *column = box.first; column <= last; column++)
			column->wide_depth = level - 1;
	}
}

void pd_flame_lay_out(struct pd_flame_layout *layout, const struct pd_flame_stacks *stacks,
		      const struct pd_flame_graph *graph, double least_share)
{
	line_up(layout, stacks, graph);
	struct sweep sweep = {
		.layout = layout,
		.least = { .value = layout->total.value * least_share,
			   .other = layout->total.other * least_share },
		.is_diff = stacks->source == PD_FLAME_OF_DIFF,
	};

	PD_PUSH(sweep.open, (struct open_box){ 0 });
	for (size_t i = 0; i < layout->columns.count; i++) {
		struct pd_flame_column *column = &layout->columns.items[i];
		uint32_t going_on = i + 1 < layout->columns.count ? column[1].shared : 0;

		/* Most boxes are of one narrow column alone, and need not be opened. */
		if (!is_wide(&sweep, column->weight))
			column->wide_depth = PD_MAX(column->shared, going_on);
		while (sweep.open.count <= column->wide_depth)
			PD_PUSH(sweep.open, (struct open_box){ .first = column });
		add_to_innermost(&sweep, column->weight);
		while (sweep.open.count - 1 > going_on)
			close_innermost(&sweep, column);
	}
	free(sweep.open.items);
}

pd_name pd_flame_most_grown(const struct pd_flame_layout *layout, struct pd_flame_weight *own)
{
	PD_VEC(struct pd_flame_weight) sums = { 0 }; /* by name */
	pd_name found = PD_NONE;

	*own = (struct pd_flame_weight){ 0 };
	PD_EACH (column, layout->columns) {
		pd_name name = pd_flame_name(column->frames[column->depth - 1]);

		pd_flame_add(PD_SLOT(sums, name), column->weight);
	}
	PD_EACH (column, layout->columns) {
		pd_name name = pd_flame_name(column->frames[column->depth - 1]);
		struct pd_flame_weight sum = *PD_SLOT(sums, name);

		if (sum.value - sum.other > own->value - own->other) {
			found = name;
			*own = sum;
		}
	}
	free(sums.items);
	return found;
}

void pd_flame_layout_release(struct pd_flame_layout *layout)
{
	free(layout->columns.items);
	free(layout->boxes.items);
}
