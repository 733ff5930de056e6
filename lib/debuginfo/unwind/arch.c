#include "debuginfo/unwind/arch.h"

#include <elf.h>
#include <linux/perf_event.h>

static const struct pd_arch x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.fp = 6,
	.sp = 7,
	.pc = 16,
	.perf_number = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

static const struct pd_arch x86_32 = {
	.machine = EM_386,
	.word_size = 4,
	.fp = 5,
	.sp = 4,
	.pc = 8,
	.perf_number = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct pd_arch aarch64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.fp = 29,
	.sp = 31,
	.pc = 32,
	.perf_number = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
};

/* Old pipes name no processor, but the registers that perf asks for tell which it was. */
static struct pd_text name_from_registers(uint64_t mask)
{
	const uint64_t aarch64_vg = UINT64_C(1) << 46, aarch64_all = (UINT64_C(1) << 33) - 1;

	mask &= ~aarch64_vg;
	if (mask == aarch64_all || mask == UINT64_C(1) << PD_AARCH64_LR)
		return PD_TEXT("aarch64");
	return mask == 0xff0fff ? PD_TEXT("x86") : PD_TEXT("");
}

const struct pd_arch *pd_arch_of(struct pd_text name, const struct pd_user_state *state)
{
	bool is_64_bit = state->abi == PERF_SAMPLE_REGS_ABI_64;

	if (!name.length)
		name = name_from_registers(state->register_mask);
	if (pd_text_starts(name, PD_TEXT("x86")) || pd_text_ends(name, PD_TEXT("86")))
		return is_64_bit ? &x86_64 : &x86_32;
	if (is_64_bit && (pd_text_is(name, "aarch64") || pd_text_is(name, "arm64")))
		return &aarch64;
	return NULL;
}
