/*
 * The innermost frame of each mode is where the processor was. Every other is a return address,
 * and is looked up one byte earlier, in the call. Only a frame's position says which it is, so
 * that a stack gives the same names after it has been written as a line.
 */
#include "stream/resolve/frames.h"

#include "base/cursor.h"
#include "stream/resolve/breaks.h"

static void load_chain(struct pd_lookup *lookup, struct pd_text chain)
{
	size_t entries = chain.length / sizeof(uint64_t), depth = 0;
	enum pd_mode mode = PD_MODE_USER;

	for (size_t i = 0; i < entries; i++)
		depth += PD_LOAD(uint64_t, chain.bytes + i * sizeof(uint64_t)) <
			 PD_FIRST_CONTEXT_MARK;
	PD_RESERVE(lookup->frames, depth);
	lookup->frames.count = depth;
	struct pd_frame *frame = lookup->frames.items + depth;

	for (size_t i = 0; i < entries; i++) {
		uint64_t entry = PD_LOAD(uint64_t, chain.bytes + i * sizeof(uint64_t));

		if (entry >= PD_FIRST_CONTEXT_MARK)
			mode = pd_mode_of_context(entry);
		else
			*--frame = (struct pd_frame){ .ip = entry, .mode = mode };
	}
}

static void load(struct pd_lookup *lookup)
{
	const struct pd_sample *sample = &lookup->record->sample;

	if (!sample->stack.depth) {
		load_chain(lookup, sample->stack.chain);
		return;
	}
	PD_RESERVE(lookup->frames, sample->stack.depth);
	lookup->frames.count = sample->stack.depth;
	memmove(lookup->frames.items, sample->stack.frames,
		sample->stack.depth * sizeof(*sample->stack.frames));
}

static void keep_innermost(struct pd_lookup *lookup, size_t most)
{
	struct pd_frame *frames = lookup->frames.items;
	size_t cut = lookup->frames.count - most;

	while (cut < lookup->frames.count && frames[cut].inlined)
		cut++;
	lookup->frames.count -= cut;
	memmove(frames, frames + cut, lookup->frames.count * sizeof(*frames));
}

static void publish(struct pd_lookup *lookup, enum pd_stack_state state)
{
	if (PD_UNLIKELY(lookup->frames.count > PD_MAX_DEPTH)) {
		pd_lookup_note(lookup, &lookup->unresolved->too_deep);
		keep_innermost(lookup, PD_MAX_DEPTH);
	}
	pd_stack_set(&lookup->record->sample.stack, lookup->frames.items, lookup->frames.count,
		     state);
}

/* Where the frames of one mode start, given where they end. */
static size_t start_of_mode(const struct pd_frame *frames, size_t end)
{
	size_t start = end - 1;

	while (start && frames[start - 1].mode == frames[end - 1].mode)
		start--;
	return start;
}

static bool lacks_paths(const struct pd_sample *sample)
{
	if (!sample->stack.depth)
		return sample->stack.chain.length;
	for (size_t i = 0; i < sample->stack.depth && !pd_stack_has_names(&sample->stack); i++)
		if (!sample->stack.frames[i].path)
			return true;
	return false;
}

/* Names callers that have no path for as long as the first cache has them. Returns the last. */
static __attribute__((noinline)) struct pd_frame *recall_in_place(const struct pd_page_cache *pages,
								  const struct pd_space *space,
								  const struct pd_frame *root,
								  struct pd_frame *callee)
{
	struct pd_page_recaller recaller = pd_page_recaller_for(pages, space);
	uint8_t mode = callee->mode;
	pd_name symbol;

	for (; callee > root && !callee[-1].path && callee[-1].mode == mode &&
	       (symbol = pd_page_recall(&recaller, PD_PAGE_NAMES, callee[-1].ip - 1));
	     callee--) {
		callee[-1].symbol = symbol;
		callee[-1].path = recaller.run.path;
	}
	return callee;
}

