/*
 * jit_code: which function a runtime had put at an address, at a time. A zeroed struct is empty.
 *
 * It is filled from a perf map or a jitdump file, and can be added to as that file grows.
 */
#pragma once

#include "base/keyset.h"
#include "base/map.h"

struct pd_jit_function {
	uint64_t start;
	uint64_t time; /* when it was loaded; 0 in a perf map */
	uint32_t size;
	uint32_t text;  /* a key of `texts` */
	uint32_t table; /* 1 + a key of `tables`, or 0 */
	uint32_t code;  /* where its instructions are in the jitdump; 0 if they are not known */
};

struct pd_jit_code {
	struct pd_keyset texts;
	struct pd_keyset tables; /* each is an .eh_frame */
	PD_VEC(struct pd_jit_function) functions;
	struct pd_map blocks; /* an aligned block of addresses to 1 + an index in `lists` */
	PD_VEC(struct pd_jit_list) lists;
	uint32_t levels; /* the sizes of block that are in use */

	size_t consumed;      /* of the file */
	bool last_is_partial; /* the last function is from a line that may still grow */
	size_t line_count;
	size_t first_malformed;        /* a line's number or a record's offset; 0: none */
	bool is_swapped, counts_ticks; /* from a jitdump's header */
	struct pd_map
		text_by_index; /* a jitdump's code index to 1 + text, and its table above that */
	uint32_t next_table;   /* for the function that is loaded next */
};

void pd_jit_code_release(struct pd_jit_code *code);

/* `file` is the whole file so far. The part that was read before is skipped. */
void pd_read_perf_map(struct pd_jit_code *code, struct pd_text file);
/* False if the file is not a jitdump. */
bool pd_read_jitdump(struct pd_jit_code *code, struct pd_text file);

/* The last function to be put at the address by that time, or NULL. */
const struct pd_jit_function *pd_jit_code_find(const struct pd_jit_code *code, uint64_t address,
					       uint64_t time);
/* The first that was ever put there, or NULL. */
const struct pd_jit_function *pd_jit_code_first(const struct pd_jit_code *code, uint64_t address);
