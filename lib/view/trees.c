#include "view/trees.h"

#include "profile/groups.h"

#define USUAL_PERCENT_LIMIT 0.5
#define MARGIN "          "
#define SHARE_BLANK "        " /* as wide as "100.00% " */

enum {
	STEP = 3, /* of indentation */
	NARROWEST_NAME = 16,
};

/* Where a row's tree joins a trace. */
struct entry {
	uint32_t trace, frame;
};

struct tree {
	bool is_wanted;
	PD_VEC(struct entry) entries;
};

struct pd_trees {
	const struct pd_profile *profile;
	const struct pd_view *view;
	bool callers_first;
	double percent_limit;
	PD_VEC(struct tree) by_row;
	struct pd_grouper grouper;
	struct pd_buf rails; /* what stands to the left of a branch */
};

/* Of a branch that is being written. */
struct fork {
	size_t waiting; /* groups below its branches */
	size_t rails;
};

static size_t depth_of(const struct pd_profile *profile, struct pd_run trace)
{
	return (trace.count - 1) / (profile->with_children ? 2 : 1);
}

static uint64_t whole_of(const struct pd_trees *trees, uint32_t row)
{
	return pd_view_whole(trees->view, trees->profile,
			     pd_run_at(&trees->profile->rows, row).names[0]);
}

/* A recursive function joins a trace once, at the frame that leaves the most of it to show. */
static void enter_trace(struct pd_trees *trees, uint32_t number)
{
	struct pd_run trace = pd_run_at(&trees->profile->traces, number);
	size_t depth = depth_of(trees->profile, trace);
	bool by_frame = trees->profile->with_children;

	for (size_t i = 0; i < (by_frame ? depth : 1); i++) {
		size_t frame = trees->callers_first ? i : depth - 1 - i;
		struct tree *tree =
			&trees->by_row.items[trace.names[by_frame ? 1 + depth + frame : 0]];
		size_t count = tree->entries.count;

		if (tree->is_wanted && (!count || tree->entries.items[count - 1].trace != number))
			PD_PUSH(tree->entries, (struct entry){ number, frame });
	}
}

struct pd_trees *pd_trees_new(const struct pd_profile *profile, const struct pd_view *view,
			      const struct pd_ranking *ranking)
{
	struct pd_trees *trees = PD_NEW(pd_trees);

	trees->profile = profile;
	trees->view = view;
	trees->callers_first =
		view->tree_order ? view->tree_order == PD_CALLERS_FIRST : profile->with_children;
	trees->percent_limit = view->has_percent_limit ? view->percent_limit : USUAL_PERCENT_LIMIT;
	PD_SLOT(trees->by_row, profile->self.count);
	PD_EACH (section, ranking->sections)
		for (struct pd_rank *rank = section->ranks; rank < section->ranks + section->count;
		     rank++)
			trees->by_row.items[rank->row].is_wanted =
				pd_percent(rank->weight, whole_of(trees, rank->row)) >=
				trees->percent_limit;
	for (uint32_t trace = 0; trace < profile->trace_tallies.count; trace++)
		enter_trace(trees, trace);
	return trees;
}

void pd_trees_free(struct pd_trees *trees)
{
	PD_EACH (tree, trees->by_row)
		free(tree->entries.items);
	free(trees->by_row.items);
	pd_grouper_release(&trees->grouper);
	pd_buf_release(&trees->rails);
	free(trees);
}

void pd_trees_put_heading(const struct pd_trees *trees, struct pd_buf *out)
{
	pd_putf(out, "# Call trees: %s first", trees->callers_first ? "callers" : "callees");
	if (trees->percent_limit > 0)
		pd_putf(out, "; branches below %g%% are left out", trees->percent_limit);
	pd_put_char(out, '\n');
}

static void load_members(struct pd_trees *trees, const struct tree *tree)
{
	trees->grouper.members.count = 0;
	PD_EACH (entry, tree->entries) {
		struct pd_run trace = pd_run_at(&trees->profile->traces, entry->trace);
		size_t left = trees->callers_first ? depth_of(trees->profile, trace) - entry->frame
						   : entry->frame + 1;

		PD_PUSH(trees->grouper.members,
			(struct pd_group_member){
				trace.names + 1 + entry->frame, left, 0,
				trees->profile->trace_tallies.items[entry->trace].period });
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

/* Leaves waiting the branches of `parent` that are heavy enough to show. */
static void push_branches(struct pd_trees *trees, struct pd_group parent, uint64_t whole)
{
	struct pd_grouper *grouper = &trees->grouper;
	struct pd_group_member *members = grouper->members.items;
	ptrdiff_t offset =
		trees->callers_first ? (ptrdiff_t)parent.level : -(ptrdiff_t)parent.level;

	for (size_t i = parent.start; i < parent.start + parent.count; i++)
		members[i].token =
			parent.level < members[i].count ? members[i].names[offset] : PD_NONE;
	size_t count = pd_split_group(grouper, parent), kept = 0;
	struct pd_group *branches = grouper->waiting.items + grouper->waiting.count - count;

	for (size_t b = 0; b < count; b++) {
		struct pd_group branch = branches[b];

		if (branch.token && pd_percent(branch.weight, whole) >= trees->percent_limit)
			branches[kept++] = branch;
	}
	grouper->waiting.count -= count - kept;
	qsort_r(branches, kept, sizeof(*branches), compare_branches, trees->profile->keys->names);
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
	load_members(trees, tree);
	trees->rails.length = 0;
	pd_put_string(&trees->rails, MARGIN);
	PD_PUSH(forks, (struct fork){ 0, trees->rails.length });
	push_branches(trees, (struct pd_group){ .count = tree->entries.count }, whole);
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
		fork = (struct fork){ grouper->waiting.count, trees->rails.length };
		*PD_SLOT(forks, branch.level) = fork;
		push_branches(trees, branch, whole);
		goes_on = grouper->waiting.count == fork.waiting + 1 &&
			  grouper->waiting.items[fork.waiting].weight == branch.weight;
	}
	pd_put_char(out, '\n');
	free(forks.items);
}
