/*
 * memory: an ELF file's data by address, as it would be once loaded where it was linked.
 */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "debuginfo/files/elf_file.h"

struct pd_segment {
	uint64_t address;
	struct pd_text bytes;
	bool is_writable;
};

/* It borrows the file. */
struct pd_memory {
	const struct pd_elf_file *binary;
	unsigned word_size;
	bool swap;
	PD_VEC(struct pd_segment) segments;
	struct pd_map relocated; /* by address: the word there */
};

struct pd_memory pd_memory_of(const struct pd_elf_file *binary);
void pd_memory_release(struct pd_memory *memory);
/* Most linkers also write a pointer's value in its place. lld leaves it to the relocation. */
void pd_memory_relocate(struct pd_memory *memory);

/* To the end of the segment; empty if there is none. */
struct pd_cursor pd_memory_at(const struct pd_memory *memory, uint64_t address);
/* Word `index` from the address on, or 0. */
uint64_t pd_memory_word(const struct pd_memory *memory, uint64_t address, uint64_t index);
