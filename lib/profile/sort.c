/*
 * Each column's tokens are ranked once. A quicksort then works on keys that hold the ranks of
 * several names, so it seldom has to fetch a run. Runs with equal keys get keys of their next
 * names.
 */
#include "profile/sort.h"

#include "base/map.h"

enum {
	FEW = 12,             /* members, which are sorted by insertion */
	LEAST_TASK = 1 << 10, /* members */
	MOST_SURVEYS = 8,     /* as each has a table of all names */
	FEWEST_TASKS = 8,
	AT_ONCE = 64,
	MOST_COMPARED = 1 << 16, /* names in all runs, for sorting without ranks */
	SPARSE = 16,
};

struct column {
	PD_VEC(uint8_t) is_used; /* by name */
	PD_VEC(uint32_t) ranks;  /* by token, from 1 */
};

struct member {
	uint64_t key;
	uint64_t run; /* as wide, so that a member moves in one piece */
};

struct range {
	struct member *members;
	uint32_t count;
	uint32_t level; /* the names before this one are equal, or are in the keys */
	bool has_keys;
};

struct sorter {
	const struct pd_text *runs;
	uint32_t count;
	struct pd_run_order order;
	PD_VEC(struct column) columns;
	unsigned rank_bits, ranks_in_key;
};

/* One thread's work. */
struct share {
	const struct sorter *sorter;
	PD_VEC(struct range) waiting;
	uint64_t random;
	struct pd_task task;
};

static inline size_t length_of(struct pd_text run)
{
	return run.length / sizeof(pd_name);
}

/* The place after a run's list. */
static inline size_t end_of_list(const struct sorter *sorter, struct pd_text run)
{
	return length_of(run) - sorter->order.columns_after_list;
}

static void note_names(struct sorter *sorter, struct pd_text run)
{
	const pd_name *names = (const pd_name *)run.bytes;
	size_t list = sorter->order.list_column, end = end_of_list(sorter, run);

	for (size_t at = 0, number = 0; at < length_of(run); number++) {
		struct column *column = PD_SLOT(sorter->columns, number);
		uint8_t *is_used = column->is_used.items;
		size_t known = column->is_used.count;

		for (size_t stop = number == list ? end : at + 1; at < stop; at++) {
			if (PD_UNLIKELY(names[at] >= known)) {
				is_used = PD_SLOT(column->is_used, names[at]) - names[at];
				known = column->is_used.count;
			}
			is_used[names[at]] = true;
		}
	}
}

/* Works on a copy, which shares no cache line with the other parts. */
static void survey_part(void *parts, size_t number)
{
	struct sorter part = ((struct sorter *)parts)[number];

	for (uint32_t i = 0; i < part.count; i++)
		note_names(&part, part.runs[i]);
	((struct sorter *)parts)[number] = part;
}

static void sorter_release(struct sorter *sorter)
{
	PD_EACH (column, sorter->columns) {
		free(column->is_used.items);
		free(column->ranks.items);
	}
	free(sorter->columns.items);
}

static void add_names(struct sorter *sorter, const struct sorter *part)
{
	for (size_t i = 0; i < part->columns.count; i++)
		for (size_t name = 0; name < part->columns.items[i].is_used.count; name++) {
			struct column *column = PD_SLOT(sorter->columns, i);

			*PD_SLOT(column->is_used, name) |=
				part->columns.items[i].is_used.items[name];
		}
}

/* Finds the names of each column. */
static void survey(struct sorter *sorter, struct pd_crew *crew)
{
	struct sorter parts[MOST_SURVEYS];
	size_t count = PD_MIN(pd_count_parts(sorter->count, (size_t)LEAST_TASK * FEWEST_TASKS),
			      PD_MIN((size_t)pd_crew_size(crew), PD_COUNT(parts)));

	for (size_t i = 0, first = 0, end; i < count; i++, first = end) {
		end = (uint64_t)sorter->count * (i + 1) / count;
		parts[i] = (struct sorter){ sorter->runs + first, end - first,
					    .order = sorter->order };
	}
	pd_do_parts(crew, count, survey_part, parts);
	for (size_t i = 0; i < count; i++) {
		add_names(sorter, &parts[i]);
		sorter_release(&parts[i]);
	}
}

struct ranking {
	const struct pd_run_order *order;
	size_t column;
};

static int compare_tokens(const void *a, const void *b, void *context)
{
	const struct ranking *by = context;
	uint32_t a_token = *(const uint32_t *)a, b_token = *(const uint32_t *)b;

	return by->order->compare(by->order->context, by->column, a_token, b_token)
		       ?: PD_ORDER(a_token, b_token);
}

