/*
 * stack: the calls that led to a sample, and how much is known of them so far.
 */
#pragma once

#include "base/buf.h"
#include "base/names.h"

enum {
	PD_MAX_DEPTH = 1 << 16 /* frames in a stack, inlined ones included */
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

/*
 * In a recorded call chain, an entry of at least this value is not an address. It sets the mode of
 * the entries after it.
 */
#define PD_FIRST_CONTEXT_MARK ((uint64_t)-4095)
enum pd_mode pd_mode_of_context(uint64_t mark);
uint64_t pd_context_of_mode(enum pd_mode mode);

/* The symbol for samples in which no function matched. */
#define PD_OTHER "[other]"

struct pd_frame {
	uint64_t ip;    /* as recorded: for a caller, the return address */
	pd_name symbol; /* PD_NONE until resolved */
	pd_name path;
	uint8_t mode;
	bool inlined;    /* into the frame before, whose ip it repeats */
	pd_name srcline; /* PD_NONE in all the frames of a stack, or in none */
};

_Static_assert(sizeof(struct pd_frame) == 24 && offsetof(struct pd_frame, mode) == 16,
	       "every sample's frames are written and read");

/* Root first, and borrowed. */
struct pd_frames {
	const struct pd_frame *items;
	size_t count;
};

/* What a sink needs of each frame, as one number (lane.h). Root first, with slack; borrowed. */
struct pd_frame_numbers {
	const uint32_t *items;
	size_t count;
};

static inline uint32_t *pd_write_frame_numbers(uint32_t *out,
					       const struct pd_frame_numbers *numbers)
{
	return mempcpy(out, numbers->items, numbers->count * sizeof(*out));
}

/* Whether the frame's address is a return address, and not a sampled or interrupted instruction. */
static inline bool pd_is_caller(struct pd_frames frames, size_t index)
{
	size_t next = index + 1;

	while (next < frames.count && frames.items[next].inlined)
		next++;
	return next < frames.count && frames.items[next].mode == frames.items[index].mode;
}

/* What `--call-graph dwarf` records. */
struct pd_user_state {
	uint64_t abi;             /* 0: nothing was recorded; 1: a 32-bit task; 2: a 64-bit one */
	uint64_t register_mask;   /* in perf's numbering */
	struct pd_text registers; /* a native u64 for each bit of the mask, lowest first */
	struct pd_text stack;     /* the valid bytes, from the stack pointer up */
	bool stack_is_full;       /* it filled the copy, so the real stack may go on */
	bool needs_full_walk;     /* the short way to unwind it has been tried */
};

/* Advice for when samples have no call chain. */
static inline const char *pd_way_to_call_chains(bool are_totals)
{
	return are_totals ? "totals keep them only if made with -s dso,symbol,stack"
			  : "record with -g";
}

/* What the frames hold. In every state but the first there is at least one frame. */
enum pd_stack_state {
	PD_STACK_RECORDED,        /* there are none: only `chain` and `user`, if anything */
	PD_STACK_LOCATED,         /* addresses, modes and, once looked up, paths */
	PD_STACK_UNWOUND,         /* the same, freshly unwound from a copied stack */
	PD_STACK_NAMED,           /* everything */
	PD_STACK_NAMES_AND_PATHS, /* as in totals */
	PD_STACK_NAMES_ONLY,
};

struct pd_stack {
	enum pd_stack_state state;
	const struct pd_frame *frames; /* root first */
	size_t depth;
	/* The raw data for the frames. The chain is native u64s, leaf first, with context marks. */
	struct pd_text chain;
	struct pd_user_state user;
};

static inline void pd_stack_set(struct pd_stack *stack, const struct pd_frame *frames, size_t depth,
				enum pd_stack_state state)
{
	stack->frames = frames;
	stack->depth = depth;
	stack->state = depth ? state : PD_STACK_RECORDED;
}

static inline bool pd_stack_has_names(const struct pd_stack *stack)
{
	return stack->state >= PD_STACK_NAMED;
}

static inline bool pd_stack_has_paths(const struct pd_stack *stack)
{
	return stack->state != PD_STACK_RECORDED && stack->state != PD_STACK_NAMES_ONLY;
}

static inline bool pd_stack_has_addresses(const struct pd_stack *stack)
{
	return stack->state != PD_STACK_RECORDED && stack->state <= PD_STACK_NAMED;
}

static inline bool pd_stack_has_lines(const struct pd_stack *stack)
{
	return pd_stack_has_names(stack) && stack->frames->srcline;
}

enum pd_stack_list {
	PD_STACK_SYMBOLS,
	PD_STACK_PATHS,
	PD_STACK_IPS,
	PD_STACK_MODES,
	PD_STACK_SRCLINES,
};

/* Each of these writes its field as in the line format. `frames` must not be empty. */
void pd_put_stack_list(struct pd_buf *out, const struct pd_names *names, struct pd_frames frames,
		       enum pd_stack_list list);
void pd_put_registers(struct pd_buf *out, uint64_t abi, uint64_t mask, struct pd_text values);
void pd_put_copied_stack(struct pd_buf *out, const struct pd_user_state *user);
