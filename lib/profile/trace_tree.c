#include "profile/trace_tree.h"

#include "profile/row_memo.h"
#include "profile/sort.h"

/* Any order will do that keeps a trace next to those that continue it. */
static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	(void)context;
	(void)column;
	return PD_ORDER(a, b);
}

struct builder {
	const struct pd_profile *profile;
	struct pd_trace_tree tree;
	PD_VEC(struct open_node {
		uint32_t node;
		uint32_t row;
		uint64_t period_before;
	}) path;
	struct row_facts {
		uint32_t times_on_path;
		pd_name symbol; /* if that is a key */
	} * rows;
	uint64_t period; /* of all traces so far, modulo 2^64 */
	pd_row_node_visitor *visit;
	void *context;
};

static void close_nodes(struct builder *builder, size_t depth)
{
	while (builder->path.count > depth) {
		struct open_node open = builder->path.items[--builder->path.count];
		struct pd_trace_node *node = &builder->tree.nodes.items[open.node];

		node->end = builder->tree.nodes.count;
		node->period = builder->period - open.period_before;
		if (open.row != PD_NO_ROW)
			builder->rows[open.row].times_on_path--;
	}
}

static void open_nodes(struct builder *builder, struct pd_run trace)
{
	size_t step = builder->profile->trace_step;
	bool with_children = builder->profile->with_children;

	for (size_t at = builder->path.count * step; at < trace.count; at += step) {
		uint32_t row = with_children || !at ? trace.names[at] : PD_NO_ROW;
		uint32_t node = builder->tree.nodes.count;
		pd_name symbol = row == PD_NO_ROW || step == 2 ? trace.names[at + step - 1]
				 : with_children               ? builder->rows[row].symbol
							       : PD_NONE;

		if (node == UINT32_MAX)
			pd_out_of_memory();
		if (row != PD_NO_ROW && !builder->rows[row].times_on_path++)
			builder->visit(builder->context, row, node);
		PD_PUSH(builder->path, (struct open_node){ node, row, builder->period });
		PD_PUSH(builder->tree.nodes, (struct pd_trace_node){ .symbol = symbol });
	}
}

struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile, pd_row_node_visitor *visit,
				      void *context)
{
	uint32_t count = profile->trace_tallies.count;
	PD_AUTO_FREE uint32_t *numbers =
		pd_sort_runs(profile->traces.keys.items, count,
			     &(struct pd_run_order){ .compare = compare_tokens }, profile->crew);
	PD_AUTO_FREE struct row_facts *rows = pd_alloc(profile->self.count, sizeof(*rows));
	struct builder builder = {
		.profile = profile, .rows = rows, .visit = visit, .context = context
	};
	const struct pd_key *symbol = pd_key_named(profile->keys, "symbol");
	struct pd_run last = { 0 };

	for (uint32_t row = 0; symbol && row < profile->self.count; row++)
		rows[row].symbol = pd_key_value(profile->keys, pd_run_at(&profile->rows, row),
						symbol - profile->keys->list.items)
					   .names[0];
	for (uint32_t i = 0; i < count; i++) {
		struct pd_run trace = pd_run_at(&profile->traces, numbers[i]);

		if (i + PD_RUNS_AHEAD < count)
			pd_prefetch_runs(&profile->traces, &profile->trace_tallies,
					 numbers[i + PD_RUNS_AHEAD / 2],
					 numbers[i + PD_RUNS_AHEAD]);
		close_nodes(&builder, pd_count_shared(last, trace) / profile->trace_step);
		open_nodes(&builder, trace);
		builder.period += profile->trace_tallies.items[numbers[i]].period;
		last = trace;
	}
	close_nodes(&builder, 0);
	free(builder.path.items);
	return builder.tree;
}
