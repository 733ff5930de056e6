/*
 * x86_kernel: unwinding rules for the frames that Linux makes for signals and 32-bit system calls.
 */
#pragma once

#include "debuginfo/unwind/code.h"
#include "debuginfo/unwind/snapshot.h"

/* Code that puts the number of the system call in %eax and makes it. */
struct pd_sigreturn {
	uint8_t machine, context; /* how far above the stack pointer the registers are */
	uint8_t popped;           /* by its first instruction */
	uint8_t length;
	char bytes[10];
};

/* The known forms of that code, by index. NULL after the last. */
const struct pd_sigreturn *pd_x86_sigreturn(size_t index);
/*
 * Succeeds if the code is the first instruction of a return from a signal handler or, with
 * `may_be_later`, a later one.
 */
bool pd_rule_for_x86_sigreturn(union pd_rule_buffer *draft, const struct pd_arch *arch,
			       struct pd_code code, bool may_be_later);
/*
 * A 64-bit program has no copy of the 32-bit vdso, so this recognises its frames by their contents.
 */
bool pd_rule_for_i386_vdso(union pd_rule_buffer *draft, const struct pd_snapshot *task);
