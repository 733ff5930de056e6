#include "profile/trace_tree.h"

#include "profile/row_memo.h"
#include "profile/sort.h"

enum {
	MOST_PARTS = 8,
	LEAST_PART = 1 << 12, /* traces */
};

/* Any order will do that keeps a trace next to those that continue it. */
static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	(void)context;
	(void)column;
	return PD_ORDER(a, b);
}

struct row_facts {
	uint32_t times_on_path;
	pd_name symbol;                 /* if that is a key */
	struct pd_node_numbers *starts; /* NULL unless it is wanted */
};

/* Of one part. */
struct builder {
	const struct pd_profile *profile;
	const uint32_t *traces; /* their numbers, sorted */
	uint32_t trace_count;
	uint32_t next_node;
	struct pd_trace_node *nodes;
	PD_VEC(struct open_node {
		uint32_t node;
		uint32_t row;
	}) path;
	struct row_facts *rows;
	uint64_t period; /* of all traces so far, modulo 2^64 */
};

static inline void close_nodes(struct builder *builder, size_t depth)
{
	while (builder->path.count > depth) {
		struct open_node open = builder->path.items[--builder->path.count];
		struct pd_trace_node *node = &builder->nodes[open.node];

		node->end = builder->next_node;
		node->period = builder->period - node->period;
		if (open.row != PD_NO_ROW)
			builder->rows[open.row].times_on_path--;
	}
}

/* While a node is open, its period is that of the traces before it. */
static inline void open_nodes(struct builder *builder, struct pd_run trace)
{
	size_t step = builder->profile->trace_step;
	bool with_children = builder->profile->with_children;

	PD_RESERVE(builder->path, trace.count);
	for (size_t at = builder->path.count * step; at < trace.count; at += step) {
		uint32_t row = with_children || !at ? trace.names[at] : PD_NO_ROW;
		uint32_t node = builder->next_node++;
		pd_name symbol = row == PD_NO_ROW || step == 2 ? trace.names[at + step - 1]
				 : with_children               ? builder->rows[row].symbol
							       : PD_NONE;

		if (row != PD_NO_ROW && !builder->rows[row].times_on_path++ &&
		    builder->rows[row].starts)
			PD_PUSH(*builder->rows[row].starts, node);
		builder->path.items[builder->path.count++] = (struct open_node){ node, row };
		builder->nodes[node] = (struct pd_trace_node){ symbol, .period = builder->period };
	}
}

/* Works on a copy, which shares no cache line with the other parts. */
static void build(void *context)
{
	struct builder builder = *(struct builder *)context;
	const struct pd_profile *profile = builder.profile;
	const uint32_t *numbers = builder.traces;
	struct pd_run last = { 0 };

	for (uint32_t i = 0; i < builder.trace_count; i++) {
		struct pd_run trace = pd_run_at(&profile->traces, numbers[i]);

		if (i + PD_RUNS_AHEAD < builder.trace_count)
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
	free(builder.rows);
}

static struct row_facts *new_row_facts(const struct pd_profile *profile, const uint32_t *wanted,
				       size_t wanted_count, struct pd_node_numbers *starts)
{
	struct row_facts *rows = pd_alloc(profile->self.count, sizeof(*rows));
	const struct pd_key *symbol = pd_key_named(profile->keys, "symbol");

	for (uint32_t row = 0; symbol && row < profile->self.count; row++)
		rows[row].symbol = pd_key_value(profile->keys, pd_run_at(&profile->rows, row),
						symbol - profile->keys->list.items)
					   .names[0];
	for (size_t i = 0; i < wanted_count; i++)
		rows[wanted[i]].starts = &starts[i];
	return rows;
}

/* As if no two shared any. The room that stays unused takes only address space. */
static uint64_t most_nodes(const struct builder *builder)
{
	uint64_t names = 0;

	for (uint32_t i = 0; i < builder->trace_count; i++)
		names += pd_run_at(&builder->profile->traces, builder->traces[i]).count;
	return names / builder->profile->trace_step;
}

struct pd_trace_tree pd_trace_tree_of(const struct pd_profile *profile, const uint32_t *wanted,
				      size_t wanted_count)
{
	uint64_t count = profile->trace_tallies.count, nodes = 0;
	PD_AUTO_FREE uint32_t *numbers =
		pd_sort_runs(profile->traces.keys.items, count,
			     &(struct pd_run_order){ .compare = compare_tokens }, profile->crew);
	size_t parts = PD_MIN(PD_MIN(pd_crew_size(profile->crew), (unsigned)MOST_PARTS),
			      1 + count / LEAST_PART);
	struct pd_trace_tree tree = { .wanted_count = wanted_count };
	struct builder builders[MOST_PARTS];
	struct pd_task tasks[MOST_PARTS] = { 0 };

	tree.starts.count = parts * wanted_count;
	tree.starts.items = pd_alloc(tree.starts.count, sizeof(*tree.starts.items));
	for (size_t i = 0; i < parts; i++) {
		builders[i] = (struct builder){
			profile, numbers + count * i / parts,
			count * (i + 1) / parts - count * i / parts, .next_node = nodes,
			.rows = new_row_facts(profile, wanted, wanted_count,
					      tree.starts.items + i * wanted_count)
		};
		if ((nodes += most_nodes(&builders[i])) >= UINT32_MAX)
			pd_out_of_memory();
	}
	tree.nodes = pd_resize(NULL, nodes, sizeof(*tree.nodes));
	for (size_t i = parts; i--;) {
		builders[i].nodes = tree.nodes;
		pd_task_start(&tasks[i], i ? profile->crew : NULL, build, &builders[i]);
	}
	for (size_t i = 0; i < parts; i++)
		pd_task_await(&tasks[i]);
	return tree;
}

void pd_trace_tree_release(struct pd_trace_tree *tree)
{
	PD_EACH (starts, tree->starts)
		free(starts->items);
	free(tree->starts.items);
	free(tree->nodes);
}
