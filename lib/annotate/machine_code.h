/*
 * machine_code: the instructions of one function, with the names of what they branch to.
 */
#pragma once

#include "annotate/costs.h"
#include "annotate/decoder.h"

/* The caller releases it. It borrows the function. */
struct pd_machine_code {
	const struct pd_hit_function *function;
	struct pd_text bytes;       /* from the function's start; empty if they cannot be shown */
	const char *why_not;        /* if `bytes` is empty: the cause and the remedy */
	struct pd_decoder *decoder; /* set if `bytes` is not empty */
	struct pd_buf from_kcore;
	struct pd_map slots; /* from an address in the GOT to a name */
	bool has_read_slots;
};

struct pd_machine_code pd_machine_code_of(const struct pd_hit_function *function,
					  bool is_intel_syntax);
void pd_machine_code_release(struct pd_machine_code *code);
/*
 * Appends the instruction at an offset within `bytes`, unless `text` is NULL. Returns its length.
 */
size_t pd_put_instruction(struct pd_machine_code *code, size_t offset, struct pd_buf *text);
