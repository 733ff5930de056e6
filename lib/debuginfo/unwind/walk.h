/*
 * walk: steps from a sample's registers through its copy of the stack, a caller at a time.
 *
 * The caller owns the walk and finds the rule for each step. The copy is borrowed.
 */
#pragma once

#include "base/cursor.h"
#include "debuginfo/unwind/rule.h"

#include <endian.h>

struct pd_registers {
	uint64_t values[PD_REGISTERS];
	uint64_t known; /* a bit for each */
};

struct pd_walk {
	const struct pd_arch *arch;
	struct pd_registers registers;
	struct pd_text stack;
	uint64_t stack_start;
	size_t steps_left;
	bool is_interrupted; /* the program counter is no return address */
	bool sp_is_floor;    /* the real stack pointer may be higher */
	bool passed_copy;    /* something lay beyond the end of the copy */
};

enum pd_step {
	PD_STEPPED,
	PD_REACHED_ROOT,
	PD_REACHED_END_OF_COPY,
	PD_LOST_TRACK,
};

void pd_walk_start(struct pd_walk *walk, const struct pd_arch *arch,
		   const struct pd_user_state *state);
/* With no rule it follows the frame pointer, and the address it comes to may be any junk. */
enum pd_step pd_walk_step(struct pd_walk *walk, const struct pd_rule *rule);

static inline bool pd_walk_register(const struct pd_walk *walk, uint64_t reg, uint64_t *value)
{
	if (reg >= PD_REGISTERS || !(walk->registers.known >> reg & 1))
		return false;
	*value = walk->registers.values[reg];
	return true;
}

/* Addresses wrap round at the task's word size. */
static inline uint64_t pd_walk_word(const struct pd_walk *walk, uint64_t value)
{
	return walk->arch->word_size == 4 ? (uint32_t)value : value;
}

static inline bool pd_walk_load(struct pd_walk *walk, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - walk->stack_start;
	size_t size = walk->arch->word_size;

	if (offset >= walk->stack.length || walk->stack.length - offset < size) {
		walk->passed_copy |= address >= walk->stack_start;
		return false;
	}
	*value = size == 4 ? le32toh(PD_LOAD(uint32_t, walk->stack.bytes + offset))
			   : le64toh(PD_LOAD(uint64_t, walk->stack.bytes + offset));
	return true;
}
