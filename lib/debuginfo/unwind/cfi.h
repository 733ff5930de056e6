/*
 * cfi: the unwinding rule for each address of one ELF file, from .eh_frame or .debug_frame, or
 * from what the code itself is known to be.
 *
 * The caller owns the pd_cfi, which borrows the finder and the files.
 */
#pragma once

#include "debuginfo/files/find.h"
#include "debuginfo/unwind/rule.h"

struct pd_cfi;

/* The debug file is searched for only when .eh_frame has no rule. */
struct pd_cfi *pd_cfi_new(const struct pd_finder *finder, struct pd_found *files);
void pd_cfi_free(struct pd_cfi *cfi);
PD_DEFINE_AUTO(pd_cfi)

/* Slow, so cache the rule, which is valid for `ahead` more bytes. False if there is none. */
bool pd_cfi_rule(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
		 union pd_rule_buffer *draft, uint32_t *ahead);
