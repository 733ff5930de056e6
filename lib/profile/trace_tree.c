#include "profile/trace_tree.h"

#include "profile/sort.h"

/* Any order will do that keeps a route next to those that continue it. */
static int compare_tokens(const void *context, size_t column, uint32_t a, uint32_t b)
{
	(void)context;
	(void)column;
	return PD_ORDER(a, b);
}

/* Of one part. */
struct builder {
	const struct pd_routes *routes;
	const pd_name *first_symbols;
	size_t step;
	uint32_t next_node;
	struct pd_node_numbers *starts;
	struct pd_trace_node *nodes;
	PD_VEC(uint32_t) open; /* nodes */
	uint64_t period;       /* of all routes so far, modulo 2^64 */
};

static inline void close_nodes(struct builder *builder, size_t depth)
{
	while (builder->open.count > depth) {
		struct pd_trace_node *node =
			&builder->nodes[builder->open.items[--builder->open.count]];

		node->end = builder->next_node;
		node->period = builder->period - node->period;
	}
}

/* While a node is open, its period is that of the routes before it. */
static inline void open_nodes(struct builder *builder, struct pd_run route)
{
	size_t step = builder->step;

	PD_RESERVE(builder->open, route.count);
	for (size_t at = builder->open.count * step; at < route.count; at += step) {
		uint32_t node = builder->next_node++, half = route.names[at] / 2;
		bool is_start = route.names[at] % 2;
		pd_name symbol = step == 2  ? route.names[at + 1]
				 : is_start ? builder->first_symbols[half]
					    : half;

		if (is_start)
			PD_PUSH(builder->starts[half], node);
		builder->open.items[builder->open.count++] = node;
		builder->nodes[node] = (struct pd_trace_node){ symbol, .period = builder->period };
	}
}

/* Works on a copy, which shares no cache line with the other parts. */
static void build(void *builders, size_t part)
{
	struct builder builder = ((struct builder *)builders)[part];
	const struct pd_routes *routes = builder.routes;
	size_t count = routes->tallies.count;
	PD_AUTO_FREE uint32_t *numbers =
		pd_sort_runs(routes->runs.keys.items, count,
			     &(struct pd_run_order){ .compare = compare_tokens }, NULL);
	struct pd_run last = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct pd_run route = pd_run_at(&routes->runs, numbers[i]);

		if (i + PD_RUNS_AHEAD < count)
			pd_prefetch_runs(&routes->runs, &routes->tallies,
					 numbers[i + PD_RUNS_AHEAD / 2],
					 numbers[i + PD_RUNS_AHEAD]);
		close_nodes(&builder, pd_count_shared(last, route) / builder.step);
		open_nodes(&builder, route);
		builder.period += routes->tallies.items[numbers[i]].period;
		last = route;
	}
	close_nodes(&builder, 0);
	free(builder.open.items);
}

/* As if no two shared any. The room that stays unused takes only address space. */
static uint64_t most_nodes(const struct builder *builder)
{
	uint64_t names = 0;

	for (uint32_t i = 0; i < builder->routes->tallies.count; i++)
		names += pd_run_at(&builder->routes->runs, i).count;
	return names / builder->step;
}

struct pd_trace_tree pd_trace_tree_of(struct pd_profile *profile,
				      const struct pd_wanted_trees *wanted)
{
	PD_LOCAL(pd_heavy_routes) routes = pd_heavy_routes_of(profile, wanted);
	struct pd_trace_tree tree = { .part_count = routes.part_count,
				      .wanted_count = wanted->count };
	struct builder builders[PD_MOST_ROUTE_PARTS];
	uint64_t nodes = 0;

	for (size_t i = 0; i < tree.part_count; i++) {
		tree.starts[i] = pd_alloc(wanted->count, sizeof(*tree.starts[i]));
		builders[i] =
			(struct builder){ &routes.parts[i], routes.first_symbols,
					  profile->trace_step, nodes, .starts = tree.starts[i] };
		if ((nodes += most_nodes(&builders[i])) >= UINT32_MAX)
			pd_out_of_memory();
	}
	tree.nodes = pd_resize(NULL, nodes, sizeof(*tree.nodes));
	for (size_t i = 0; i < tree.part_count; i++)
		builders[i].nodes = tree.nodes;
	pd_do_parts(profile->crew, tree.part_count, build, builders);
	return tree;
}

void pd_trace_tree_release(struct pd_trace_tree *tree)
{
	for (size_t part = 0; part < tree->part_count; part++) {
		for (size_t i = 0; i < tree->wanted_count; i++)
			free(tree->starts[part][i].items);
		free(tree->starts[part]);
	}
	free(tree->nodes);
}
