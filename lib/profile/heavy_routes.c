#include "profile/heavy_routes.h"

enum {
	LEAST_PART = 1 << 12, /* traces */
	/* Calls that share a bucket seem heavier than they are, which only leaves more to draw. */
	BUCKET_BITS = 15,
	BUCKETS = 1 << BUCKET_BITS,
	TRACES_AHEAD = 8,
};

#define ROUNDING_ALLOWANCE 0.999 /* for sums of doubles */

struct row_facts {
	pd_name symbol;      /* if that is a key, and the row is a frame */
	uint32_t start;      /* its token, or 0 if it is not wanted */
	uint32_t last_trace; /* that had it, plus one */
};

/* One thread's share of the traces. */
struct part {
	const struct pd_profile *profile;
	const struct pd_wanted_trees *wanted;
	uint32_t first, end;
	struct row_facts *rows;
	double *percents;     /* by bucket */
	const bool *is_heavy; /* the same, of all parts together */
	struct pd_routes routes;
	struct pd_batcher batcher; /* of those */
};

/* How a trace is laid out. The loops are compiled apart for ROWS, which is the usual one. */
enum layout {
	ROWS,
	ROWS_AND_SYMBOLS,
	ROW_THEN_SYMBOLS,
};

static enum layout layout_of(const struct pd_profile *profile)
{
	return !profile->with_children    ? ROW_THEN_SYMBOLS
	       : profile->trace_step == 2 ? ROWS_AND_SYMBOLS
					  : ROWS;
}

static inline size_t step_of(enum layout layout)
{
	return layout == ROWS_AND_SYMBOLS ? 2 : 1;
}

static inline pd_name symbol_at(const struct row_facts *rows, struct pd_run trace, size_t at,
				enum layout layout)
{
	if (layout == ROWS)
		return rows[trace.names[at]].symbol;
	return layout == ROWS_AND_SYMBOLS ? trace.names[at + 1] : at ? trace.names[at] : PD_NONE;
}

static inline size_t bucket_of(pd_name from, pd_name to)
{
	return ((uint64_t)from << 32 | to) * PD_SCATTER >> (64 - BUCKET_BITS);
}

static inline struct pd_run trace_of(const struct part *part, uint32_t number)
{
	pd_keyset_prefetch(&part->profile->traces, PD_MIN(number + TRACES_AHEAD, part->end - 1));
	return pd_run_at(&part->profile->traces, number);
}

PD_INLINE void weigh_calls_in(const struct part *part, enum layout layout)
{
	const struct row_facts *rows = part->rows;
	double *percents = part->percents;

	for (uint32_t number = part->first; number < part->end; number++) {
		struct pd_run trace = trace_of(part, number);
		double percent = pd_percent(part->profile->trace_tallies.items[number].period,
					    part->wanted->wholes[trace.names[0]]);
		pd_name last = symbol_at(rows, trace, 0, layout);

		for (size_t at = step_of(layout); at < trace.count; at += step_of(layout)) {
			pd_name symbol = symbol_at(rows, trace, at, layout);

			percents[bucket_of(last, symbol)] += percent;
			last = symbol;
		}
	}
}

static void weigh_calls(void *parts, size_t number)
{
	const struct part *part = ((struct part **)parts)[number];

	if (layout_of(part->profile) == ROWS)
		weigh_calls_in(part, ROWS);
	else
		weigh_calls_in(part, layout_of(part->profile));
}

/* At the batch's end. */
static inline pd_name *begin_route(struct pd_batcher *batcher, size_t room)
{
	struct pd_run_buffer *runs = &batcher->filling.runs;

	PD_RESERVE(runs->names, runs->names.count + room);
	return runs->names.items + runs->names.count;
}

static inline void end_route(struct pd_batcher *batcher, size_t count, struct pd_tally tally)
{
	batcher->filling.runs.names.count += count;
	pd_batcher_add(batcher, tally, NULL);
}

PD_INLINE void cut_trace(struct part *part, uint32_t number, enum layout layout)
{
	struct pd_run trace = trace_of(part, number);
	struct pd_tally tally = part->profile->trace_tallies.items[number];
	struct row_facts *rows = part->rows;
	const bool *is_heavy = part->is_heavy;
	pd_name last = PD_NONE, *route = begin_route(&part->batcher, trace.count + 1);
	size_t count = 0;

	for (size_t at = 0; at < trace.count; at += step_of(layout)) {
		pd_name symbol = symbol_at(rows, trace, at, layout);
		uint32_t start = 0;

		if (layout != ROW_THEN_SYMBOLS || !at) {
			struct row_facts *row = &rows[trace.names[at]];

			start = row->start & -(uint32_t)(row->last_trace <= number);
			row->last_trace = number + 1;
		}
		if (!is_heavy[bucket_of(last, symbol)] & !!count) {
			end_route(&part->batcher, count, tally);
			route = begin_route(&part->batcher, trace.count + 1);
			count = 0;
		}
		route[count] = start ?: 2 * symbol;
		route[count + 1] = last = symbol;
		count += count | start ? step_of(layout) : 0; /* a route begins at a start */
	}
	if (count)
		end_route(&part->batcher, count, tally);
}

