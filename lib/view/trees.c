#include "view/trees.h"

#include "profile/groups.h"
#include "profile/trace_tree.h"

#define USUAL_PERCENT_LIMIT 0.5
#define MARGIN "          "
#define SHARE_BLANK "        " /* as wide as "100.00% " */

enum {
	STEP = 3, /* of indentation */
	NARROWEST_NAME = 16,
};

/* A node of the traces' tree at which a row's tree starts. */
struct entry {
	uint32_t first, level;
};

struct tree {
	bool is_wanted;
	uint32_t on_path; /* how often, while entries are made */
	pd_name symbol;   /* if that is a key */
	PD_VEC(struct entry) entries;
};

struct pd_trees {
	const struct pd_profile *profile;
	const struct pd_view *view;
	double percent_limit;
	PD_VEC(struct tree) by_row;
	struct pd_trace_tree traces;
	/* A branch is a group of nodes that have the same symbol. A member's `count` is its node.
	 */
	PD_VEC(struct pd_trace_node) nodes;
	struct pd_grouper grouper;
	struct pd_buf rails; /* what stands to the left of a branch */
};

/* Of a branch that is being written. */
struct fork {
	size_t waiting; /* groups below its branches */
	size_t members; /* up to the last of theirs */
	size_t rails;
};

static uint64_t whole_of(const struct pd_trees *trees, uint32_t row)
{
	return pd_view_whole(trees->view, trees->profile,
			     pd_run_at(&trees->profile->rows, row).names[0]);
}

/* A recursive function joins a trace once, at the frame that leaves the most of it to show. */
static void enter_traces(struct pd_trees *trees)
{
	const struct pd_profile *profile = trees->profile;
	size_t step = profile->trace_step;
	PD_VEC(struct tree *) path = { 0 };

	for (uint32_t i = 0; i < trees->traces.count; i++) {
		const struct pd_sorted_trace *trace = &trees->traces.traces[i];
		size_t end = profile->with_children ? trace->count : 1;

		__builtin_prefetch(trace[PD_MIN(i + PD_RUNS_AHEAD, trees->traces.count) - i].names +
				   trace->shared);
		while (path.count > trace->shared / step)
			path.items[--path.count]->on_path--;
		for (size_t at = path.count * step; at < end; at += step) {
			struct tree *tree = &trees->by_row.items[trace->names[at]];

			if (!tree->on_path++ && tree->is_wanted)
				PD_PUSH(tree->entries, (struct entry){ i, at + step });
			PD_PUSH(path, tree);
		}
	}
	free(path.items);
}

static void note_symbols(struct pd_trees *trees)
{
	const struct pd_keys *keys = trees->profile->keys;
	const struct pd_key *key = pd_key_named(keys, "symbol");

	for (uint32_t row = 0; key && row < trees->profile->self.count; row++)
		trees->by_row.items[row].symbol =
			pd_key_value(keys, pd_run_at(&trees->profile->rows, row),
				     key - keys->list.items)
				.names[0];
}

struct pd_trees *pd_trees_new(const struct pd_profile *profile, const struct pd_view *view,
			      const struct pd_ranking *ranking)
{
	struct pd_trees *trees = PD_NEW(pd_trees);

	trees->profile = profile;
	trees->view = view;
	trees->percent_limit = view->has_percent_limit ? view->percent_limit : USUAL_PERCENT_LIMIT;
	PD_SLOT(trees->by_row, profile->self.count);
	PD_EACH (section, ranking->sections)
		for (struct pd_rank *rank = section->ranks; rank < section->ranks + section->count;
		     rank++)
			trees->by_row.items[rank->row].is_wanted =
				pd_percent(rank->weight, whole_of(trees, rank->row)) >=
				trees->percent_limit;
	trees->traces = pd_trace_tree_of(profile);
	note_symbols(trees);
	enter_traces(trees);
	return trees;
}

