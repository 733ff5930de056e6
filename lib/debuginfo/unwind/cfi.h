/*
 * cfi: the unwinding rule for each address of one ELF file, from .eh_frame or .debug_frame, or
 * from what the code itself is known to be.
 *
 * The caller owns the pd_cfi, which owns its rules and borrows the ELF files.
 */
#pragma once

#include "debuginfo/unwind/rule.h"

#include <libelf.h>

struct pd_cfi;

/* Finds the debug file, or NULL. It is called only once .eh_frame has failed. */
typedef Elf *pd_debug_finder(void *context);

/* `code` may be NULL. */
struct pd_cfi *pd_cfi_new(Elf *code, pd_debug_finder *find_debug, void *context);
void pd_cfi_free(struct pd_cfi *cfi);
PD_DEFINE_AUTO(pd_cfi)

/* Slow, so remember the answer, which holds for `ahead` more bytes. NULL if there is none. */
const struct pd_rule *pd_cfi_rule(struct pd_cfi *cfi, const struct pd_arch *arch, uint64_t address,
				  uint32_t *ahead);