static void cut_traces(void *parts, size_t which)
{
	struct part *part = ((struct part **)parts)[which];
	enum layout layout = layout_of(part->profile);

	part->batcher = (struct pd_batcher){ &part->routes.runs, .sums = &part->routes.tallies };
	for (uint32_t number = part->first; number < part->end; number++)
		if (layout == ROWS)
			cut_trace(part, number, ROWS);
		else
			cut_trace(part, number, layout);
	pd_batcher_finish(&part->batcher);
	pd_batcher_release(&part->batcher);
}

static struct row_facts *new_row_facts(const struct pd_profile *profile,
				       const struct pd_wanted_trees *wanted)
{
	struct row_facts *rows = pd_alloc(profile->self.count, sizeof(*rows));

	if (layout_of(profile) == ROWS) {
		size_t key = pd_key_named(profile->keys, "symbol") - profile->keys->list.items;

		for (uint32_t row = 0; row < profile->self.count; row++)
			rows[row].symbol =
				pd_key_value(profile->keys, pd_run_at(&profile->rows, row), key)
					.names[0];
	}
	for (size_t i = 0; i < wanted->count; i++)
		rows[wanted->rows[i]].start = 2 * i + 1;
	return rows;
}

static struct part *new_part(const struct pd_profile *profile, const struct pd_wanted_trees *wanted,
			     const struct row_facts *rows, uint32_t first, uint32_t end)
{
	struct part *part = PD_NEW_APART(part);

	*part = (struct part){ profile, wanted, first, end,
			       .rows = pd_resize(NULL, profile->self.count, sizeof(*rows)) };
	memcpy(part->rows, rows, profile->self.count * sizeof(*rows));
	part->percents = pd_alloc(BUCKETS, sizeof(*part->percents));
	return part;
}

static void find_heavy_calls(struct part **parts, size_t count, double percent_limit,
			     bool *is_heavy)
{
	for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
		double percent = 0;

		for (size_t i = 0; i < count; i++)
			percent += parts[i]->percents[bucket];
		is_heavy[bucket] = percent >= ROUNDING_ALLOWANCE * percent_limit;
	}
}

struct pd_heavy_routes pd_heavy_routes_of(struct pd_profile *profile,
					  const struct pd_wanted_trees *wanted)
{
	uint64_t traces = profile->trace_tallies.count;
	size_t count = PD_MIN(PD_MIN(pd_crew_size(profile->crew), (unsigned)PD_MOST_ROUTE_PARTS),
			      1 + traces / LEAST_PART);
	PD_AUTO_FREE bool *is_heavy = pd_alloc(BUCKETS, sizeof(*is_heavy));
	PD_AUTO_FREE struct row_facts *rows = new_row_facts(profile, wanted);
	struct part *parts[PD_MOST_ROUTE_PARTS];

	for (size_t i = 0; i < count; i++) {
		parts[i] = new_part(profile, wanted, rows, traces * i / count,
				    traces * (i + 1) / count);
		parts[i]->is_heavy = is_heavy;
	}
	pd_do_parts(profile->crew, count, weigh_calls, parts);
	find_heavy_calls(parts, count, wanted->percent_limit, is_heavy);
	pd_do_parts(profile->crew, count, cut_traces, parts);
	struct pd_heavy_routes all = { .part_count = count };

	all.first_symbols = pd_alloc(wanted->count, sizeof(*all.first_symbols));
	for (size_t i = 0; i < wanted->count; i++)
		all.first_symbols[i] = rows[wanted->rows[i]].symbol;
	for (size_t i = 0; i < count; i++) {
		all.parts[i] = parts[i]->routes;
		free(parts[i]->rows);
		free(parts[i]->percents);
		free(parts[i]);
	}
	pd_keyset_release(&profile->traces);
	profile->trace_tallies.count = 0;
	return all;
}

void pd_heavy_routes_release(struct pd_heavy_routes *routes)
{
	for (size_t i = 0; i < routes->part_count; i++) {
		pd_keyset_release(&routes->parts[i].runs);
		free(routes->parts[i].tallies.items);
	}
	free(routes->first_symbols);
}
