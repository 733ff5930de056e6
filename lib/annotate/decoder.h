/*
 * decoder: one machine instruction as text, by Zydis for x86 and capstone for AArch64.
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

/* `machine` is ELF's number. NULL if there is no decoder for it. */
struct pd_decoder *pd_decoder_new(unsigned machine, bool is_intel_syntax);
void pd_decoder_free(struct pd_decoder *decoder);
PD_DEFINE_AUTO(pd_decoder)

/* There must be bytes. `text` may be NULL. What is no instruction is shown as data. */
struct pd_decoded pd_decode(struct pd_decoder *decoder, struct pd_text bytes, uint64_t address,
			    struct pd_buf *text);
