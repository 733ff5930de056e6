#include "annotate/costs.h"

#include "stream/resolve/resolver.h"

enum {
	RECENT_HITS = 1 << 12
};

/* Where a sample was counted, so that lanes can add those that are like it. */
struct pd_recent_hit {
	uint64_t ip, era;
	int32_t pid;
	pd_name event;
	enum pd_mode mode;
	uint32_t function;
	struct pd_site site;
};

struct pd_site_in_stack {
	struct pd_site site;
	uint32_t function;
	uint32_t previous; /* of the same function: an index in the stack, plus one */
};

static inline bool is_wanted(struct pd_costs *costs, pd_name symbol)
{
	return symbol > PD_UNKNOWN &&
	       (!costs->symbols || pd_choice_has_name(costs->symbols, symbol));
}

static inline void push(struct pd_costs *costs, const struct pd_hit_frame *frame)
{
	struct pd_function_place place = pd_place_frame(
		&costs->functions, pd_resolver_lend_locator(costs->sink.resolver), frame);
	uint64_t *last = PD_SLOT(costs->last_frames, place.function);

	PD_PUSH(costs->stack,
		(struct pd_site_in_stack){
			{ place.address, frame->srcline, frame->is_own },
			place.function,
			*last > costs->frames_before ? *last - costs->frames_before : 0 });
	*last = costs->frames_before + costs->stack.count;
}

static pd_name known_line(pd_name srcline)
{
	return srcline == PD_UNKNOWN ? PD_NONE : srcline;
}

/* The innermost frame of each mode is where the processor was; the others are return addresses. */
static void push_callers(struct pd_costs *costs, const struct pd_sample *sample, pd_name event)
{
	const struct pd_frame *frames = sample->stack.frames;
	bool has_addresses = pd_stack_has_addresses(&sample->stack);
	struct pd_scope scope = { 0 };

	for (size_t end = sample->stack.depth, i = end; i--;) {
		if (frames[i].inlined)
			continue;
		bool is_leaf = end == sample->stack.depth;
		bool is_innermost = is_leaf || frames[i].mode != frames[end].mode;
		struct pd_hit_frame frame = { .address = frames[i].ip - !is_innermost,
					      .event = event,
					      .symbol = frames[i].symbol,
					      .path = frames[i].path,
					      .scope = has_addresses ? &scope : NULL };

		if (is_innermost && has_addresses)
			scope = pd_resolver_scope(costs->sink.resolver, frames[i].mode,
						  frames[i].ip);
		/* The lines of inlined frames stand in for those of a file that is missing. */
		if (!frames[i].srcline)
			end = i + 1;
		if (is_leaf && frame.symbol == sample->symbol) /* that is the sample's own */
			end--;
		while (end > i && is_wanted(costs, frame.symbol)) {
			frame.srcline = known_line(frames[--end].srcline);
			push(costs, &frame);
		}
		end = i;
	}
}

static void push_own(struct pd_costs *costs, const struct pd_sample *sample, pd_name event)
{
	struct pd_hit_frame frame = { .event = event,
				      .symbol = sample->symbol,
				      .path = sample->path,
				      .srcline = known_line(sample->srcline),
				      .is_own = true };
	struct pd_scope scope;

	if (sample->has_ip) {
		scope = pd_resolver_scope(costs->sink.resolver, sample->mode, sample->ip);
		frame.scope = &scope;
		frame.address = sample->ip;
	}
	push(costs, &frame);
}

/* Also for what starts with a site. */
static int compare_sites(const void *left, const void *right)
{
	const struct pd_site *a = left, *b = right;

	return PD_ORDER(a->address, b->address) ?: PD_ORDER(a->srcline, b->srcline);
}

static inline void append(struct pd_costs *costs, const void *bytes, size_t size)
{
	struct pd_run_buffer *run = &costs->batcher.filling.runs;

	PD_RESERVE(run->names, run->names.count + size / sizeof(pd_name));
	memcpy(run->names.items + run->names.count, bytes, size);
	run->names.count += size / sizeof(pd_name);
}

/* All but the innermost, in order and once each, so that the depth of a recursion makes no new
 * visit. */
