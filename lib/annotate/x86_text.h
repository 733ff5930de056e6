/*
 * x86_text: formats a decoded x86 instruction the way compilers and objdump do.
 */
#pragma once

#include "base/buf.h"

#include <Zydis/Zydis.h>

void pd_x86_formatter_init(ZydisFormatter *formatter, bool is_intel_syntax);
void pd_put_x86(const ZydisFormatter *formatter, const ZydisDecodedInstruction *in,
		const ZydisDecodedOperand *operands, uint64_t address, struct pd_buf *out);

static inline bool pd_x86_is_branch(const ZydisDecodedInstruction *in)
{
	return in->meta.category == ZYDIS_CATEGORY_CALL ||
	       in->meta.category == ZYDIS_CATEGORY_UNCOND_BR ||
	       in->meta.category == ZYDIS_CATEGORY_COND_BR;
}
