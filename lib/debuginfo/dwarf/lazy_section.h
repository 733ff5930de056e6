/*
 * lazy_section: one section of DWARF, which is decompressed when it is first needed.
 *
 * A small section is then held whole. A large one is read a part at a time, unless it was
 * compressed with zstd. A section that is missing or damaged is empty. It borrows the ELF file.
 */
#pragma once

#include "base/task.h"
#include "debuginfo/dwarf/seekable.h"
#include "store/elf_section.h"

/* How it will be read. */
struct pd_section_use {
	uint64_t largest_whole; /* in bytes */
	bool is_scattered;      /* a few bytes here and there, as strings are */
};

struct pd_lazy_section {
	const struct pd_elf_file *binary;
	struct pd_stored_section stored;
	struct pd_section_use use;
	bool is_held_whole, is_read;
	struct pd_task reading;
	struct pd_section whole;
	struct pd_seekable *seekable;  /* or NULL */
	struct pd_recent_page *recent; /* NULL until a part is viewed */
	struct pd_buf joined;          /* a part that lies in several pages */
};

void pd_lazy_section_init(struct pd_lazy_section *section, const struct pd_elf_file *binary,
			  struct pd_stored_section stored, struct pd_section_use use);
/* Frees what has been read. It can be read again. */
void pd_lazy_section_release(struct pd_lazy_section *section);

/* Has another thread make the first pass over it. */
void pd_lazy_section_expect(struct pd_lazy_section *section, struct pd_crew *crew);
/* Before the first pass: says that there will be no going back, which is then slow. */
void pd_lazy_section_read_once(struct pd_lazy_section *section);

/*
 * These two may be used during the first pass, so they can be trusted only if pd_lazy_section_size
 * is not 0 afterwards. The second appends as much of a part as there is.
 */
uint64_t pd_lazy_section_claimed_size(struct pd_lazy_section *section);
void pd_lazy_section_copy(struct pd_lazy_section *section, uint64_t offset, uint64_t size,
			  struct pd_buf *out);

uint64_t pd_lazy_section_size(struct pd_lazy_section *section);
/*
 * The bytes from that offset on: at least `least` of them, or all that are left. They are borrowed
 * until the next call.
 */
struct pd_text pd_lazy_section_view(struct pd_lazy_section *section, uint64_t offset, size_t least);
