/*
 * sample: one sample, as every stage sees it, whichever form it came in.
 *
 * Everything it points to is borrowed until the next record is read.
 */
#pragma once

#include "base/buf.h"
#include "base/names.h"

enum {
	PD_MAX_DEPTH = 1 << 16, /* frames in a stack, inlined ones included */
	PD_MAX_EVENTS = 1 << 16,
};

/* The values are perf.data's cpumodes. */
enum pd_mode {
	PD_MODE_NONE,
	PD_MODE_KERNEL,
	PD_MODE_USER,
	PD_MODE_HYPERVISOR,
	PD_MODE_GUEST_KERNEL,
	PD_MODE_GUEST_USER,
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
};

struct pd_frame {
	uint64_t ip;    /* as recorded: for a caller, the return address */
	pd_name symbol; /* PD_NONE until resolved */
	pd_name path;
	uint8_t mode;
	bool inlined; /* into the frame before, whose ip it repeats */
};

/* What `--call-graph dwarf` records. */
struct pd_user_state {
	uint64_t abi;             /* 0: nothing was recorded; 1: a 32-bit task; 2: a 64-bit one */
	uint64_t register_mask;   /* in perf's numbering */
	struct pd_text registers; /* a native u64 for each bit of the mask, lowest first */
	struct pd_text stack;     /* the valid bytes, from the stack pointer up */
	bool stack_is_full;       /* it filled the copy, so the real stack may go on */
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

	/* From perf.data: native u64 entries, leaf first, context marks among them. */
	struct pd_text chain;
	struct pd_user_state user;

	/* Root first. From lines or carried names, or made of `chain` and `user` by the resolver.
	 */
	const struct pd_frame *frames;
	size_t depth;
	bool frames_are_named;
	bool frames_lack_places;  /* only their symbols are known */
	bool frames_were_unwound; /* just now, out of a copied stack */

	/* Fields 16 and up, escaped and tab-separated, but for count, srcline and `user`. */
	struct pd_text extras;
};

/* Field by field, since clearing the whole struct costs as much as decoding a small sample. */
static inline void pd_sample_clear(struct pd_sample *sample)
{
	sample->comm = sample->path = sample->symbol = sample->srcline = PD_NONE;
	sample->count = 1;
	sample->is_total = sample->frames_are_named = sample->frames_lack_places = false;
	sample->frames_were_unwound = false;
	sample->chain = sample->extras = (struct pd_text){ 0 };
	sample->user = (struct pd_user_state){ 0 };
	sample->depth = 0;
}

/* As lines show registers: ABI:MASK:VALUE,VALUE... */
void pd_put_registers(struct pd_buf *out, uint64_t abi, uint64_t mask, struct pd_text values);

/* The escaped value of a name=value field. "f." is optional where no other field has the name. */
bool pd_sample_extra(const struct pd_sample *sample, struct pd_text name, struct pd_text *value);
