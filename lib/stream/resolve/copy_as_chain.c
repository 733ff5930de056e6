/*
 * The short way to unwind. It gives what user_stack.c would, but follows only the stack pointer and
 * the frame pointer, and builds no frames. At anything unusual it gives up.
 */
#include "stream/resolve/lookup.h"

#include "debuginfo/unwind/walk.h"

#include <linux/perf_event.h>

/* Above this lie signatures and context marks. */
#define LARGEST_ADDRESS ((UINT64_C(1) << 52) - 1)

enum {
	WORD = sizeof(uint64_t),
	LEAST_STACK_POINTER = UINT16_MAX, /* so that no short rule reaches below address 0 */
};

struct registers {
	uint64_t pc, sp, fp;
};

static bool take_register(const struct pd_user_state *user, unsigned perf_number, uint64_t *value)
{
	uint64_t bit = UINT64_C(1) << perf_number;

	if (user->register_mask & bit)
		*value = PD_LOAD(uint64_t, user->registers.bytes +
						   WORD * __builtin_popcountll(user->register_mask &
									       (bit - 1)));
	return user->register_mask & bit;
}

static bool take_registers(const struct pd_user_state *user, const struct pd_arch *arch,
			   struct registers *taken)
{
	return user->registers.length >= WORD * (size_t)__builtin_popcountll(user->register_mask) &&
	       take_register(user, arch->perf_number[arch->pc], &taken->pc) &&
	       take_register(user, arch->perf_number[arch->sp], &taken->sp) &&
	       take_register(user, arch->perf_number[arch->fp], &taken->fp);
}

/* Starts the new chain with the recorded one. False if that has more than the kernel's frames. */
static bool copy_kernel_frames(struct pd_lookup *lookup, struct pd_text recorded)
{
	lookup->chain.count = 0;
	for (size_t at = 0; at < recorded.length; at += WORD) {
		uint64_t entry = PD_LOAD(uint64_t, recorded.bytes + at);

		if (entry == PERF_CONTEXT_USER && at + WORD == recorded.length)
			break;
		if (at ? entry >= PD_FIRST_CONTEXT_MARK : entry != PERF_CONTEXT_KERNEL)
			return false;
		PD_PUSH(lookup->chain, entry);
	}
	return true;
}

/* Adds to the chain, which has room for a frame in each word. PD_LOST_TRACK if it gives up. */
static enum pd_step walk(struct pd_lookup *lookup, const struct pd_arch *arch, struct pd_text stack,
			 struct registers at)
{
	struct pd_locator *locator = &lookup->locator;
	struct pd_scope scope = pd_lookup_scope(lookup, PD_MODE_USER, at.pc);
	struct pd_page_recaller recaller = pd_page_recaller_for(&locator->pages, scope.space);
	uint64_t *out = lookup->chain.items + lookup->chain.count, start = at.sp;
	enum pd_step end = PD_REACHED_ROOT;
	struct pd_short_rule rule = { 0 };
	uint32_t last_number = 0;

	for (bool is_caller = false; at.pc || !is_caller; is_caller = true) {
		uint32_t number = pd_page_recall(&recaller, PD_PAGE_RULES, at.pc - is_caller);

		if (PD_UNLIKELY(at.pc > LARGEST_ADDRESS))
			return PD_LOST_TRACK;
		if (PD_UNLIKELY(!number)) {
			if (!(number = pd_rule_slowly(locator, &scope, arch, at.pc - is_caller)))
				return PD_LOST_TRACK;
			recaller = pd_page_recaller_for(&locator->pages, scope.space);
		}
		/* A branch, so that among like frames the CPU need not wait for the rule. */
		if (number != last_number)
			rule = locator->short_rules.items[last_number = number];
		uint64_t cfa = (rule.base == PD_BY_FRAME_POINTER ? at.fp : at.sp) + rule.cfa_offset;
		uint64_t return_at = cfa - rule.return_depth, fp_at = cfa - rule.fp_depth;

		*out++ = at.pc;
		if (rule.base == PD_OUTERMOST)
			break;
		if (PD_UNLIKELY(!rule.base || (rule.ends_no_call && is_caller) ||
				return_at < at.sp || cfa < at.sp))
			return PD_LOST_TRACK;
		if (PD_UNLIKELY(cfa - start > stack.length)) {
			end = return_at - start > stack.length - WORD ? PD_REACHED_END_OF_COPY
								      : PD_LOST_TRACK;
			break;
		}
		/* What lies below the copy was popped by an epilogue, and is back in place. */
		if (fp_at - start < cfa - start)
			at.fp = le64toh(PD_LOAD(uint64_t, stack.bytes + (fp_at - start)));
		at.pc = le64toh(PD_LOAD(uint64_t, stack.bytes + (return_at - start)));
		at.sp = cfa;
	}
	lookup->chain.count = out - lookup->chain.items;
	return end;
}

bool pd_turn_copy_into_chain(struct pd_lookup *lookup)
{
	struct pd_stack *stack = &lookup->record->sample.stack;
	struct pd_text copy = stack->user.stack;
	const struct pd_arch *arch = pd_lookup_arch(lookup);
	struct registers registers;

	if (stack->user.needs_full_walk || stack->depth || lookup->options->max_stack)
		return false;
	stack->user.needs_full_walk = true;
	if (!arch || arch->word_size != WORD || copy.length < WORD ||
	    copy.length > PD_LARGEST_COPY || !take_registers(&stack->user, arch, &registers) ||
	    registers.sp < LEAST_STACK_POINTER || !copy_kernel_frames(lookup, stack->chain))
		return false;
	pd_prefetch_copy(copy);
	PD_PUSH(lookup->chain, PERF_CONTEXT_USER);
	PD_RESERVE(lookup->chain, lookup->chain.count + copy.length / WORD + 1);
	enum pd_step end = walk(lookup, arch, copy, registers);

	if (end == PD_LOST_TRACK)
		return false;
	pd_lookup_note(lookup, &lookup->unresolved->copied);
	if (end == PD_REACHED_END_OF_COPY)
		pd_lookup_note_end_of_copy(lookup);
	stack->chain =
		(struct pd_text){ (const char *)lookup->chain.items, lookup->chain.count * WORD };
	stack->user = (struct pd_user_state){ 0 };
	return true;
}
