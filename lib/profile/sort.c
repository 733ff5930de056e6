#include "profile/sort.h"

enum {
	ROWS_FOR_TWO_THREADS = 1 << 14
};

/*
 * A group is split by where each member first differs from one of them, the model, and then by its
 * name there. Most stacks follow a hot path for long, and are so passed over in one step.
 */
struct splitter {
	struct pd_run_order order;
	struct pd_group_member model;
};

/* A member that agrees with the model before `at` is within its stack there if the model is. */
static bool is_item(const struct splitter *splitter, size_t at)
{
	return at >= splitter->order.list_column &&
	       at + splitter->order.columns_after_list < splitter->model.count;
}

static size_t last_item(const struct splitter *splitter, const struct pd_group_member *member)
{
	return member->count - 1 - splitter->order.columns_after_list;
}

static uint32_t token_at(const struct splitter *splitter, const struct pd_group_member *member,
			 size_t at)
{
	return 2 * member->names[at] + (is_item(splitter, at) && at < last_item(splitter, member));
}

static size_t column_at(const struct splitter *splitter, size_t at)
{
	size_t last = last_item(splitter, &splitter->model), list = splitter->order.list_column;

	return at > last ? list + at - last : PD_MIN(at, list);
}

/* Backwards, since the last that waits is the first to be taken. */
static int compare_groups(const void *second, const void *first, void *context)
{
	const struct splitter *splitter = context;
	const struct pd_group *a = first, *b = second;
	size_t at = PD_MIN(a->level, b->level) - 1;
	uint32_t usual = token_at(splitter, &splitter->model, at);

	return splitter->order.compare(splitter->order.context, column_at(splitter, at),
				       a->level == at + 1 ? a->token : usual,
				       b->level == at + 1 ? b->token : usual);
}

/* Or where either stack ends, if that is sooner. */
static size_t first_difference(const struct splitter *splitter,
			       const struct pd_group_member *member, size_t at)
{
	size_t end = PD_MIN(last_item(splitter, member), last_item(splitter, &splitter->model));

	while (at < end && member->names[at] == splitter->model.names[at])
		at++;
	return at;
}

static void split(struct pd_grouper *grouper, struct pd_group group, struct splitter *splitter)
{
	struct pd_group_member *members = grouper->members.items;
	size_t first = grouper->waiting.count, end = group.start + group.count, made = 0;

	splitter->model = members[group.start];
	for (size_t i = group.start; i < end; i++) {
		__builtin_prefetch(members[PD_MIN(i + 16, end - 1)].names + group.level);
		members[i].token = first_difference(splitter, &members[i], group.level);
	}
	size_t parts = pd_split_group(grouper, group);

	for (size_t p = first; p < first + parts; p++) {
		struct pd_group part = grouper->waiting.items[p];

		part.level = part.token;
		for (size_t i = part.start; i < part.start + part.count; i++)
			members[i].token = token_at(splitter, &members[i], part.level);
		made += pd_split_group(grouper, part);
	}
	struct pd_group *groups = grouper->waiting.items + first;

	memmove(groups, groups + parts, made * sizeof(*groups));
	grouper->waiting.count = first + made;
	qsort_r(groups, made, sizeof(*groups), compare_groups, splitter);
}

/* The waiting groups of one thread. All threads' members lie in one array, which is borrowed. */
struct share {
	struct pd_grouper grouper;
	struct splitter splitter;
	uint32_t *values;
};

static void share_release(struct share *share)
{
	share->grouper.members.items = NULL;
	pd_grouper_release(&share->grouper);
}

/* Whether its members are one run, or equal ones. */
static bool is_settled(const struct share *share, struct pd_group group)
{
	return group.count == 1 || group.level == share->grouper.members.items[group.start].count;
}

/* Works on a copy, which shares no cache line with the other thread's. */
static void sort_share(void *context)
{
	struct share share = *(struct share *)context;
	struct pd_grouper *grouper = &share.grouper;

	while (grouper->waiting.count) {
		struct pd_group group = grouper->waiting.items[--grouper->waiting.count];

		if (!is_settled(&share, group))
			split(grouper, group, &share.splitter);
		else
			for (size_t i = group.start; i < group.start + group.count; i++)
				*share.values++ = grouper->members.items[i].value;
	}
	*(struct share *)context = share;
}

/* Moves about half of the rows, those that come first, from `late` to `early`. */
static void share_out(struct share *late, struct share *early, size_t rows)
{
	size_t moved = 0;

	while (moved < rows / 2 - rows / 16) {
		struct pd_group group = late->grouper.waiting.items[--late->grouper.waiting.count];

		if (moved + group.count > rows / 2 + rows / 16 && !is_settled(late, group)) {
			split(&late->grouper, group, &late->splitter);
			continue;
		}
		PD_PUSH(early->grouper.waiting, group);
		moved += group.count;
	}
	late->values += moved;

	struct pd_group *groups = early->grouper.waiting.items;

	for (size_t low = 0, high = early->grouper.waiting.count - 1; groups && low < high;
	     low++, high--) {
		struct pd_group group = groups[low];

		groups[low] = groups[high];
		groups[high] = group;
	}
}

void pd_sort_runs(struct pd_group_member *members, uint32_t count, const struct pd_run_order *order,
		  uint32_t *values, struct pd_crew *crew)
{
	PD_LOCAL(share) early = { { .members = { members, count, count } },
				  { .order = *order },
				  values };
	PD_LOCAL(share) late = early;
	struct pd_task task = { 0 };

	if (count)
		PD_PUSH(late.grouper.waiting, (struct pd_group){ .count = count });
	if (count >= ROWS_FOR_TWO_THREADS) {
		share_out(&late, &early, count);
		pd_task_start(&task, crew, sort_share, &early);
	}
	sort_share(&late);
	pd_task_await(&task);
}