/* Returns the highest rank. */
static size_t rank_tokens(struct column *column, struct ranking by)
{
	PD_VEC(uint32_t) tokens = { 0 };

	for (uint32_t name = 0; name < column->is_used.count; name++) {
		if (column->is_used.items[name])
			PD_PUSH(tokens, 2 * name);
		if (column->is_used.items[name] && by.column == by.order->list_column)
			PD_PUSH(tokens, 2 * name + 1);
	}
	if (tokens.count)
		qsort_r(tokens.items, tokens.count, sizeof(*tokens.items), compare_tokens, &by);
	PD_RESERVE(column->ranks, 2 * column->is_used.count);
	for (size_t i = 0; i < tokens.count; i++)
		column->ranks.items[tokens.items[i]] = i + 1;
	free(tokens.items);
	return tokens.count;
}

static inline size_t column_at(size_t list, size_t end, size_t at)
{
	return at < list ? at : at < end ? list : list + 1 + at - end;
}

static inline uint32_t token_at(const struct sorter *sorter, struct pd_text run, size_t at)
{
	return 2 * ((const pd_name *)run.bytes)[at] +
	       (at >= sorter->order.list_column && at + 1 < end_of_list(sorter, run));
}

static inline uint64_t key_of(const struct sorter *sorter, struct pd_text run, size_t level)
{
	const pd_name *names = (const pd_name *)run.bytes;
	size_t list = sorter->order.list_column, end = end_of_list(sorter, run);
	uint64_t key = 0;

	if (level >= list && level + sorter->ranks_in_key < end) {
		const uint32_t *ranks = sorter->columns.items[list].ranks.items + 1;

		for (size_t at = level; at < level + sorter->ranks_in_key; at++)
			key = key << sorter->rank_bits | ranks[2 * (size_t)names[at]];
		return key;
	}
	for (size_t at = level; at < level + sorter->ranks_in_key; at++) {
		key <<= sorter->rank_bits;
		if (at < length_of(run))
			key |= sorter->columns.items[column_at(list, end, at)]
				       .ranks.items[token_at(sorter, run, at)];
	}
	return key;
}

/* Runs that have ended are equal, and get their indexes as keys. */
static void fill_keys(const struct sorter *sorter, const struct range *range)
{
	const struct pd_text *runs = sorter->runs;
	struct member *members = range->members;
	bool has_ended = range->level >= length_of(runs[members->run]);

	/* Short loops, so that their cache misses overlap. */
	for (size_t start = 0, end; start < range->count; start = end) {
		end = PD_MIN(start + AT_ONCE, range->count);
		for (size_t i = start; i < end; i++)
			__builtin_prefetch(&runs[members[i].run]);
		for (size_t i = start; i < end; i++) {
			const pd_name *names =
				(const pd_name *)runs[members[i].run].bytes + range->level;

			__builtin_prefetch(names);
			__builtin_prefetch(names + sorter->ranks_in_key - 1);
		}
		for (size_t i = start; i < end; i++)
			members[i].key =
				has_ended ? members[i].run
					  : key_of(sorter, runs[members[i].run], range->level);
	}
}

struct loading {
	const struct sorter *sorter;
	struct range range;
};

static void load_part(void *context, size_t number)
{
	const struct loading *loading = context;
	struct range part = loading->range;

	part.members += number * LEAST_TASK;
	part.count = PD_MIN(part.count - number * LEAST_TASK, (size_t)LEAST_TASK);
	fill_keys(loading->sorter, &part);
}

/* `crew` may be NULL. */
static void load_keys(const struct sorter *sorter, struct range *range, struct pd_crew *crew)
{
	if (crew)
		pd_do_parts(crew, pd_count_parts(range->count, LEAST_TASK), load_part,
			    &(struct loading){ sorter, *range });
	else
		fill_keys(sorter, range);
	range->level += sorter->ranks_in_key;
	range->has_keys = true;
}

static inline void add_range(struct share *share, struct range range)
{
	if (range.count > 1)
		PD_PUSH(share->waiting, range);
}

static void sort_few(struct share *share, struct range range)
{
	struct member *members = range.members;

	for (size_t i = 1; i < range.count; i++) {
		struct member moved = members[i];
		size_t at = i;

		for (; at && members[at - 1].key > moved.key; at--)
			members[at] = members[at - 1];
		members[at] = moved;
	}
	for (uint32_t start = 0, end; start < range.count; start = end) {
		for (end = start + 1; end < range.count && members[end].key == members[start].key;)
			end++;
		add_range(share,
			  (struct range){ members + start, end - start, range.level, false });
	}
}

/* Moves those with keys up to `most` to the front, with no branch to mispredict. Counts them. */
static uint32_t gather_up_to(struct member *members, uint32_t count, uint64_t most)
{
	struct member *front = members;

	for (struct member *at = members; at < members + count; at++) {
		struct member moved = *at, displaced = *front;

		*at = displaced;
		*front = moved;
		front += moved.key <= most;
	}
	return front - members;
}

/* The middle of three that no input can foresee. */
static uint64_t choose_pivot(struct share *share, struct range range)
{
	uint64_t keys[3];

	for (size_t i = 0; i < PD_COUNT(keys); i++)
		keys[i] = range.members[pd_hash_u64(share->random++, 0) * range.count >> 32].key;
	return PD_MAX(PD_MIN(keys[0], keys[1]), PD_MIN(PD_MAX(keys[0], keys[1]), keys[2]));
}