void pd_trees_free(struct pd_trees *trees)
{
	PD_EACH (tree, trees->by_row)
		free(tree->entries.items);
	free(trees->by_row.items);
	pd_trace_tree_release(&trees->traces);
	free(trees->nodes.items);
	pd_grouper_release(&trees->grouper);
	pd_buf_release(&trees->rails);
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

static void add_member(struct pd_trees *trees, struct pd_trace_node node)
{
	const pd_name *last = trees->traces.traces[node.first].names + node.level - 1;

	__builtin_prefetch(last);
	PD_PUSH(trees->grouper.members,
		(struct pd_group_member){ last, trees->nodes.count, 0,
					  pd_trace_node_period(&trees->traces, node) });
	PD_PUSH(trees->nodes, node);
}

static void add_members_below(struct pd_trees *trees, struct pd_trace_node node)
{
	uint32_t first = node.first + (trees->traces.traces[node.first].count == node.level);

	for (struct pd_trace_node child; first < node.end; first = child.end) {
		child = pd_trace_node_at(&trees->traces, first,
					 node.level + trees->profile->trace_step);
		add_member(trees, child);
	}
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
static void push_branches(struct pd_trees *trees, size_t start, uint32_t level, uint64_t whole)
{
	struct pd_grouper *grouper = &trees->grouper;
	struct pd_group_member *members = grouper->members.items;
	bool ends_in_row = trees->profile->with_children && trees->profile->trace_step == 1;

	if (start == grouper->members.count)
		return;
	for (size_t i = start; i < grouper->members.count; i++)
		members[i].token = ends_in_row ? trees->by_row.items[*members[i].names].symbol
					       : *members[i].names;
	struct pd_group all = { .start = start,
				.count = grouper->members.count - start,
				.level = level };
	size_t count = pd_split_group(grouper, all), kept = 0;
	struct pd_group *branches = grouper->waiting.items + grouper->waiting.count - count;

	for (size_t b = 0; b < count; b++) {
		struct pd_group branch = branches[b];

		if (branch.token && pd_percent(branch.weight, whole) >= trees->percent_limit)
			branches[kept++] = branch;
	}
	grouper->waiting.count -= count - kept;
	qsort_r(branches, kept, sizeof(*branches), compare_branches, trees->profile->keys->names);
}

static void push_trunks(struct pd_trees *trees, const struct tree *tree, uint64_t whole)
{
	trees->nodes.count = trees->grouper.members.count = 0;
	PD_EACH (entry, tree->entries) {
		struct pd_trace_node node =
			pd_trace_node_at(&trees->traces, entry->first, entry->level);

		if (trees->profile->with_children)
			add_member(trees, node);
		else
			add_members_below(trees, node);
	}
	push_branches(trees, 0, 0, whole);
}

/* The members from `start` on are of branches that have been written. */
static void push_branches_of(struct pd_trees *trees, struct pd_group parent, size_t start,
			     uint64_t whole)
{
	trees->nodes.count = trees->grouper.members.count = start;
	for (size_t i = parent.start; i < parent.start + parent.count; i++) {
		const struct pd_group_member *members = trees->grouper.members.items;

		if (i + PD_RUNS_AHEAD < parent.start + parent.count)
			__builtin_prefetch(
				&trees->traces
					 .traces[trees->nodes
							 .items[members[i + PD_RUNS_AHEAD].count]
							 .first]);
		add_members_below(trees, trees->nodes.items[members[i].count]);
	}
	push_branches(trees, start, parent.level, whole);
}

static void put_name(const struct pd_trees *trees, struct pd_buf *out, pd_name name,
		     struct pd_terminal terminal)
{
	struct pd_text text = pd_name_field(trees->profile->keys->names, name);
	size_t used = trees->rails.length + strlen(SHARE_BLANK);

	if (terminal.width)
		pd_put_fitted(out, text, PD_MAX(terminal.width, used + NARROWEST_NAME) - used);
	else
		pd_put_text(out, text);
	pd_put_char(out, '\n');
}

/* A call that has all of its caller's weight goes straight under it, to keep deep trees narrow. */
void pd_trees_put(struct pd_trees *trees, uint32_t row, struct pd_buf *out,
		  struct pd_terminal terminal)
{
	const struct tree *tree = &trees->by_row.items[row];
	struct pd_grouper *grouper = &trees->grouper;
	uint64_t whole = whole_of(trees, row);
	PD_VEC(struct fork) forks = { 0 };

	if (!tree->entries.count)
		return;
	trees->rails.length = 0;
	pd_put_string(&trees->rails, MARGIN);
	push_trunks(trees, tree, whole);
	PD_PUSH(forks, (struct fork){ 0, grouper->members.count, trees->rails.length });
	for (bool goes_on = false; grouper->waiting.count;) {
		struct pd_group branch = grouper->waiting.items[--grouper->waiting.count];
		struct fork fork = forks.items[branch.level - 1];
		bool is_last = grouper->waiting.count == fork.waiting;

		trees->rails.length = fork.rails;
		pd_put_text(out, pd_buf_text(&trees->rails));
		if (goes_on) {
			pd_put_string(out, SHARE_BLANK);
		} else {
			pd_putf(out, "%c- %6.2f%% ", is_last ? '`' : '|',
				pd_percent(branch.weight, whole));
			pd_put(&trees->rails, is_last ? "   " : "|  ", STEP);
		}
		put_name(trees, out, branch.token, terminal);
		fork.waiting = grouper->waiting.count;
		fork.rails = trees->rails.length;
		push_branches_of(trees, branch, fork.members, whole);
		fork.members = grouper->members.count;
		*PD_SLOT(forks, branch.level) = fork;
		goes_on = grouper->waiting.count == fork.waiting + 1 &&
			  grouper->waiting.items[fork.waiting].weight == branch.weight;
	}
	pd_put_char(out, '\n');
	free(forks.items);
}
