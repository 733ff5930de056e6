/*
 * generated: caches the rules from the unwind tables that a JIT runtime writes. A zeroed struct is
 * empty.
 */
#pragma once

#include "base/buf.h"
#include "base/keyset.h"
#include "debuginfo/unwind/rule.h"

/* A place in a generated function. */
struct pd_generated_place {
	struct pd_text eh_frame;
	uint32_t offset, size;
};

struct pd_generated_rules {
	struct pd_keyset places;
	PD_VEC(struct pd_rule *) rules; /* by place */
	struct pd_buf key;
	size_t key_bytes;
};

/* Borrowed until the next call. NULL if the table has none. */
const struct pd_rule *pd_generated_rule(struct pd_generated_rules *known,
					const struct pd_arch *arch,
					struct pd_generated_place place);
void pd_generated_rules_release(struct pd_generated_rules *known);