/* Fills in the paths of the frames, and their symbols if `with_symbols`. */
static inline void look_up_in_place(struct pd_lookup *lookup, bool with_symbols)
{
	struct pd_frame *frames = lookup->frames.items;

	for (size_t i = lookup->frames.count; i;) {
		uint8_t mode = frames[i - 1].mode;
		struct pd_scope scope = pd_lookup_scope(lookup, mode, frames[i - 1].ip);

		for (unsigned back = 0; i && frames[i - 1].mode == mode; back = 1) {
			struct pd_frame *frame = &frames[--i];

			if (with_symbols) {
				frame->symbol = pd_lookup_name(lookup, &scope, frame->ip - back,
							       PD_FIRST_TRY, &frame->path);
				i = recall_in_place(&lookup->locator.pages, scope.space, frames,
						    frame) -
				    frames;
			} else if (!frame->path) {
				frame->path =
					pd_path_at(&lookup->locator, &scope, frame->ip - back);
			}
		}
	}
}

bool pd_frames_find_paths(struct pd_lookup *lookup, bool unwind)
{
	const struct pd_user_state *user = &lookup->record->sample.stack.user;
	bool had_copy = user->stack.length;

	unwind &= user->abi != 0;
	if (!unwind && !lacks_paths(&lookup->record->sample))
		return false;
	unwind = unwind && !pd_turn_copy_into_chain(lookup);
	load(lookup);
	if (unwind)
		pd_unwind_user_stack(lookup);
	look_up_in_place(lookup, false);
	publish(lookup, had_copy && !user->abi ? PD_STACK_UNWOUND : PD_STACK_LOCATED);
	return true;
}

/*
 * Names callers for as long as the first cache has them. Returns how many. Context marks stop it,
 * as they lie in the last page, which no mapping can cover.
 */
static __attribute__((noinline)) size_t recall_callers(const struct pd_page_cache *pages,
						       const struct pd_space *space,
						       const char *entry, const char *end,
						       enum pd_mode mode, struct pd_frame *callee)
{
	struct pd_frame *frame = callee;
	/* Its last word takes one store, where its members would take three. */
	union {
		struct pd_frame frame;
		uint64_t words[3];
	} like = { .words = { 0 } };
	struct pd_page_recaller recaller = pd_page_recaller_for(pages, space);
	pd_name symbol;
	uint64_t ip;

	like.frame.mode = mode;
	for (; entry < end && (symbol = pd_page_recall(&recaller, PD_PAGE_NAMES,
						       (ip = PD_LOAD(uint64_t, entry)) - 1));
	     entry += sizeof(ip)) {
		memcpy((char *)--frame + offsetof(struct pd_frame, mode), &like.words[2],
		       sizeof(uint64_t));
		frame->path = recaller.run.path;
		frame->ip = ip;
		frame->symbol = symbol;
	}
	return callee - frame;
}

/* The usual case, in one pass: a recorded chain, kept whole. It fills the room from the end. */
static void name_chain(struct pd_lookup *lookup, struct pd_sample *sample)
{
	const char *entry = sample->stack.chain.bytes, *end = entry + sample->stack.chain.length;
	size_t room = sample->stack.chain.length / sizeof(uint64_t);
	enum pd_mode mode = PD_MODE_USER;

	PD_RESERVE(lookup->frames, room);
	struct pd_frame *last = lookup->frames.items + room, *frame = last;

	while (entry < end) {
		uint64_t ip = PD_LOAD(uint64_t, entry);

		if (ip >= PD_FIRST_CONTEXT_MARK) {
			mode = pd_mode_of_context(ip);
			entry += sizeof(ip);
			continue;
		}
		unsigned back = frame < last && frame->mode == mode;
		struct pd_scope scope = pd_lookup_scope(lookup, mode, ip);

		do {
			*--frame = (struct pd_frame){ .ip = ip, .mode = mode };
			frame->symbol = pd_lookup_name(lookup, &scope, ip - back, PD_FIRST_TRY,
						       &frame->path);
			back = 1;
			entry += sizeof(ip);
			size_t recalled = recall_callers(&lookup->locator.pages, scope.space, entry,
							 end, mode, frame);

			frame -= recalled;
			entry += recalled * sizeof(ip);
		} while (entry < end && (ip = PD_LOAD(uint64_t, entry)) < PD_FIRST_CONTEXT_MARK);
	}
	pd_stack_set(&sample->stack, frame, last - frame, PD_STACK_NAMED);
}

