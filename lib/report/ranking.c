#include "report/ranking.h"

#include "filter/event_name.h"
#include "report/groups.h"

/*
 * A group is split by where each member first differs from one of them, the model, and then by its
 * name there. Most stacks follow a hot path for long, and are so passed over in one step.
 */
struct splitter {
	const struct pd_keys *keys;
	bool as_folded;
	size_t names_after_items; /* the keys that follow a stack's column */
	struct pd_member model;
};

/* A member that agrees with the model before `at` is within its stack there if the model is. */
static bool is_item(const struct splitter *splitter, size_t at)
{
	return splitter->as_folded
		       ? at > 0
		       : at > splitter->keys->stack_at &&
				 at + splitter->names_after_items < splitter->model.count;
}

static size_t last_item(const struct splitter *splitter, const struct pd_member *member)
{
	return member->count - 1 - splitter->names_after_items;
}

/* A name, and a bit that says whether a ';' follows it. */
static uint32_t token_at(const struct splitter *splitter, const struct pd_member *member, size_t at)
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
static size_t first_difference(const struct splitter *splitter, const struct pd_member *member,
			       size_t at)
{
	size_t end = PD_MIN(last_item(splitter, member), last_item(splitter, &splitter->model));

	while (at < end && member->names[at] == splitter->model.names[at])
		at++;
	return at;
}

static void split(struct pd_grouper *grouper, struct pd_group group, struct splitter *splitter)
{
	struct pd_member *members = grouper->members.items;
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

/* `ranks` has room for all, so sections can point into it. */
static void add_rank(struct pd_ranking *ranking, const struct pd_member *member)
{
	size_t sections = ranking->sections.count;
	pd_name event = member->names[0];

	if (!sections || ranking->sections.items[sections - 1].event != event)
		PD_PUSH(ranking->sections,
			(struct pd_section){ event, ranking->ranks.items + ranking->ranks.count,
					     0 });
	ranking->sections.items[ranking->sections.count - 1].count++;
	PD_PUSH(ranking->ranks, (struct pd_rank){ 0, member->value, ranking->ranks.count });
}

struct pd_ranking pd_rank_by_keys(const struct pd_hist *hist, bool as_folded)
{
	PD_LOCAL(pd_grouper) grouper = { 0 };
	struct pd_ranking ranking = { 0 };
	struct splitter splitter = { .keys = hist->keys, .as_folded = as_folded };
	uint32_t rows = hist->self.count;

	if (!as_folded && hist->keys->stack_at != SIZE_MAX)
		splitter.names_after_items = hist->keys->list.count - 1 - hist->keys->stack_at;
	PD_RESERVE(ranking.ranks, rows);
	PD_RESERVE(grouper.members, rows);
	for (uint32_t number = 0; number < rows; number++) {
		struct pd_run row = pd_run_at(&hist->rows, number);

		PD_PUSH(grouper.members, (struct pd_member){ row.names, row.count, 0, number });
	}
	if (rows)
		PD_PUSH(grouper.waiting, (struct pd_group){ .count = rows });
	while (grouper.waiting.count) {
		struct pd_group group = grouper.waiting.items[--grouper.waiting.count];

		if (group.count == 1)
			add_rank(&ranking, &grouper.members.items[group.start]);
		else
			split(&grouper, group, &splitter);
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

void pd_section_sort_by_weight(struct pd_section *section)
{
	qsort(section->ranks, section->count, sizeof(*section->ranks), compare_weights);
}

void pd_section_sort_by_keys(struct pd_section *section)
{
	qsort(section->ranks, section->count, sizeof(*section->ranks), compare_positions);
}
