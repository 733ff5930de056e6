/*
 * jit_image: symbols for JIT code, from the runtime's jitdump or else its perf map.
 *
 * What has been read belongs to a process, not to a mapping, and is freed soon after it exits.
 */
#pragma once

#include "debuginfo/symbols/image.h"
#include "debuginfo/unwind/generated.h"
#include "model/machine/machine.h"

#define PD_JIT_NAMES_NOTHING "the runtime wrote no symbol for those addresses"

struct pd_jit *pd_jit_new(struct pd_symbols *symbols, const struct pd_origin *origin);
void pd_jit_free(struct pd_jit *jit);
PD_DEFINE_AUTO(pd_jit)

/* The answer is valid only for that time. Sets the trust and advice of `verdict`. */
struct pd_function pd_jit_function_at(struct pd_jit *jit, const struct pd_process *process,
				      const struct pd_file *file, uint64_t address, uint64_t time,
				      struct pd_image *verdict);
/* The rule from a jitdump's unwind table, or NULL. Borrowed until the next call. */
const struct pd_rule *pd_jit_rule_at(struct pd_jit *jit, const struct pd_process *process,
				     const struct pd_file *file, const struct pd_arch *arch,
				     uint64_t address, uint64_t time);
/*
 * After pd_jit_function_at: all that function's code. Borrowed until the next call; may be empty.
 */
struct pd_text pd_jit_code_at(struct pd_jit *jit, const struct pd_process *process,
			      const struct pd_file *file, uint64_t address, uint64_t time);
void pd_jit_note_exit(struct pd_jit *jit, int32_t pid, uint64_t time);
