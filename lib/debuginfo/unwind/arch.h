/*
 * arch: the architectures whose stacks can be unwound, on any host.
 */
#pragma once

#include "model/sample.h"

enum {
	PD_REGISTERS = 33, /* in DWARF's numbering, for the architecture with most */
	PD_AARCH64_LR = 30,
};

struct pd_arch {
	uint16_t machine; /* as in an ELF header */
	uint8_t word_size;
	/* DWARF numbers. The program counter has the highest. */
	uint8_t fp, sp, pc;
	uint8_t perf_number[PD_REGISTERS];
};

/* `name` is as uname gives it, or empty. NULL if the task's architecture is not supported. */
const struct pd_arch *pd_arch_of(struct pd_text name, const struct pd_user_state *state);
