#include "profile/ranking.h"

#include "base/task.h"
#include "model/event.h"
#include "profile/groups.h"

enum {
	ROWS_FOR_TWO_THREADS = 1 << 14
};

/*
 * A group is split by where each member first differs from one of them, the model, and then by its
 * name there. Most stacks follow a hot path for long, and are so passed over in one step.
 */
struct splitter {
	const struct pd_keys *keys;
	bool as_folded;
	size_t names_after_items; /* the keys that follow a stack's column */
	struct pd_group_member model;
};

/* A member that agrees with the model before `at` is within its stack there if the model is. */
static bool is_item(const struct splitter *splitter, size_t at)
{
	return splitter->as_folded
		       ? at > 0
		       : at > splitter->keys->stack_at &&
				 at + splitter->names_after_items < splitter->model.count;
}

static size_t last_item(const struct splitter *splitter, const struct pd_group_member *member)
{
	return member->count - 1 - splitter->names_after_items;
}

/* A name, and a bit that says whether a ';' follows it. */
static uint32_t token_at(const struct splitter *splitter, const struct pd_group_member *member,
			 size_t at)
{
	return 2 * member->names[at] + (is_item(splitter, at) && at < last_item(splitter, member));
}

static int byte_at(struct pd_text text, uint32_t token, size_t at)
{
	return at < text.length ? (unsigned char)text.bytes[at] : token % 2 ? ';' : -1;
}

static int compare_tokens(const struct splitter *splitter, uint32_t a, uint32_t b, size_t at)
{
	const struct pd_names *names = splitter->keys->names;
	bool as_items = is_item(splitter, at);
	struct pd_text a_text = as_items ? pd_name_item(names, a / 2) : pd_name_field(names, a / 2);
	struct pd_text b_text = as_items ? pd_name_item(names, b / 2) : pd_name_field(names, b / 2);
	size_t shared = PD_MIN(a_text.length, b_text.length);

	if (!at)
		return pd_event_compare(a_text, b_text);
	int order = memcmp(a_text.bytes, b_text.bytes, shared);

	return order ? order : byte_at(a_text, a, shared) - byte_at(b_text, b, shared);
}

/* Backwards, since the last that waits is the first to be taken. */
static int compare_groups(const void *second, const void *first, void *context)
{
	const struct splitter *splitter = context;
	const struct pd_group *a = first, *b = second;
	size_t at = PD_MIN(a->level, b->level) - 1;
	uint32_t usual = token_at(splitter, &splitter->model, at);

	return compare_tokens(splitter, a->level == at + 1 ? a->token : usual,
			      b->level == at + 1 ? b->token : usual, at);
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
	struct pd_rank *ranks; /* for its rows, with their events in place of weights */
};

static void share_release(struct share *share)
{
	share->grouper.members.items = NULL;
	pd_grouper_release(&share->grouper);
}

/* Works on a copy, which shares no cache line with the other thread's. */
static void *rank_share(void *context)
{
	struct share share = *(struct share *)context;
	struct pd_grouper *grouper = &share.grouper;

	while (grouper->waiting.count) {
		struct pd_group group = grouper->waiting.items[--grouper->waiting.count];
		const struct pd_group_member *member = &grouper->members.items[group.start];

		if (group.count == 1)
			*share.ranks++ = (struct pd_rank){ member->names[0], member->value, 0 };
		else
			split(grouper, group, &share.splitter);
	}
	*(struct share *)context = share;
	return NULL;
}

/* Moves about half of the rows, those that come first, from `late` to `early`. */
static void share_out(struct share *late, struct share *early, size_t rows)
{
	size_t moved = 0;

	while (moved < rows / 2 - rows / 16) {
		struct pd_group group = late->grouper.waiting.items[--late->grouper.waiting.count];

		if (moved + group.count > rows / 2 + rows / 16) {
			split(&late->grouper, group, &late->splitter);
			continue;
		}
		PD_PUSH(early->grouper.waiting, group);
		moved += group.count;
	}
	late->ranks += moved;

	struct pd_group *groups = early->grouper.waiting.items;

	for (size_t low = 0, high = early->grouper.waiting.count - 1; low < high; low++, high--) {
		struct pd_group group = groups[low];

		groups[low] = groups[high];
		groups[high] = group;
	}
}

static void sort_rows(const struct pd_profile *profile, struct splitter splitter,
		      struct pd_rank *ranks)
{
	uint32_t rows = profile->self.count;
	PD_AUTO_FREE struct pd_group_member *members = pd_alloc(rows, sizeof(*members));
	PD_LOCAL(share) early = { { .members = { members, rows, rows } }, splitter, ranks };
	PD_LOCAL(share) late = early;
	struct pd_task task = { 0 };

	for (uint32_t number = 0; number < rows; number++) {
		struct pd_run row = pd_run_at(&profile->rows, number);

		members[number] = (struct pd_group_member){ row.names, row.count, 0, number };
	}
	PD_PUSH(late.grouper.waiting, (struct pd_group){ .count = rows });
	if (rows >= ROWS_FOR_TWO_THREADS) {
		share_out(&late, &early, rows);
		pd_task_start(&task, rank_share, &early);
	}
	rank_share(&late);
	pd_task_await(&task);
}

struct pd_ranking pd_rank_by_keys(const struct pd_profile *profile, bool as_folded)
{
	struct pd_ranking ranking = { 0 };
	struct splitter splitter = { .keys = profile->keys, .as_folded = as_folded };
	struct pd_event_rows *section = NULL;

	if (!profile->self.count)
		return ranking;
	if (!as_folded && profile->keys->stack_at != SIZE_MAX)
		splitter.names_after_items =
			profile->keys->list.count - 1 - profile->keys->stack_at;
	PD_RESERVE(ranking.ranks, profile->self.count);
	ranking.ranks.count = profile->self.count;
	sort_rows(profile, splitter, ranking.ranks.items);
	PD_EACH (rank, ranking.ranks) {
		if (!section || section->event != rank->weight) {
			section = PD_SLOT(ranking.sections, ranking.sections.count);
			*section = (struct pd_event_rows){ rank->weight, rank, 0 };
		}
		section->count++;
		*rank = (struct pd_rank){ 0, rank->row, rank - ranking.ranks.items };
	}
	return ranking;
}

void pd_ranking_release(struct pd_ranking *ranking)
{
	free(ranking->sections.items);
	free(ranking->ranks.items);
}

static int compare_positions(const void *first, const void *second)
{
	const struct pd_rank *a = first, *b = second;

	return PD_ORDER(a->position, b->position);
}

static int compare_weights(const void *first, const void *second)
{
	const struct pd_rank *a = first, *b = second;

	return a->weight == b->weight ? compare_positions(a, b) : PD_ORDER(b->weight, a->weight);
}

void pd_event_rows_sort_by_weight(struct pd_event_rows *section)
{
	qsort(section->ranks, section->count, sizeof(*section->ranks), compare_weights);
}

void pd_event_rows_sort_by_keys(struct pd_event_rows *section)
{
	qsort(section->ranks, section->count, sizeof(*section->ranks), compare_positions);
}
