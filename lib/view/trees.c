#include "view/trees.h"

#include "base/parts_ahead.h"
#include "profile/trace_tree.h"
#include "view/groups.h"

#define USUAL_PERCENT_LIMIT 0.5
#define MARGIN "          "
#define SHARE_BLANK "        " /* as wide as "100.00% " */

enum {
	STEP = 3, /* of indentation */
	NARROWEST_NAME = 16,
	NODES_AHEAD = 32,
};

struct pd_trees {
	const struct pd_profile *profile;
	const struct pd_view *view;
	struct pd_terminal terminal;
	double percent_limit;
	PD_VEC(bool) is_wanted;       /* by row */
	PD_VEC(uint32_t) wanted_rows; /* in the order shown */
	struct pd_trace_tree traces;
	struct pd_parts_ahead *texts;
};

/* Of a branch that is being written. */
struct fork {
	size_t waiting; /* groups below its branches */
	size_t members; /* up to the last of theirs */
	size_t rails;
};

/* One tree being written. A branch is a group of nodes with the same symbol. */
struct drawing {
	const struct pd_trees *trees;
	uint64_t whole;
	struct pd_grouper grouper;
	struct pd_buf rails; /* what stands to the left of a branch */
	PD_VEC(struct fork) forks;
};

static void drawing_release(struct drawing *drawing)
{
	pd_grouper_release(&drawing->grouper);
	pd_buf_release(&drawing->rails);
	free(drawing->forks.items);
}

static uint64_t whole_of(const struct pd_trees *trees, uint32_t row)
{
	return pd_view_whole(trees->view, trees->profile,
			     pd_run_at(&trees->profile->rows, row).names[0]);
}

static inline void add_member(struct drawing *drawing, uint32_t number)
{
	const struct pd_trace_node *node = &drawing->trees->traces.nodes[number];

	PD_PUSH(drawing->grouper.members,
		(struct pd_group_member){ number, node->symbol, node->period });
}

static void add_members_below(struct drawing *drawing, uint32_t number)
{
	const struct pd_trace_node *nodes = drawing->trees->traces.nodes;

	for (uint32_t child = number + 1; child < nodes[number].end; child = nodes[child].end)
		add_member(drawing, child);
}

/* Backwards, since the last that waits is the first to be taken. */
static int compare_branches(const void *second, const void *first, void *names)
{
	const struct pd_group *a = first, *b = second;

	if (a->weight != b->weight)
		return PD_ORDER(b->weight, a->weight);
	return pd_text_compare(pd_name_field(names, a->token), pd_name_field(names, b->token));
}

/* Groups the members from `start` on, and leaves waiting the branches heavy enough to show. */
static void push_branches(struct drawing *drawing, size_t start, uint32_t level)
{
	struct pd_grouper *grouper = &drawing->grouper;
	struct pd_group all = { .start = start,
				.count = grouper->members.count - start,
				.level = level };

	if (!all.count)
		return;
	size_t count = pd_split_group(grouper, all), kept = 0;
	struct pd_group *branches = grouper->waiting.items + grouper->waiting.count - count;

	for (size_t b = 0; b < count; b++) {
		struct pd_group branch = branches[b];

		if (branch.token &&
		    pd_percent(branch.weight, drawing->whole) >= drawing->trees->percent_limit)
			branches[kept++] = branch;
	}
	grouper->waiting.count -= count - kept;
	qsort_r(branches, kept, sizeof(*branches), compare_branches,
		drawing->trees->profile->keys->names);
}

/* False if the row has no traces. `number` is its place among those wanted. */
static bool push_trunks(struct drawing *drawing, size_t number)
{
	const struct pd_trace_tree *traces = &drawing->trees->traces;
	bool has_any = false;

	for (size_t part = 0; part < traces->part_count; part++) {
		const struct pd_node_numbers *starts = &traces->starts[part][number];

		has_any |= starts->count;
		for (size_t i = 0; i < starts->count; i++) {
			__builtin_prefetch(
				traces->nodes +
				starts->items[PD_MIN(i + NODES_AHEAD, starts->count - 1)]);
			if (drawing->trees->profile->with_children)
				add_member(drawing, starts->items[i]);
			else
				add_members_below(drawing, starts->items[i]);
		}
	}
	push_branches(drawing, 0, 0);
	return has_any;
}

/* The members from `start` on are of branches that have been written. */
static void push_branches_of(struct drawing *drawing, struct pd_group parent, size_t start)
{
	size_t end = parent.start + parent.count;

	drawing->grouper.members.count = start;
	for (size_t i = parent.start; i < end; i++) {
		const struct pd_group_member *members = drawing->grouper.members.items;
		const struct pd_trace_node *nodes = drawing->trees->traces.nodes;
		uint32_t sooner = members[PD_MIN(i + NODES_AHEAD / 2, end - 1)].node;

		__builtin_prefetch(&nodes[members[PD_MIN(i + NODES_AHEAD, end - 1)].node + 1]);
		/* A second child lies after all that is below the first. */
		if (sooner + 1 < nodes[sooner].end && nodes[sooner + 1].end < nodes[sooner].end)
			__builtin_prefetch(&nodes[nodes[sooner + 1].end]);
		add_members_below(drawing, members[i].node);
	}
	push_branches(drawing, start, parent.level);
}

