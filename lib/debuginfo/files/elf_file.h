/*
 * elf_file: an open ELF file, and which kinds of information it has. The caller owns it.
 *
 * The file is memory-mapped. Trust what was read from it only if pd_elf_file_has_changed returns
 * false afterwards.
 */
#pragma once

#include "base/buf.h"
#include "base/build_id.h"
#include "store/fingerprint.h"

#include <gelf.h>
#include <sys/stat.h>

struct pd_elf_file {
	char *path;           /* NULL if it came from memory */
	struct pd_text bytes; /* the whole ELF image, unpacked if the file was compressed */
	struct stat status;
	uint32_t generation; /* of the inode */
	struct pd_build_id build_id;
	struct pd_fingerprint fingerprint;

	Elf *elf;
	GElf_Ehdr header;
	Elf_Scn *symtab, *dynsym;
	PD_VEC(GElf_Phdr) segments; /* those that are loaded */
	bool has_code;              /* the instructions themselves */
	bool has_layout;            /* program headers that fit the file that ran */
	bool has_eh_frame, has_debug_frame, has_dwarf, has_mini_symtab;

	bool is_mapped;
	int fd; /* may be negative */
	struct stat last_status;
	bool has_changed, change_was_said;
	_Atomic bool is_pinned; /* `bytes` are a copy, which no change to the file can reach */
	size_t check_count;     /* for the owner, to tell when pinning would pay */
};

/*
 * Only a regular file is opened; a compressed kernel module is unpacked. NULL sets errno, to
 * ENOEXEC if the file is not ELF.
 */
struct pd_elf_file *pd_elf_file_open(const char *path);
/* Opens a copy of the bytes. NULL if they are not ELF. */
struct pd_elf_file *pd_elf_file_of(struct pd_text bytes);
/* The ELF file packed into .gnu_debugdata (MiniDebugInfo), or NULL. */
struct pd_elf_file *pd_elf_file_mini_symtab(const struct pd_elf_file *binary);
void pd_elf_file_free(struct pd_elf_file *binary);
PD_DEFINE_AUTO(pd_elf_file)

/* Whether it was written to since it was opened. One system call. */
bool pd_elf_file_has_changed(struct pd_elf_file *binary);
/* Tries to put a copy in place of the mapping, at the same address. */
void pd_elf_file_pin(struct pd_elf_file *binary);
/* Appends `part`, which may also lie outside `bytes`, as an unpacked section does. */
void pd_elf_file_copy_part(const struct pd_elf_file *binary, struct pd_text part,
			   struct pd_buf *copy);
/* Lets the pages that have been read leave memory. They stay readable. */
void pd_elf_file_page_out(const struct pd_elf_file *binary);
/* These two work only on a file that was opened by path. */
void pd_elf_file_copy(const struct pd_elf_file *binary, struct pd_buf *copy);
struct pd_build_id pd_elf_file_content_id(const struct pd_elf_file *binary);

/* 0 if the file system does not provide it. */
uint32_t pd_inode_generation(int fd);

/* Iterates over the sections. Pass NULL for the first. Returns NULL after the last. */
Elf_Scn *pd_elf_next_section(const struct pd_elf_file *binary, Elf_Scn *section, GElf_Shdr *header);
/* "" if it has none. */
const char *pd_elf_section_name(const struct pd_elf_file *binary, const GElf_Shdr *header);
/* Empty unless they are all in the file. */
struct pd_text pd_elf_section_bytes(const struct pd_elf_file *binary, const GElf_Shdr *header);
/* The bytes of the first section of that name. */
struct pd_text pd_elf_section_named(const struct pd_elf_file *binary, const char *name,
				    GElf_Shdr *header);
/* Whether its integers are in the other byte order. */
bool pd_elf_file_is_swapped(const struct pd_elf_file *binary);