static void add_inlined(struct pd_lookup *lookup, struct pd_location *location,
			struct pd_frame frame)
{
	if (!location || (lookup->locator.is_frozen && !pd_location_knows_inlined(location) &&
			  pd_locator_cannot_learn(&lookup->locator)))
		return;
	struct pd_inlined inlined = pd_location_inlined(location);

	frame.inlined = true;
	while (lookup->spare.count <= PD_MAX_DEPTH && (frame.symbol = pd_inlined_next(&inlined)))
		PD_PUSH(lookup->spare, frame);
}

/* Copies the frames of one mode to the spare ones. Returns whether any gained a name. */
static bool name_run(struct pd_lookup *lookup, const struct pd_frame *frames, size_t count,
		     bool retry)
{
	struct pd_scope scope = pd_lookup_scope(lookup, frames->mode, frames[count - 1].ip);
	bool gained = false, has_inlined = false;
	unsigned back = 0;

	while (count) {
		struct pd_frame frame = frames[--count];
		bool is_open = !retry || (frame.symbol == PD_UNKNOWN && !frame.inlined);

		if (is_open)
			frame.symbol =
				pd_lookup_name(lookup, &scope, frame.ip - back,
					       retry ? PD_RETRIED : PD_FIRST_TRY, &frame.path);
		bool is_named = is_open && frame.symbol != PD_UNKNOWN;

		if (is_named && lookup->options->inline_calls && !has_inlined && !frame.inlined)
			add_inlined(lookup, pd_locate(&lookup->locator, &scope, frame.ip - back),
				    frame);
		PD_PUSH(lookup->spare, frame);
		gained |= is_named;
		has_inlined = frame.inlined;
		back |= !frame.inlined;
	}
	return gained;
}

/* The slower way, which can add frames and leave some as they are. */
static bool name_by_copying(struct pd_lookup *lookup, bool retry)
{
	bool gained = false;

	lookup->spare.count = 0;
	for (size_t end = lookup->frames.count, start; end; end = start) {
		start = start_of_mode(lookup->frames.items, end);
		gained |= name_run(lookup, lookup->frames.items + start, end - start, retry);
	}
	pd_lookup_splice(lookup, 0, lookup->frames.count);
	return gained;
}

static bool find_names(struct pd_lookup *lookup)
{
	const struct pd_symbol_options *options = lookup->options;
	struct pd_sample *sample = &lookup->record->sample;

	if (!sample->stack.depth && !sample->stack.chain.length && !sample->stack.user.abi)
		return false;
	if (sample->stack.user.abi)
		pd_turn_copy_into_chain(lookup);
	if (!sample->stack.depth && !sample->stack.user.abi && !options->max_stack &&
	    !options->inline_calls) {
		name_chain(lookup, sample);
		return true;
	}
	load(lookup);
	if (sample->stack.user.abi)
		pd_unwind_user_stack(lookup);
	if (options->max_stack && lookup->frames.count > options->max_stack)
		keep_innermost(lookup, options->max_stack);
	if (options->inline_calls)
		name_by_copying(lookup, false);
	else
		look_up_in_place(lookup, true);
	publish(lookup, PD_STACK_NAMED);
	return true;
}

bool pd_frames_find_names(struct pd_lookup *lookup)
{
	/* One that a lane has turned into a chain does not count, but has no unmapped caller. */
	bool was_copied = lookup->record->sample.stack.user.stack.length;
	bool changed = find_names(lookup);

	if (PD_UNLIKELY(pd_lookup_has_noted(lookup, &lookup->unresolved->unmapped_caller)))
		pd_note_broken_chain(lookup, was_copied);
	return changed;
}

bool pd_frames_retry(struct pd_lookup *lookup)
{
	const struct pd_sample *sample = &lookup->record->sample;
	bool has_unknown = false;

	if (sample->stack.state != PD_STACK_NAMED)
		return false;
	for (size_t i = 0; i < sample->stack.depth; i++)
		has_unknown |= sample->stack.frames[i].symbol == PD_UNKNOWN;
	if (!has_unknown)
		return false;
	load(lookup);
	if (!name_by_copying(lookup, true))
		return false;
	publish(lookup, PD_STACK_NAMED);
	return true;
}
