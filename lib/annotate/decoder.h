/*
 * decoder: disassembles one machine instruction, using Zydis for x86 and capstone for AArch64.
 *
 * Only pd-annotate links these libraries. The caller owns the decoder.
 */
#pragma once

#include "base/buf.h"

enum pd_reference {
	PD_REFERS_TO_NOTHING,
	PD_BRANCHES_TO,
	PD_BRANCHES_THROUGH, /* a pointer at that address */
	PD_POINTS_TO,
};

struct pd_decoded {
	size_t length; /* never 0 */
	enum pd_reference reference;
	uint64_t target;
};

/* `machine` is an ELF machine number. Returns NULL if there is no decoder for it. */
struct pd_decoder *pd_decoder_new(unsigned machine, bool is_intel_syntax);
void pd_decoder_free(struct pd_decoder *decoder);
PD_DEFINE_AUTO(pd_decoder)

/* `bytes` must not be empty. `text` may be NULL. An invalid instruction is shown as data. */
struct pd_decoded pd_decode(struct pd_decoder *decoder, struct pd_text bytes, uint64_t address,
			    struct pd_buf *text);
