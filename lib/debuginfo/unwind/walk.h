/*
 * walk: unwinds a sample's copied stack from its registers, one caller at a time.
 *
 * The caller owns the walk and supplies the rule for each step. The copied stack is borrowed.
 */
#pragma once

#include "debuginfo/unwind/rule.h"
#include "debuginfo/unwind/snapshot.h"

enum {
	PD_LARGEST_COPY = 1 << 16
};

struct pd_walk {
	struct pd_snapshot task; /* with the registers of the frame that was reached */
	size_t steps_left;
	bool is_interrupted; /* the program counter is not a return address */
	bool has_left_stack; /* a signal handler ran on a stack of its own */
	bool sp_is_floor;    /* the real stack pointer may be higher */
};

enum pd_step {
	PD_STEPPED,
	PD_REACHED_ROOT,
	PD_WAS_NOT_CALLER, /* a root: the address was planted for a coroutine to return to */
	PD_REACHED_END_OF_COPY,
	PD_REACHED_OTHER_STACK,
	PD_LOST_TRACK,
};

/* Each step waits for the one before, so their loads would miss the cache one by one. */
PD_PREFETCHER pd_prefetch_copy(struct pd_text stack)
{
	const size_t cache_line = 64, most = 2048;

	for (size_t at = 0; at < PD_MIN(stack.length, most); at += cache_line)
		__builtin_prefetch(stack.bytes + at);
}

void pd_walk_start(struct pd_walk *walk, const struct pd_arch *arch,
		   const struct pd_user_state *state);
/* With no rule it follows the frame pointer, and the resulting address may be garbage. */
enum pd_step pd_walk_step(struct pd_walk *walk, const struct pd_rule *rule);
