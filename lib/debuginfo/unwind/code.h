/*
 * code: the instructions around an address, and what they show about its stack frame.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "debuginfo/unwind/rule.h"

/* Borrowed from the file. Zeroed if there are no instructions at the address. */
struct pd_code {
	struct pd_text segment;
	size_t at;
};

struct pd_code pd_code_in(const struct pd_elf_file *file, uint64_t address);

/*
 * The same code, if only `back` bytes before it and `ahead` after it are wanted, and the
 * instructions next to those. It may borrow `room`. Looking here and there at a large segment would
 * bring all of it into memory, as the kernel maps many pages at each fault.
 */
struct pd_code pd_code_nearby(const struct pd_elf_file *file, struct pd_code code, uint32_t back,
			      uint32_t ahead, struct pd_buf *room);

/* Empty if that lies outside the segment. */
static inline struct pd_text pd_code_from(struct pd_code code, int64_t offset)
{
	uint64_t at = code.at + offset;

	return at < code.segment.length ? pd_text_after(code.segment, at) : PD_TEXT("");
}

bool pd_code_follows_call(struct pd_code code, const struct pd_arch *arch);
bool pd_code_follows_indirect_call(struct pd_code code, const struct pd_arch *arch);
/* Whether the function, which starts `offset` bytes earlier, has set its frame pointer by now. */
bool pd_code_follows_prologue(struct pd_code code, const struct pd_arch *arch, uint32_t offset);
/*
 * Searches `length` bytes of x86 code for the first instruction that switches to another stack.
 * Returns the offset of its end, or 0 if there is none.
 */
size_t pd_code_find_switch(struct pd_code code, const struct pd_arch *arch, size_t length);
/* Guesses a rule for code with no unwind table. Slow. Check that it leads to a return address. */
bool pd_rule_from_x86_code(union pd_rule_buffer *draft, const struct pd_arch *arch,
			   struct pd_code code, bool is_after_call);
