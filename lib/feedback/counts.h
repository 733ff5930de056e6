/*
 * counts: the sample and branch counts of one file, and their writers for llvm-profgen and BOLT.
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

/* Sorted by address. Either all counts are samples, or none is. */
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

/* Sorts the counts, and merges those of the same kind and addresses. */
void pd_counts_merge(struct pd_counts *counts);

bool pd_write_llvm_profgen(struct pd_counts *counts, struct pd_output *output);
bool pd_write_bolt(const struct pd_counts *counts, struct pd_output *output);
