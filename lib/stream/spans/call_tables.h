/*
 * call_tables: the names of system calls, by their numbers on each architecture.
 */
#pragma once

#include "base/names.h"

/* Each 64-bit ABI is followed by the 32-bit ABI that its kernel also supports. */
enum pd_call_abi {
	PD_CALLS_X86_64,
	PD_CALLS_I386,
	PD_CALLS_AARCH64,
	PD_CALLS_ARM,
	PD_CALLS_UNKNOWN,
};

struct pd_call_table {
	PD_VEC(pd_name) names; /* PD_NONE where a number has none */
};

/* `arch` is as uname gives it. */
enum pd_call_abi pd_call_abi_of(struct pd_text arch);
void pd_call_table_fill(struct pd_call_table *table, enum pd_call_abi abi, struct pd_names *names);