static void append_outer_sites(struct pd_costs *costs, const struct pd_site_in_stack *at)
{
	costs->sites.count = 0;
	for (; at->previous; at = &costs->stack.items[at->previous - 1])
		if (!costs->sites.count ||
		    compare_sites(&costs->sites.items[costs->sites.count - 1], at))
			PD_PUSH(costs->sites, at->site);
	PD_SORT(costs->sites, compare_sites);
	PD_EACH (site, costs->sites)
		if (site == costs->sites.items || compare_sites(site, site - 1))
			append(costs, site, sizeof(*site));
}

static void count(struct pd_costs *costs, const struct pd_sample *sample, pd_name event,
		  struct pd_tally tally)
{
	costs->frames_before += costs->stack.count;
	costs->stack.count = 0;
	if (is_wanted(costs, sample->symbol))
		push_own(costs, sample, event);
	if (costs->with_callers && pd_stack_has_names(&sample->stack))
		push_callers(costs, sample, event);

	const struct pd_site_in_stack *stack = costs->stack.items;

	for (size_t i = 0; i < costs->stack.count; i++) {
		if (stack[i].previous)
			continue;
		size_t last =
			costs->last_frames.items[stack[i].function] - costs->frames_before - 1;

		append(costs, &(struct pd_visit){ stack[i].function }, sizeof(struct pd_visit));
		append(costs, &stack[i].site, sizeof(struct pd_site));
		if (last != i)
			append_outer_sites(costs, &stack[last]);
		pd_batcher_add(&costs->batcher, tally, costs->profile->crew);
	}
}

static struct pd_tally counted(const struct pd_profile *profile, pd_name event)
{
	return pd_event_ordinal(profile, event) ? pd_profile_event(profile, event)->counted
						: (struct pd_tally){ 0 };
}

static size_t hit_index(const struct pd_record *record)
{
	return (record->sample.ip + pd_hash_u64((uint32_t)record->pid, record->sample.event)) %
	       RECENT_HITS;
}

static void remember_hit(struct pd_costs *costs, const struct pd_record *record)
{
	const struct pd_site_in_stack *own = costs->stack.items;

	if (!costs->stack.count || !record->sample.has_ip)
		return;
	const struct pd_image *image = costs->functions.all.items[own->function].image;

	if (image && image->kind != PD_FILE_JIT)
		costs->recent_hits[hit_index(record)] = (struct pd_recent_hit){
			record->sample.ip,   costs->era,    record->pid, record->sample.event,
			record->sample.mode, own->function, own->site
		};
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_costs *costs = (struct pd_costs *)sink;
	struct pd_profile *profile = costs->profile;

	costs->era += record->kind != PD_SAMPLE;
	if (record->kind == PD_START)
		pd_hit_functions_start(&costs->functions);
	/* To ask is to match a name, which a sample of another event must not do. */
	if (record->kind != PD_SAMPLE || (!costs->with_callers && !profile->event_choice &&
					  !is_wanted(costs, record->sample.symbol)))
		return profile->sink.put(&profile->sink, record);
	/* A sample counts for as much as the profile makes of it. */
	pd_name event = record->sample.event;
	struct pd_tally before = counted(profile, event);

	if (!profile->sink.put(&profile->sink, record))
		return false;
	struct pd_tally after = counted(profile, event);

	if (after.samples == before.samples)
		return true;
	count(costs, &record->sample, event,
	      (struct pd_tally){ after.samples - before.samples, after.period - before.period });
	if (costs->recent_hits)
		remember_hit(costs, record);
	return true;
}

/* For costs without callers. The profile's lane comes after it. */
struct hit_lane {
	struct pd_lane lane;
	struct pd_costs *costs;
	struct pd_tally tallies[RECENT_HITS];
};

