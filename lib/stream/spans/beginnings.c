#include "stream/spans/beginnings.h"

enum {
	MOST_SPARE = 16
};

static size_t size_of(const struct pd_beginning *beginning)
{
	return sizeof(*beginning) + beginning->kept.bytes.capacity;
}

static void free_beginning(struct pd_beginning *beginning)
{
	pd_kept_sample_release(&beginning->kept);
	free(beginning);
}

static void set_newest(struct pd_beginnings *all, enum pd_beginning_list list,
		       const struct pd_beginning *member, struct pd_beginning *newest)
{
	if (list == PD_OF_ALL)
		all->newest_of_all = newest;
	else if (member != all->unmapped && member->keys[list])
		pd_map_set(&all->newest[list], member->keys[list], (uintptr_t)newest);
}

static __attribute__((noinline)) void map_the_last(struct pd_beginnings *all)
{
	struct pd_beginning *last = PD_MOVE(all->unmapped);

	for (enum pd_beginning_list list = 0; last && list < PD_OF_ALL; list++)
		set_newest(all, list, last, last);
}

struct pd_beginning *pd_beginnings_add(struct pd_beginnings *all, const struct pd_record *record,
				       uint64_t key, uint64_t thread_key, struct pd_names *names)
{
	struct pd_beginning *added =
		all->spare.count ? all->spare.items[--all->spare.count] : PD_NEW(pd_beginning);

	if (all->unmapped)
		map_the_last(all);
	pd_keep_sample(&added->kept, record, names);
	added->keys[PD_OF_KEY] = key;
	added->keys[PD_OF_THREAD] = thread_key;
	added->is_timed = added->was_passed_over = false;
#pragma GCC unroll 3
	for (enum pd_beginning_list list = 0; list < PD_BEGINNING_LISTS; list++) {
		struct pd_beginning *older =
			list == PD_OF_ALL   ? all->newest_of_all
			: added->keys[list] ? pd_newest_beginning(all, list, added->keys[list])
					    : NULL;

		added->older[list] = older;
		added->newer[list] = NULL;
		if (older)
			older->newer[list] = added;
	}
	all->unmapped = all->newest_of_all = added;
	if (!all->oldest_of_all)
		all->oldest_of_all = added;
	all->bytes += size_of(added);
	return added;
}

void pd_beginnings_remove(struct pd_beginnings *all, struct pd_beginning *beginning)
{
	if (beginning != all->unmapped)
		map_the_last(all);
#pragma GCC unroll 3
	for (enum pd_beginning_list list = 0; list < PD_BEGINNING_LISTS; list++) {
		struct pd_beginning *older = beginning->older[list],
				    *newer = beginning->newer[list];

		if (older)
			older->newer[list] = newer;
		if (newer)
			newer->older[list] = older;
		else
			set_newest(all, list, beginning, older);
	}
	all->unmapped = NULL;
	if (all->oldest_of_all == beginning)
		all->oldest_of_all = beginning->newer[PD_OF_ALL];
	all->bytes -= size_of(beginning);
	if (all->spare.count == MOST_SPARE)
		free_beginning(all->spare.items[--all->spare.count]);
	PD_PUSH(all->spare, beginning);
}

void pd_beginnings_release(struct pd_beginnings *all)
{
	while (all->oldest_of_all)
		pd_beginnings_remove(all, all->oldest_of_all);
	PD_EACH (spare, all->spare)
		free_beginning(*spare);
	free(all->spare.items);
	for (size_t i = 0; i < PD_COUNT(all->newest); i++)
		pd_map_release(&all->newest[i]);
}
