/*
 * symbol_options: where symbols are searched for and how they are shown. Strings are borrowed, and
 * NULL means unset.
 */
#pragma once

#include "base/task.h"

struct pd_symbol_options {
	const char *buildid_dir; /* unset: $PERF_BUILDID_DIR, then ~/.debug */
	const char *symfs;
	const char *kallsyms;
	const char *vmlinux;
	bool debuginfod;
	bool inline_calls;
	bool no_demangle;
	bool strict;
	uint32_t max_stack;   /* frames kept, from the leaf; 0: all */
	struct pd_crew *crew; /* for reading ahead */
};