static bool take_in_lane(struct pd_lane *base, struct pd_record *record)
{
	struct hit_lane *lane = (struct hit_lane *)base;
	const struct pd_costs *costs = lane->costs;
	const struct pd_sample *sample = &record->sample;

	if (sample->symbol <= PD_UNKNOWN ||
	    pd_choice_recall_verdict(costs->symbols, sample->symbol) == PD_REFUSED)
		return base->later->take(base->later, record);
	size_t index = hit_index(record);
	const struct pd_recent_hit *hit = &costs->recent_hits[index];

	if (hit->ip != sample->ip || hit->era != costs->era || hit->pid != record->pid ||
	    hit->event != sample->event || hit->mode != sample->mode ||
	    !base->later->take(base->later, record))
		return false;
	pd_tally_add(&lane->tallies[index], pd_tally_of(sample));
	return true;
}

static void settle_lane(struct pd_lane *base, uint64_t samples __attribute__((unused)))
{
	struct hit_lane *lane = (struct hit_lane *)base;
	struct pd_costs *costs = lane->costs;

	for (size_t i = 0; i < RECENT_HITS; i++) {
		const struct pd_recent_hit *hit = &costs->recent_hits[i];

		if (!lane->tallies[i].samples)
			continue;
		append(costs, &(struct pd_visit){ hit->function }, sizeof(struct pd_visit));
		append(costs, &hit->site, sizeof(hit->site));
		pd_batcher_add(&costs->batcher, lane->tallies[i], costs->profile->crew);
		lane->tallies[i] = (struct pd_tally){ 0 };
	}
}

static struct pd_lane *new_lane(struct pd_sink *sink)
{
	struct hit_lane *lane = PD_NEW_APART(hit_lane);
	struct pd_sink *counting = &((struct pd_costs *)sink)->profile->sink;

	lane->lane = (struct pd_lane){ .take = take_in_lane,
				       .settle = settle_lane,
				       .later = counting->new_lane(counting) };
	lane->costs = (struct pd_costs *)sink;
	return &lane->lane;
}

void pd_costs_init(struct pd_costs *costs, struct pd_profile *profile, struct pd_choice *symbols,
		   bool with_callers)
{
	*costs = (struct pd_costs){
		.sink = { .needs = profile->sink.needs | PD_NEED_PLACES |
				   (with_callers ? PD_NEED_NAMES | PD_NEED_DEBUG_INFO
						 : PD_NEED_SYMBOL),
			  .put = put },
		.profile = profile,
		.symbols = symbols,
		.with_callers = with_callers,
		.functions.names = profile->keys->names,
		.batcher = { .runs = &costs->visits, .sums = &costs->visit_tallies },
	};
	if (!symbols || with_callers || !profile->sink.new_lane)
		return;
	costs->sink.new_lane = new_lane;
	costs->recent_hits = pd_alloc(RECENT_HITS, sizeof(*costs->recent_hits));
}

void pd_costs_release(struct pd_costs *costs)
{
	pd_batcher_release(&costs->batcher);
	pd_hit_functions_release(&costs->functions);
	pd_keyset_release(&costs->visits);
	free(costs->visit_tallies.items);
	free(costs->recent_hits);
	free(costs->stack.items);
	free(costs->last_frames.items);
	free(costs->sites.items);
}

void pd_costs_gather(struct pd_costs *costs)
{
	pd_batcher_finish(&costs->batcher);
	for (uint32_t number = 0; number < costs->visits.keys.count; number++) {
		const struct pd_visit *visit = pd_visit_at(costs, number, &(size_t){ 0 });
		struct pd_hit_function *function = &costs->functions.all.items[visit->function];

		PD_PUSH(function->visits, number);
		pd_tally_add(&function->children, costs->visit_tallies.items[number]);
		if (visit->sites->is_own)
			pd_tally_add(&function->self, costs->visit_tallies.items[number]);
	}
}

void pd_costs_sort_sampled(const struct pd_costs *costs, struct pd_hit_function *function)
{
	function->sampled.count = 0;
	PD_EACH (number, function->visits) {
		const struct pd_visit *visit = pd_visit_at(costs, *number, &(size_t){ 0 });

		if (visit->sites->is_own)
			PD_PUSH(function->sampled,
				(struct pd_sampled_site){ visit->sites[0],
							  costs->visit_tallies.items[*number] });
	}
	PD_SORT(function->sampled, compare_sites);
}
