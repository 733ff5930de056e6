/*
 * code: the instructions around an address, and what they tell of its frame.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "debuginfo/unwind/rule.h"

/* Borrowed from the file. All zeros if there are no instructions at the address. */
struct pd_code {
	struct pd_text segment;
	size_t at;
};

struct pd_code pd_code_in(const struct pd_elf_file *file, uint64_t address);

/* Empty if that lies outside the segment. */
static inline struct pd_text pd_code_from(struct pd_code code, int64_t offset)
{
	uint64_t at = code.at + offset;

	return at < code.segment.length ? pd_text_after(code.segment, at) : PD_TEXT("");
}

bool pd_code_follows_call(struct pd_code code, const struct pd_arch *arch);
bool pd_code_follows_indirect_call(struct pd_code code, const struct pd_arch *arch);
/* Whether the function that starts so many bytes earlier has by now set the frame pointer. */
bool pd_code_follows_prologue(struct pd_code code, const struct pd_arch *arch, uint32_t offset);
/*
 * Among `length` bytes of x86 instructions, where the first ends that points the stack pointer at
 * another stack. 0 if none does.
 */
size_t pd_code_find_switch(struct pd_code code, const struct pd_arch *arch, size_t length);
/* For code with no table. Slow, and not sure: check that the rule leads to a return address. */
bool pd_rule_from_x86_code(union pd_rule_buffer *draft, const struct pd_arch *arch,
			   struct pd_code code, bool is_after_call);
