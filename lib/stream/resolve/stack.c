/*
 * The innermost frame of each mode is where the processor was. Every other is a return address,
 * and is looked up one byte earlier, in the call. Only a frame's position says which it is, so
 * that a stack gives the same names after it has been written as a line.
 */
#include "base/cursor.h"
#include "stream/resolve/state.h"

static void load_chain(struct pd_stack_cursor *cursor, struct pd_text chain)
{
	size_t entries = chain.length / sizeof(uint64_t), depth = 0;
	enum pd_mode mode = PD_MODE_USER;

	for (size_t i = 0; i < entries; i++)
		depth += PD_LOAD(uint64_t, chain.bytes + i * sizeof(uint64_t)) <
			 PD_FIRST_CONTEXT_MARK;
	PD_RESERVE(cursor->frames, depth);
	cursor->frames.count = depth;
	struct pd_frame *frame = cursor->frames.items + depth;

	for (size_t i = 0; i < entries; i++) {
		uint64_t entry = PD_LOAD(uint64_t, chain.bytes + i * sizeof(uint64_t));

		if (entry >= PD_FIRST_CONTEXT_MARK)
			mode = pd_mode_of_context(entry);
		else
			*--frame = (struct pd_frame){ .ip = entry, .mode = mode };
	}
}

static void load(struct pd_job *job)
{
	const struct pd_sample *sample = &job->record->sample;
	struct pd_stack_cursor *cursor = job->cursor;

	if (!sample->stack.depth) {
		load_chain(cursor, sample->stack.chain);
		return;
	}
	PD_RESERVE(cursor->frames, sample->stack.depth);
	cursor->frames.count = sample->stack.depth;
	memmove(cursor->frames.items, sample->stack.frames,
		sample->stack.depth * sizeof(*sample->stack.frames));
}

static void keep_innermost(struct pd_stack_cursor *cursor, size_t most)
{
	struct pd_frame *frames = cursor->frames.items;
	size_t cut = cursor->frames.count - most;

	while (cut < cursor->frames.count && frames[cut].inlined)
		cut++;
	cursor->frames.count -= cut;
	memmove(frames, frames + cut, cursor->frames.count * sizeof(*frames));
}

