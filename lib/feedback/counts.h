/*
 * counts: what the writers are given, and the writers.
 */
#pragma once

#include "base/output.h"
#include "debuginfo/symbols/elf_build.h"

#define PD_ELSEWHERE UINT64_MAX /* an address that is not in the file */

enum pd_count_kind {
	PD_COUNT_SAMPLE,        /* at `from` */
	PD_COUNT_BRANCH,        /* taken */
	PD_COUNT_RANGE,         /* code that ran straight through, both ends included */
	PD_COUNT_ENTERED_RANGE, /* the same, reached from another function */
};

struct pd_run_count {
	enum pd_count_kind kind;
	uint64_t from, to; /* ELF addresses */
	uint64_t times, mispredicted;
};

/* In the order of their addresses. Either all are samples, or none. */
struct pd_counts {
	PD_VEC(struct pd_run_count) list;
	struct pd_text event;
	const char *path;
	struct pd_elf_build *build;
};

static inline void pd_add_times(uint64_t *sum, uint64_t more)
{
	*sum += PD_MIN(more, INT64_MAX - *sum); /* the most that BOLT reads */
}

/* Sorts them, and adds up those that are alike. */
void pd_counts_merge(struct pd_counts *counts);

bool pd_write_llvm_profgen(struct pd_counts *counts, struct pd_output *output);
bool pd_write_bolt(const struct pd_counts *counts, struct pd_output *output);
