#include "debuginfo/unwind/walk.h"

#include "debuginfo/unwind/expression.h"

#include <dwarf.h>
#include <elf.h>

enum {
	/* Each other step passes a word of the copy at least, so a loop ends soon. */
	STEPS_WITHOUT_STACK = 2,
	/* A frame pointer further past the copy than a thread's whole stack is none. */
	LARGEST_FRAME = 8 << 20,
};

static void set_register(struct pd_snapshot *task, unsigned reg, uint64_t value)
{
	task->registers[reg] = value;
	task->known |= UINT64_C(1) << reg;
}

static void take_registers(struct pd_snapshot *task, const struct pd_user_state *state)
{
	const struct pd_arch *arch = task->arch;
	const uint64_t mask = state->register_mask, word = pd_snapshot_word(task, UINT64_MAX);
	const char *next_value = state->registers.bytes;
	uint64_t by_perf_number[64], known = 0;

	if (state->registers.length < __builtin_popcountll(mask) * sizeof(uint64_t))
		return;
	for (uint64_t left = mask; left; left &= left - 1, next_value += sizeof(uint64_t))
		by_perf_number[__builtin_ctzll(left)] = PD_LOAD(uint64_t, next_value);
	for (unsigned reg = 0; reg <= arch->pc; reg++) {
		if (mask >> arch->perf_number[reg] & 1) {
			task->registers[reg] = by_perf_number[arch->perf_number[reg]] & word;
			known |= UINT64_C(1) << reg;
		}
	}
	task->known = known;
}

void pd_walk_start(struct pd_walk *walk, const struct pd_arch *arch,
		   const struct pd_user_state *state)
{
	struct pd_snapshot *task = &walk->task;

	*walk = (struct pd_walk){ .task.arch = arch, .is_interrupted = true };
	take_registers(task, state);
	if (pd_snapshot_register(task, arch->sp, &task->stack_start))
		task->stack = state->stack;
	pd_prefetch_copy(task->stack);
	walk->steps_left = task->stack.length / arch->word_size + STEPS_WITHOUT_STACK;
}

static const struct pd_instruction *next(const struct pd_instruction *instruction)
{
	return instruction + 1 + instruction->length;
}

static const struct pd_instruction *recovery_of(const struct pd_rule *rule, unsigned reg)
{
	const struct pd_instruction *end = rule->instructions + rule->length;

	for (const struct pd_instruction *at = next(rule->instructions); at < end; at = next(at))
		if (at->reg == reg)
			return at;
	return NULL;
}

static enum pd_step why_stuck(const struct pd_snapshot *task)
{
	return task->passed_copy ? PD_REACHED_END_OF_COPY : PD_LOST_TRACK;
}

static enum pd_step follow_frame_pointer(struct pd_walk *walk)
{
	struct pd_snapshot *task = &walk->task;
	const struct pd_arch *arch = task->arch;
	uint64_t fp, sp, outer_fp, return_address;

	if (!pd_snapshot_register(task, arch->fp, &fp) ||
	    !pd_snapshot_register(task, arch->sp, &sp))
		return why_stuck(task);
	if (!fp && !walk->is_interrupted)
		return PD_REACHED_ROOT;
	if (fp < sp || fp - sp > LARGEST_FRAME || fp % arch->word_size)
		return PD_LOST_TRACK;
	if (!pd_snapshot_load(task, fp, &outer_fp) ||
	    !pd_snapshot_load(task, fp + arch->word_size, &return_address))
		return why_stuck(task);
	task->known = 0;
	set_register(task, arch->fp, outer_fp);
	set_register(task, arch->sp, fp + 2 * arch->word_size);
	set_register(task, arch->pc, return_address);
	walk->is_interrupted = false;
	/* On AArch64 the frame record may lie anywhere in its frame. */
	walk->sp_is_floor = arch->machine == EM_AARCH64;
	return return_address ? PD_STEPPED : PD_REACHED_ROOT;
}

static bool find_cfa(struct pd_walk *walk, const struct pd_rule *rule, uint64_t *cfa)
{
	struct pd_snapshot *task = &walk->task;
	const struct pd_instruction *how = rule->instructions;

	if (walk->sp_is_floor && task->arch->machine != EM_AARCH64) {
		if (how->reg != task->arch->fp)
			return false;
	} else if (walk->sp_is_floor) {
		/* The frame pointer points to where the rule says that it was saved. */
		const struct pd_instruction *saved = recovery_of(rule, task->arch->fp);

		if (!saved || saved->code != PD_SAVED ||
		    !pd_snapshot_register(task, task->arch->fp, cfa))
			return false;
		*cfa -= saved->operand;
		return true;
	}
	if (how->code == PD_CFA_COMPUTED)
		return pd_evaluate(task, how + 1, how->length, 0, cfa);
	if (!pd_snapshot_register(task, how->reg, cfa))
		return false;
	*cfa = pd_snapshot_word(task, *cfa + how->operand);
	return true;
}

/*
 * In a realigned frame gcc says that the frame pointer is saved where it points, to the very end.
 */