static void publish(struct pd_job *job, enum pd_stack_state state)
{
	struct pd_stack_cursor *cursor = job->cursor;

	if (PD_UNLIKELY(cursor->frames.count > PD_MAX_DEPTH)) {
		pd_gaps_note(&job->resolver->gaps, &job->resolver->gaps.too_deep);
		keep_innermost(cursor, PD_MAX_DEPTH);
	}
	pd_stack_set(&job->record->sample.stack, cursor->frames.items, cursor->frames.count, state);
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

/* Fills in the paths of the cursor's frames, and their symbols if `with_symbols`. */
static inline void look_up_in_place(struct pd_job *job, bool with_symbols)
{
	struct pd_frame *frames = job->cursor->frames.items;

	for (size_t i = job->cursor->frames.count; i;) {
		uint8_t mode = frames[i - 1].mode;
		struct pd_scope scope = pd_job_scope(job, mode, frames[i - 1].ip);

		for (unsigned back = 0; i && frames[i - 1].mode == mode; i--, back = 1) {
			struct pd_frame *frame = &frames[i - 1];

			if (with_symbols)
				frame->symbol = pd_job_name(job, &scope, frame->ip - back,
							    PD_FIRST_TRY, &frame->path);
			else if (!frame->path)
				frame->path = pd_path_at(&job->resolver->pages, scope.space,
							 frame->ip - back);
		}
	}
}

bool pd_stack_locate(struct pd_job *job, bool unwind)
{
	const struct pd_user_state *user = &job->record->sample.stack.user;
	bool had_copy = user->stack.length;

	unwind &= user->abi != 0;
	if (!unwind && !lacks_paths(&job->record->sample))
		return false;
	load(job);
	if (unwind)
		pd_stack_unwind(job);
	look_up_in_place(job, false);
	publish(job, had_copy && !user->abi ? PD_STACK_UNWOUND : PD_STACK_LOCATED);
	return true;
}

/* The usual case, in one pass: a recorded chain, kept whole. The frames end where the cursor does.
 */
static void name_chain(struct pd_job *job, struct pd_sample *sample)
{
	const char *entry = sample->stack.chain.bytes, *end = entry + sample->stack.chain.length;
	size_t room = sample->stack.chain.length / sizeof(uint64_t);
	enum pd_mode mode = PD_MODE_USER;

	PD_RESERVE(job->cursor->frames, room);
	struct pd_frame *last = job->cursor->frames.items + room, *frame = last;

	while (entry < end) {
		uint64_t ip = PD_LOAD(uint64_t, entry);

		if (ip >= PD_FIRST_CONTEXT_MARK) {
			mode = pd_mode_of_context(ip);
			entry += sizeof(ip);
			continue;
		}
		unsigned back = frame < last && frame->mode == mode;
		struct pd_scope scope = pd_job_scope(job, mode, ip);

		do {
			*--frame = (struct pd_frame){ .ip = ip, .mode = mode };
			frame->symbol =
				pd_job_name(job, &scope, ip - back, PD_FIRST_TRY, &frame->path);
			back = 1;
		} while ((entry += sizeof(ip)) < end &&
			 (ip = PD_LOAD(uint64_t, entry)) < PD_FIRST_CONTEXT_MARK);
	}
	pd_stack_set(&sample->stack, frame, last - frame, PD_STACK_NAMED);
}

static void add_inlined(struct pd_job *job, struct pd_place *place, struct pd_frame frame)
{
	struct pd_sites *sites = &job->resolver->sites;
	if (!place)
		return;
	struct pd_inlined inlined = pd_place_inlined(place);

	frame.inlined = true;
	while (job->cursor->spare.count <= PD_MAX_DEPTH &&
	       (frame.symbol = pd_inlined_next(&sites->places, &inlined)))
		PD_PUSH(job->cursor->spare, frame);
}

/* Copies the frames of one mode to the spare ones. Returns whether any gained a name. */
static bool name_run(struct pd_job *job, const struct pd_frame *frames, size_t count, bool retry)
{
	struct pd_scope scope = pd_job_scope(job, frames->mode, frames[count - 1].ip);
	bool gained = false, has_inlined = false;
	unsigned back = 0;

	while (count) {
		struct pd_frame frame = frames[--count];
		bool is_open = !retry || (frame.symbol == PD_UNKNOWN && !frame.inlined);

		if (is_open)
			frame.symbol = pd_job_name(job, &scope, frame.ip - back,
						   retry ? PD_RETRIED : PD_FIRST_TRY, &frame.path);
		bool is_named = is_open && frame.symbol != PD_UNKNOWN;

		if (is_named && job->resolver->options->inline_calls && !has_inlined &&
		    !frame.inlined)
			add_inlined(job,
				    pd_place_at(&job->resolver->sites, &scope, frame.ip - back),
				    frame);
		PD_PUSH(job->cursor->spare, frame);
		gained |= is_named;
		has_inlined = frame.inlined;
		back |= !frame.inlined;
	}
	return gained;
}

/* The slower way, which can add frames and leave some as they are. */
static bool name_by_copying(struct pd_job *job, bool retry)
{
	struct pd_stack_cursor *cursor = job->cursor;
	bool gained = false;

	cursor->spare.count = 0;
	for (size_t end = cursor->frames.count, start; end; end = start) {
		start = start_of_mode(cursor->frames.items, end);
		gained |= name_run(job, cursor->frames.items + start, end - start, retry);
	}
	PD_RESERVE(cursor->frames, cursor->spare.count);
	cursor->frames.count = cursor->spare.count;
	for (size_t i = 0; i < cursor->spare.count; i++)
		cursor->frames.items[i] = cursor->spare.items[cursor->spare.count - 1 - i];
	return gained;
}

bool pd_stack_name(struct pd_job *job)
{
	const struct pd_symbol_options *options = job->resolver->options;
	struct pd_sample *sample = &job->record->sample;

	if (!sample->stack.depth && !sample->stack.chain.length && !sample->stack.user.abi)
		return false;
	if (!sample->stack.depth && !sample->stack.user.abi && !options->max_stack &&
	    !options->inline_calls) {
		name_chain(job, sample);
		return true;
	}
	load(job);
	if (sample->stack.user.abi)
		pd_stack_unwind(job);
	if (options->max_stack && job->cursor->frames.count > options->max_stack)
		keep_innermost(job->cursor, options->max_stack);
	if (options->inline_calls)
		name_by_copying(job, false);
	else
		look_up_in_place(job, true);
	publish(job, PD_STACK_NAMED);
	return true;
}

bool pd_stack_retry(struct pd_job *job)
{
	const struct pd_sample *sample = &job->record->sample;
	bool has_unknown = false;

	if (sample->stack.state != PD_STACK_NAMED)
		return false;
	for (size_t i = 0; i < sample->stack.depth; i++)
		has_unknown |= sample->stack.frames[i].symbol == PD_UNKNOWN;
	if (!has_unknown)
		return false;
	load(job);
	if (!name_by_copying(job, true))
		return false;
	publish(job, PD_STACK_NAMED);
	return true;
}
