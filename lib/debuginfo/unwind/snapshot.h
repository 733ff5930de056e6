/*
 * snapshot: what is known of a task's registers and stack. The copy of the stack is borrowed.
 */
#pragma once

#include "base/cursor.h"
#include "debuginfo/unwind/arch.h"

#include <endian.h>

struct pd_snapshot {
	const struct pd_arch *arch;
	uint64_t registers[PD_REGISTERS];
	uint64_t known; /* a bit for each register */
	struct pd_text stack;
	uint64_t stack_start;
	bool passed_copy; /* a read went past the end of the copied stack */
};

static inline bool pd_snapshot_register(const struct pd_snapshot *task, uint64_t reg,
					uint64_t *value)
{
	if (reg >= PD_REGISTERS || !(task->known >> reg & 1))
		return false;
	*value = task->registers[reg];
	return true;
}

/* Addresses wrap round at the task's word size. */
static inline uint64_t pd_snapshot_word(const struct pd_snapshot *task, uint64_t value)
{
	return task->arch->word_size == 4 ? (uint32_t)value : value;
}

static inline bool pd_snapshot_load(struct pd_snapshot *task, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - task->stack_start;
	size_t size = task->arch->word_size;

	if (offset >= task->stack.length || task->stack.length - offset < size) {
		task->passed_copy |= address >= task->stack_start;
		return false;
	}
	*value = size == 4 ? le32toh(PD_LOAD(uint32_t, task->stack.bytes + offset))
			   : le64toh(PD_LOAD(uint64_t, task->stack.bytes + offset));
	return true;
}
