/*
 * sample: one sample, as every stage sees it, whichever form it came in.
 *
 * Everything it points to is borrowed until the next record is read.
 */
#pragma once

#include "model/stack.h"

enum {
	PD_MAX_EVENTS = 1 << 16
};

/* What a command needs of each sample, beyond fields 2 to 11. The rest is not computed. */
enum pd_needs {
	PD_NEED_SYMBOL = 1 << 0,
	PD_NEED_FRAMES = 1 << 1,       /* the recorded stack's addresses and paths; opens no file */
	PD_NEED_NAMED_FRAMES = 1 << 2, /* the whole stack, unwound and named */
	PD_NEED_SRCLINE = 1 << 3,
	PD_NEED_EXTRAS = 1 << 4,
	PD_NEED_RETRY = 1 << 5, /* look up again what the input calls [unknown] */
	/* All that a line shows, unless the sample is a line that can be passed on as it is. */
	PD_NEED_LINE = 1 << 6,
	PD_NEED_UNWOUND_FRAMES = 1 << 7, /* the whole stack's addresses and paths, but no names */
	PD_NEED_FRACTIONS = 1 << 8,      /* of folded stacks, which the period leaves out */
	/* Events that are computed from others, when the user names them. */
	PD_NEED_WAITS = 1 << 9,
	PD_NEED_WALL = 1 << 10,
	PD_NEED_PARTS_OF_WALL = 1 << 11, /* as well as wall itself */
	PD_NEED_ANY_WAITS = 1 << 12,     /* by default, if the input has switch records */
	PD_NEED_BRANCHES = 1 << 26,      /* instead of samples: see stream/branch_samples.h */
	PD_NEED_PARALLELISM = 1 << 13,
	PD_NEED_FRAME_LINES = 1 << 16, /* a source line for each frame, if they are named */
	PD_NEED_PLACES = 1 << 17,      /* look-ups in the binaries: see places.h */
	PD_NEED_INLINED = 1 << 28,     /* such look-ups will ask for the sample's inlined calls */
	PD_NEED_TRACE = 1 << 20,       /* among the extras */
	PD_NEED_EXTRAS_UNLESS_COPIED = 1 << 15, /* as bytes, from one perf.data to another */
	PD_NEED_DEBUG_INFO = 1 << 14,  /* which takes memory, so the input must spare some */
	PD_NEED_KEPT_STACKS = 1 << 27, /* each distinct one, so memory will not be flat anyway */

	PD_NEED_NAMES = PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES,
	PD_NEED_ANY_FRAMES = PD_NEED_FRAMES | PD_NEED_UNWOUND_FRAMES | PD_NEED_NAMED_FRAMES,
};

struct pd_sample {
	pd_name event, comm, path;
	pd_name symbol;  /* PD_NONE until resolved */
	pd_name srcline; /* FILE:LINE, or PD_NONE */
	enum pd_mode mode;
	bool has_ip;
	bool is_total; /* its line shows count= even if that is 1 */
	uint64_t period;
	uint64_t ip;    /* between the two, as loading both at once would stall on their stores */
	uint64_t count; /* of samples that this one stands for */

	struct pd_stack stack;

	/* Fields 16 and up, escaped and tab-separated, except those that have their own member. */
	struct pd_text extras;
};

/*
 * Clears member by member, since clearing the whole struct costs as much as decoding a small
 * sample.
 */
static inline void pd_sample_clear(struct pd_sample *sample)
{
	sample->comm = sample->path = sample->symbol = sample->srcline = PD_NONE;
	sample->count = 1;
	sample->is_total = false;
	sample->stack.state = PD_STACK_RECORDED;
	sample->stack.depth = 0;
	sample->stack.chain = sample->extras = (struct pd_text){ 0 };
	sample->stack.user = (struct pd_user_state){ 0 };
}

static inline struct pd_frame pd_own_frame(const struct pd_sample *sample)
{
	return (struct pd_frame){ sample->has_ip ? sample->ip : 0,
				  sample->symbol,
				  sample->path,
				  sample->mode,
				  false,
				  sample->srcline };
}

static inline void pd_set_own_frame(struct pd_sample *sample, struct pd_frame frame)
{
	sample->ip = frame.ip;
	sample->symbol = frame.symbol;
	sample->path = frame.path;
	sample->mode = frame.mode;
	sample->srcline = frame.srcline;
}

/* What views show: the named stack or, failing that, the sample's own frame, put in `spare`. */
static inline struct pd_frames pd_shown_frames(const struct pd_sample *sample,
					       struct pd_frame *spare)
{
	if (pd_stack_has_names(&sample->stack))
		return (struct pd_frames){ sample->stack.frames, sample->stack.depth };
	*spare = pd_own_frame(sample);
	return (struct pd_frames){ spare, 1 };
}
