#include "report/ranking.h"

#include "filter/event_name.h"
#include "report/groups.h"

/* A token is a name and a bit that says whether a ';' follows it. */
struct level {
	const struct pd_names *names;
	bool is_of_events, is_of_items;
};

static struct pd_text text_of(const struct level *level, uint32_t token)
{
	return level->is_of_items ? pd_name_item(level->names, token / 2)
				  : pd_name_field(level->names, token / 2);
}

static int byte_at(struct pd_text text, uint32_t token, size_t at)
{
	return at < text.length ? (unsigned char)text.bytes[at] : token % 2 ? ';' : -1;
}

/* Backwards, since the last that waits is the first to be taken. */
static int compare_groups(const void *second, const void *first, void *context)
{
	const struct level *level = context;
	uint32_t a = ((const struct pd_group *)first)->token;
	uint32_t b = ((const struct pd_group *)second)->token;
	struct pd_text a_text = text_of(level, a), b_text = text_of(level, b);
	size_t shared = PD_MIN(a_text.length, b_text.length);

	if (level->is_of_events)
		return pd_event_compare(a_text, b_text);
	int order = memcmp(a_text.bytes, b_text.bytes, shared);

	return order ? order : byte_at(a_text, a, shared) - byte_at(b_text, b, shared);
}

/* Goes on from `level` while all members have the same name, stopping short of any stack's end. */
static size_t skip_shared_names(const struct pd_member *members, size_t count, size_t level,
				size_t names_after_items)
{
	size_t end = members->count;

	for (size_t i = 0; i < count && level < end; i++) {
		size_t at = level;

		__builtin_prefetch(members[PD_MIN(i + 16, count - 1)].names + level);
		end = PD_MIN(end, members[i].count - 1 - names_after_items);
		while (at < end && members[i].names[at] == members->names[at])
			at++;
		end = at;
	}
	return end;
}

/* The members agree on all before this level, so a stack has ended in all of them or in none. */
static void split(struct pd_grouper *grouper, struct pd_group group, const struct pd_keys *keys,
		  bool as_folded)
{
	struct pd_member *members = grouper->members.items + group.start;
	bool has_stack_column = !as_folded && keys->stack_at != SIZE_MAX;
	size_t names_after_items = has_stack_column ? keys->list.count - 1 - keys->stack_at : 0;
	size_t at = skip_shared_names(members, group.count, group.level, names_after_items);
	bool is_in_stack = at > keys->stack_at && at + names_after_items < members->count;
	struct level level = { keys->names, !at, is_in_stack || (at && as_folded) };

	group.level = at;
	for (struct pd_member *member = members; member < members + group.count; member++)
		member->token = 2 * member->names[at] +
				(level.is_of_items && at + 1 + names_after_items < member->count);
	size_t count = pd_split_group(grouper, group);

	if (count > 1)
		qsort_r(grouper->waiting.items + grouper->waiting.count - count, count,
			sizeof(struct pd_group), compare_groups, &level);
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
	uint32_t rows = hist->self.count;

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
			split(&grouper, group, hist->keys, as_folded);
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
