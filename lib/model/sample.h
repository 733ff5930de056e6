/*
 * sample: one sample, as every stage sees it, whichever form it came in.
 *
 * Everything it points to is borrowed until the next record is read.
 */
#pragma once

#include "base/buf.h"
#include "model/stack.h"

enum {
	PD_MAX_EVENTS = 1 << 16
};

struct pd_text pd_mode_text(enum pd_mode mode); /* "u", "k"... or "-" */
bool pd_mode_parse(struct pd_text text, enum pd_mode *mode);

/* In a recorded chain, an entry from here up is no address, but sets the mode of those after it. */
#define PD_FIRST_CONTEXT_MARK ((uint64_t)-4095)
enum pd_mode pd_mode_of_context(uint64_t mark);
uint64_t pd_context_of_mode(enum pd_mode mode);

/* What a command wants of each sample beyond fields 2 to 11. The rest is not worked out. */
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
	uint64_t ip;
	uint64_t period;
	uint64_t count; /* of samples that this one stands for */

	struct pd_stack stack;

	/* Fields 16 and up, escaped and tab-separated, but for count, srcline, regs and ustack. */
	struct pd_text extras;
};

/* Field by field, since clearing the whole struct costs as much as decoding a small sample. */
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
	return (struct pd_frame){ sample->has_ip ? sample->ip : 0, sample->symbol, sample->path,
				  sample->mode, false };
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

/* As lines show registers: ABI:MASK:VALUE,VALUE... */
void pd_put_registers(struct pd_buf *out, uint64_t abi, uint64_t mask, struct pd_text values);

/*
 * The escaped value of one of a run of name=value fields, such as a sample's extras. "f." is
 * optional where no other field has the name.
 */
bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_text *value);
