/*
 * x86_kernel: rules for the frames that Linux makes: a signal's, and that of a 32-bit system call.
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

/* Each form in turn, then NULL. */
const struct pd_sigreturn *pd_x86_sigreturn(size_t index);
/* If the code is the first instruction of a return from a signal handler, or a later one. */
bool pd_rule_for_x86_sigreturn(union pd_rule_buffer *draft, const struct pd_arch *arch,
			       struct pd_code code, bool may_be_later);
/* No 64-bit program has a copy of the 32-bit vdso, so this knows its frames by their contents. */
bool pd_rule_for_i386_vdso(union pd_rule_buffer *draft, const struct pd_snapshot *task);