static bool is_already_restored(const struct pd_snapshot *task, const struct pd_instruction *how,
				uint64_t cfa)
{
	unsigned fp = task->arch->fp;

	/* libdw starts each expression with the CFA. */
	return how->reg == fp && how->length > 1 && how[2].code == DW_OP_bregx &&
	       how[2].reg == fp && task->registers[fp] >= cfa;
}

static bool recover(struct pd_snapshot *task, const struct pd_instruction *how, uint64_t cfa,
		    uint64_t *value)
{
	if (how->code == PD_COMPUTED && is_already_restored(task, how, cfa))
		return false;
	if (how->code == PD_COMPUTED)
		return pd_evaluate(task, how + 1, how->length, cfa, value);
	return pd_snapshot_load(task, pd_snapshot_word(task, cfa + how->operand), value);
}

/* All are worked out before any is changed, since one may be recovered from another. */
static void restore_registers(struct pd_snapshot *task, const struct pd_rule *rule, uint64_t cfa)
{
	const struct pd_instruction *end = rule->instructions + rule->length;
	uint64_t values[PD_REGISTERS], restored = 0, lost = 0;

	for (const struct pd_instruction *at = next(rule->instructions); at < end; at = next(at)) {
		bool had_passed_copy = task->passed_copy;

		task->passed_copy = false;
		/* What lies below the copy was popped by an epilogue, and is back in place. */
		if (recover(task, at, cfa, &values[at->reg]))
			restored |= UINT64_C(1) << at->reg;
		else if (task->passed_copy || at->reg == rule->return_register)
			lost |= UINT64_C(1) << at->reg;
		task->passed_copy |= had_passed_copy;
	}
	set_register(task, task->arch->sp, cfa);
	task->known = (task->known | restored) & ~lost;
	for (; restored; restored &= restored - 1)
		task->registers[__builtin_ctzll(restored)] = values[__builtin_ctzll(restored)];
}

static enum pd_step follow_rule(struct pd_walk *walk, const struct pd_rule *rule)
{
	struct pd_snapshot *task = &walk->task;
	const struct pd_arch *arch = task->arch;
	uint64_t inner_sp = task->registers[arch->sp], cfa, return_address;

	if (rule->is_outermost)
		return PD_REACHED_ROOT;
	if (!walk->is_interrupted && rule->caveat == PD_ENDS_NO_CALL)
		return PD_WAS_NOT_CALLER;
	if (rule->has_switched_stack)
		return PD_REACHED_OTHER_STACK;
	/* A function that has made a call no longer has its own return address in a register. */
	if (!walk->is_interrupted && rule->returns_by_register)
		return PD_LOST_TRACK;
	if (!find_cfa(walk, rule, &cfa))
		return why_stuck(task);
	restore_registers(task, rule, cfa);
	if (!pd_snapshot_register(task, rule->return_register, &return_address))
		return why_stuck(task);
	/* Only a signal handler may have run on another stack. */
	if (!rule->is_signal_return && task->registers[arch->sp] < inner_sp)
		return PD_LOST_TRACK;
	set_register(task, arch->pc, return_address);
	walk->is_interrupted = rule->is_signal_return;
	if (rule->is_signal_return)
		walk->has_left_stack =
			task->registers[arch->sp] - task->stack_start > PD_LARGEST_COPY;
	walk->sp_is_floor = rule->caveat == PD_CFA_IS_FLOOR;
	return return_address ? PD_STEPPED : PD_REACHED_ROOT;
}

/* Does what follow_rule would. False, with nothing changed, unless the copy has all it needs. */
static bool follow_plain_rule(struct pd_walk *walk, const struct pd_rule *rule)
{
	struct pd_snapshot *task = &walk->task;
	const struct pd_instruction *how = rule->instructions, *end = how + rule->length;
	unsigned sp = task->arch->sp, pc = task->arch->pc;
	uint64_t cfa;

	if (!rule->plainly_saved || rule->caveat || walk->sp_is_floor ||
	    !pd_snapshot_register(task, how->reg, &cfa))
		return false;
	cfa += how->operand;

	uint64_t top = cfa - task->stack_start;

	if (top > task->stack.length || top < rule->plain_depth || cfa < task->registers[sp])
		return false;
	for (const char *frame = task->stack.bytes + top; ++how < end;)
		task->registers[how->reg] = le64toh(PD_LOAD(uint64_t, frame - -how->operand));
	task->known |= rule->plainly_saved;
	set_register(task, sp, cfa);
	set_register(task, pc, task->registers[rule->return_register]);
	walk->is_interrupted = false;
	return true;
}

/* Not inlined, so that a plain step saves no registers. */
static __attribute__((noinline)) enum pd_step step_slowly(struct pd_walk *walk,
							  const struct pd_rule *rule)
{
	return rule ? follow_rule(walk, rule) : follow_frame_pointer(walk);
}

enum pd_step pd_walk_step(struct pd_walk *walk, const struct pd_rule *rule)
{
	if (!walk->steps_left)
		return PD_LOST_TRACK;
	walk->steps_left--;
	if (PD_UNLIKELY(!rule || !follow_plain_rule(walk, rule)))
		return step_slowly(walk, rule);
	return walk->task.registers[walk->task.arch->pc] ? PD_STEPPED : PD_REACHED_ROOT;
}
