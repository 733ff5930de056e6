#include "model/machine/space.h"

/* A treap ordered by start. Nodes are counted, and copied before a change if they are shared. */
struct pd_space_node {
	struct pd_mapping mapping;
	struct pd_space_node *below, *above;
	uint32_t priority;
	uint32_t holders;
};

typedef struct pd_space_node node;

static node *new_node(struct pd_space_pool *pool)
{
	node *unused = pool->unused;

	if (!unused)
		return pd_arena_alloc(&pool->nodes, sizeof(node));
	pool->unused = unused->below;
	return unused;
}

static node *hold(node *tree)
{
	if (tree)
		tree->holders++;
	return tree;
}

static void drop(struct pd_space_pool *pool, node *tree)
{
	if (!tree || --tree->holders)
		return;
	drop(pool, tree->below);
	drop(pool, tree->above);
	tree->below = pool->unused;
	pool->unused = tree;
}

static node *unshare(struct pd_space_pool *pool, node *tree)
{
	if (tree->holders == 1)
		return tree;
	node *copy = new_node(pool);

	*copy = (node){ tree->mapping, hold(tree->below), hold(tree->above), tree->priority, 1 };
	tree->holders--;
	return copy;
}

/* Uses up `tree`. Mappings that start before `address` go below. */
static void split(struct pd_space_pool *pool, node *tree, uint64_t address, node **below,
		  node **above)
{
	while (tree) {
		tree = unshare(pool, tree);
		if (tree->mapping.start < address) {
			*below = tree;
			below = &tree->above;
			tree = tree->above;
		} else {
			*above = tree;
			above = &tree->below;
			tree = tree->below;
		}
	}
	*below = *above = NULL;
}

/* Uses up both. */
static node *join(struct pd_space_pool *pool, node *below, node *above)
{
	if (!below || !above)
		return below ? below : above;
	if (below->priority > above->priority) {
		below = unshare(pool, below);
		below->above = join(pool, below->above, above);
		return below;
	}
	above = unshare(pool, above);
	above->below = join(pool, below, above->below);
	return above;
}

static node *append(struct pd_space_pool *pool, node *tree, const struct pd_mapping *mapping)
{
	if (!mapping->file || mapping->start >= mapping->end)
		return tree;
	node *last = new_node(pool);

	pool->seed = pool->seed ?: pd_hash_seed();
	*last = (node){ *mapping, NULL, NULL, pd_hash_u64(mapping->start, pool->seed), 1 };
	return join(pool, tree, last);
}

const struct pd_mapping *pd_space_find(const struct pd_space *space, uint64_t address)
{
	const node *at = space->root;

	while (at && (address < at->mapping.start || address >= at->mapping.end))
		at = address < at->mapping.start ? at->below : at->above;
	return at ? &at->mapping : NULL;
}

const struct pd_mapping *pd_space_next(const struct pd_space *space,
				       const struct pd_mapping *previous)
{
	const struct pd_mapping *next = NULL;

	for (const node *at = space->root; at;) {
		bool is_above = !previous || at->mapping.start > previous->start;

		next = is_above ? &at->mapping : next;
		at = is_above ? at->below : at->above;
	}
	return next;
}

void pd_space_map(struct pd_space *space, const struct pd_mapping *mapping,
		  struct pd_space_pool *pool)
{
	if (mapping->start >= mapping->end)
		return;
	const struct pd_mapping *first = pd_space_find(space, mapping->start);
	const struct pd_mapping *last = pd_space_find(space, mapping->end - 1);
	struct pd_mapping head = first ? *first : *mapping, tail = last ? *last : *mapping;
	node *below, *covered, *above;

	head.end = mapping->start;
	tail.offset += mapping->end - tail.start;
	tail.start = mapping->end;
	split(pool, space->root, head.start, &below, &above);
	split(pool, above, mapping->end, &covered, &above);
	if (covered || space->shares_version || !space->version)
		space->version = ++pool->last_version;
	space->shares_version = false;
	space->root =
		join(pool, append(pool, append(pool, append(pool, below, &head), mapping), &tail),
		     above);
	drop(pool, covered);
}

void pd_space_visit(const struct pd_space *space, struct pd_map *seen,
		    void (*visit)(void *context, const struct pd_mapping *mapping), void *context)
{
	for (const node *at = space->root; at; at = at->above) {
		if (at->holders > 1 && pd_map_get(seen, (uintptr_t)at))
			return;
		if (at->holders > 1)
			pd_map_set(seen, (uintptr_t)at, true);
		visit(context, &at->mapping);
		pd_space_visit(&(struct pd_space){ .root = at->below }, seen, visit, context);
	}
}

struct pd_space pd_space_copy(struct pd_space *space)
{
	hold(space->root);
	space->shares_version = true;
	return *space;
}

void pd_space_clear(struct pd_space *space, struct pd_space_pool *pool)
{
	drop(pool, space->root);
	*space = (struct pd_space){ 0 };
}