static void split(struct share *share, struct range range)
{
	if (!range.has_keys)
		load_keys(share->sorter, &range, NULL);
	if (range.count <= FEW)
		return sort_few(share, range);
	uint64_t pivot = choose_pivot(share, range);
	uint32_t high = gather_up_to(range.members, range.count, pivot);
	uint32_t low = pivot ? gather_up_to(range.members, high, pivot - 1) : 0;

	add_range(share,
		  (struct range){ range.members + high, range.count - high, range.level, true });
	add_range(share, (struct range){ range.members + low, high - low, range.level, false });
	add_range(share, (struct range){ range.members, low, range.level, true });
}

static void sort_share(void *context)
{
	struct share *share = context;

	while (share->waiting.count)
		split(share, share->waiting.items[--share->waiting.count]);
	free(share->waiting.items);
}

/* This thread splits the large ranges, and hands out the others as they come off. */
static void sort_members(const struct sorter *sorter, struct range all, struct pd_crew *crew)
{
	struct share own = { sorter, .random = pd_hash_seed() };
	PD_VEC(struct share *) shares = { 0 };

	for (add_range(&own, all); own.waiting.count;) {
		struct range range = own.waiting.items[--own.waiting.count];

		/* Once there are shares, the other threads have enough to do. */
		if (!range.has_keys && range.count >= LEAST_TASK * FEWEST_TASKS && !shares.count)
			load_keys(sorter, &range, crew);
		if (range.count < LEAST_TASK || range.count > all.count / FEWEST_TASKS) {
			split(&own, range);
			continue;
		}
		struct share *share = PD_NEW_APART(share);

		*share = (struct share){ sorter, .random = own.random };
		add_range(share, range);
		PD_PUSH(shares, share);
		pd_task_start(&share->task, crew, PD_NEEDED_SOON, sort_share, share);
	}
	PD_EACH (share, shares) {
		pd_task_await(&(*share)->task);
		free(*share);
	}
	free(shares.items);
	free(own.waiting.items);
}

/* Ranks take a table of all names, which a few runs among very many names would not repay. */
static bool is_sparse(const struct sorter *sorter)
{
	size_t total = 0;
	pd_name greatest = 0;

	for (uint32_t i = 0; i < sorter->count; i++) {
		if ((total += length_of(sorter->runs[i])) > MOST_COMPARED)
			return false;
		for (size_t at = 0; at < length_of(sorter->runs[i]); at++)
			greatest = PD_MAX(greatest, ((const pd_name *)sorter->runs[i].bytes)[at]);
	}
	return greatest / SPARSE > total;
}

static int compare_runs(const void *first, const void *second, void *context)
{
	const struct sorter *sorter = context;
	uint32_t a_index = *(const uint32_t *)first, b_index = *(const uint32_t *)second;
	struct pd_text a = sorter->runs[a_index], b = sorter->runs[b_index];
	size_t list = sorter->order.list_column;

	for (size_t at = 0; at < PD_MIN(length_of(a), length_of(b)); at++) {
		uint32_t a_token = token_at(sorter, a, at), b_token = token_at(sorter, b, at);

		if (a_token != b_token)
			return compare_tokens(
				&a_token, &b_token,
				&(struct ranking){ &sorter->order,
						   column_at(list, end_of_list(sorter, a), at) });
	}
	return PD_ORDER(a.length, b.length) ?: PD_ORDER(a_index, b_index);
}

uint32_t *pd_sort_runs(const struct pd_text *runs, uint32_t count, const struct pd_run_order *order,
		       struct pd_crew *crew)
{
	PD_LOCAL(sorter) sorter = { runs, count, .order = *order };
	uint32_t *indexes = pd_resize(NULL, count, sizeof(*indexes));

	if (!count || is_sparse(&sorter)) {
		for (uint32_t i = 0; i < count; i++)
			indexes[i] = i;
		qsort_r(indexes, count, sizeof(*indexes), compare_runs, &sorter);
		return indexes;
	}
	PD_AUTO_FREE struct member *members = pd_resize(NULL, count, sizeof(*members));
	uint64_t ranks = 1;

	for (uint32_t i = 0; i < count; i++)
		members[i].run = i;
	survey(&sorter, crew);
	for (size_t i = 0; i < sorter.columns.count; i++)
		ranks |= rank_tokens(&sorter.columns.items[i], (struct ranking){ order, i });
	sorter.rank_bits = 64 - __builtin_clzll(ranks);
	sorter.ranks_in_key = PD_MIN(64 / sorter.rank_bits, 8U);
	sort_members(&sorter, (struct range){ members, .count = count }, crew);
	for (uint32_t i = 0; i < count; i++)
		indexes[i] = members[i].run;
	return indexes;
}
