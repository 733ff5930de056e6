/*
 * memory: reads an ELF file's data by address, as if it were loaded at its link-time address.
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
/* Applies relocations. Most linkers also store a pointer's value in place, but lld does not. */
void pd_memory_relocate(struct pd_memory *memory);

/* A cursor from the address to the end of its segment. Empty if no segment has the address. */
struct pd_cursor pd_memory_at(const struct pd_memory *memory, uint64_t address);
/* Word `index` from the address on, or 0. */
uint64_t pd_memory_word(const struct pd_memory *memory, uint64_t address, uint64_t index);
