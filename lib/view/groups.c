#include "view/groups.h"

size_t pd_split_group(struct pd_grouper *grouper, struct pd_group parent)
{
	struct pd_group_member *members = grouper->members.items + parent.start;
	size_t first = grouper->waiting.count;

	for (uint32_t i = 0; i < parent.count; i++) {
		uint32_t *ordinal = PD_SLOT(grouper->ordinals, members[i].token);

		if (!*ordinal) {
			PD_PUSH(grouper->waiting, (struct pd_group){ .token = members[i].token,
								     .level = parent.level + 1 });
			*ordinal = grouper->waiting.count;
		}
		grouper->waiting.items[*ordinal - 1].count++;
		grouper->waiting.items[*ordinal - 1].weight += members[i].value;
	}
	struct pd_group *groups = grouper->waiting.items;
	size_t last = grouper->waiting.count;

	if (last - first == 1) {
		groups[first].start = parent.start;
		grouper->ordinals.items[groups[first].token] = 0;
		return 1;
	}
	/* Each group is filled from its end, which leaves `start` where it should be. */
	for (size_t i = first, end = parent.start; i < last; i++)
		groups[i].start = end += groups[i].count;
	PD_RESERVE(grouper->spare, parent.count);
	for (uint32_t i = parent.count; i--;) {
		struct pd_group *group = &groups[grouper->ordinals.items[members[i].token] - 1];

		grouper->spare.items[--group->start - parent.start] = members[i];
	}
	memcpy(members, grouper->spare.items, parent.count * sizeof(*members));
	for (size_t i = first; i < last; i++)
		grouper->ordinals.items[groups[i].token] = 0;
	return last - first;
}

void pd_grouper_release(struct pd_grouper *grouper)
{
	free(grouper->members.items);
	free(grouper->waiting.items);
	free(grouper->spare.items);
	free(grouper->ordinals.items);
}