static void put_name(const struct drawing *drawing, struct pd_buf *out, pd_name name)
{
	struct pd_text text = pd_name_field(drawing->trees->profile->keys->names, name);
	size_t used = drawing->rails.length + strlen(SHARE_BLANK),
	       width = drawing->trees->terminal.width;

	if (width)
		pd_put_fitted(out, text, PD_MAX(width, used + NARROWEST_NAME) - used);
	else
		pd_put_text(out, text);
	pd_put_char(out, '\n');
}

/* A call that has all of its caller's weight goes straight under it, to keep deep trees narrow. */
static void put_tree(const void *context, size_t number, struct pd_buf *out)
{
	const struct pd_trees *trees = context;
	uint32_t row = trees->wanted_rows.items[number];
	PD_LOCAL(drawing) drawing = { .trees = trees, .whole = whole_of(trees, row) };
	struct pd_grouper *grouper = &drawing.grouper;

	if (!push_trunks(&drawing, number))
		return;
	pd_put_string(&drawing.rails, MARGIN);
	PD_PUSH(drawing.forks, (struct fork){ 0, grouper->members.count, drawing.rails.length });
	for (bool goes_on = false; grouper->waiting.count;) {
		struct pd_group branch = grouper->waiting.items[--grouper->waiting.count];
		struct fork fork = drawing.forks.items[branch.level - 1];
		bool is_last = grouper->waiting.count == fork.waiting;

		drawing.rails.length = fork.rails;
		pd_put_text(out, pd_buf_text(&drawing.rails));
		if (goes_on) {
			pd_put_string(out, SHARE_BLANK);
		} else {
			pd_putf(out, "%c- %6.2f%% ", is_last ? '`' : '|',
				pd_percent(branch.weight, drawing.whole));
			pd_put(&drawing.rails, is_last ? "   " : "|  ", STEP);
		}
		put_name(&drawing, out, branch.token);
		fork.waiting = grouper->waiting.count;
		fork.rails = drawing.rails.length;
		push_branches_of(&drawing, branch, fork.members);
		fork.members = grouper->members.count;
		*PD_SLOT(drawing.forks, branch.level) = fork;
		goes_on = grouper->waiting.count == fork.waiting + 1 &&
			  grouper->waiting.items[fork.waiting].weight == branch.weight;
	}
	pd_put_char(out, '\n');
}

struct pd_trees *pd_trees_new(struct pd_profile *profile, const struct pd_view *view,
			      const struct pd_ranking *ranking, struct pd_terminal terminal)
{
	struct pd_trees *trees = PD_NEW(pd_trees);

	trees->profile = profile;
	trees->view = view;
	trees->terminal = terminal;
	trees->percent_limit = view->has_percent_limit ? view->percent_limit : USUAL_PERCENT_LIMIT;
	PD_SLOT(trees->is_wanted, profile->self.count);
	PD_EACH (section, ranking->sections)
		for (struct pd_rank *rank = section->ranks; rank < section->ranks + section->count;
		     rank++) {
			if (pd_percent(rank->weight, whole_of(trees, rank->row)) <
			    trees->percent_limit)
				continue;
			trees->is_wanted.items[rank->row] = true;
			PD_PUSH(trees->wanted_rows, rank->row);
		}
	PD_AUTO_FREE uint64_t *wholes = pd_alloc(profile->self.count, sizeof(*wholes));

	for (uint32_t row = 0; row < profile->self.count; row++)
		wholes[row] = whole_of(trees, row);
	struct pd_wanted_trees wanted = { trees->wanted_rows.items, trees->wanted_rows.count,
					  wholes, trees->percent_limit };

	trees->traces = pd_trace_tree_of(profile, &wanted);
	trees->texts = pd_parts_ahead_new(trees->wanted_rows.count, put_tree, trees, profile->crew);
	return trees;
}

void pd_trees_free(struct pd_trees *trees)
{
	pd_parts_ahead_free(trees->texts);
	free(trees->is_wanted.items);
	free(trees->wanted_rows.items);
	pd_trace_tree_release(&trees->traces);
	free(trees);
}

void pd_trees_put_heading(const struct pd_trees *trees, struct pd_buf *out)
{
	pd_putf(out, "# Call trees: %s first",
		trees->profile->traces_start_at_leaf ? "callees" : "callers");
	if (trees->percent_limit > 0)
		pd_putf(out, "; branches below %g%% are left out", trees->percent_limit);
	pd_put_char(out, '\n');
}

void pd_trees_put(struct pd_trees *trees, uint32_t row, struct pd_buf *out)
{
	if (trees->is_wanted.items[row])
		pd_put_text(out, pd_parts_ahead_next(trees->texts));
}
