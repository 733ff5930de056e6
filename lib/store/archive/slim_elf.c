#include "store/archive/slim_elf.h"

#include "debuginfo/go/module.h"

enum {
	ALIGNMENT = 8 /* enough for every table that is not loaded */
};

static bool has_needed_name(const char *name)
{
	static const char prefixes[][16] = {
		".eh_frame",      ".debug_frame", ".zdebug_frame", ".ARM.ex", ".gnu_debuglink",
		".gnu_debugdata", ".plt",         ".iplt",         ".opd",
	};

	for (size_t i = 0; i < PD_COUNT(prefixes); i++)
		if (pd_text_starts(pd_text_of(name), pd_text_of(prefixes[i])))
			return true;
	return false;
}

/* Go's table, and the data that leads to it. */
static bool may_name_go(const char *name)
{
	return pd_text_is_among(
		pd_text_of(name),
		PD_TEXT(".gopclntab,.data.rel.ro.gopclntab,.data.rel.ro,.noptrdata,.go.module"));
}

static bool is_needed(const struct pd_elf_file *file, GElf_Shdr section, bool is_stripped_go)
{
	/* Relocations that are not loaded go with the section that they apply to. */
	if ((section.sh_type == SHT_RELA || section.sh_type == SHT_REL) &&
	    !(section.sh_flags & SHF_ALLOC) &&
	    !gelf_getshdr(elf_getscn(file->elf, section.sh_info), &section))
		return false;
	if (section.sh_type != SHT_PROGBITS)
		return section.sh_type != SHT_NOBITS;

	const char *name = pd_elf_section_name(file, &section);

	return has_needed_name(name) || (is_stripped_go && may_name_go(name));
}

static void set_integer(const struct pd_elf_file *file, char *at, size_t size, uint64_t value)
{
	bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;

	for (size_t i = 0; i < size; i++, value >>= 8)
		at[is_big_endian ? size - 1 - i : i] = (char)value;
}

/* Sets a field of the Ehdr or Shdr at `at`, in the file's class and byte order. */
#define SET_IN(type, file, at, field, value)                                                       \
	set_integer(file, (at) + offsetof(type, field), sizeof(((type *)0)->field), value)
#define SET(type, file, ...)                                                                       \
	(gelf_getclass((file)->elf) == ELFCLASS64 ? SET_IN(Elf64_##type, file, __VA_ARGS__)        \
						  : SET_IN(Elf32_##type, file, __VA_ARGS__))

static void put_at(struct pd_buf *copy, size_t offset, struct pd_text bytes)
{
	if (offset + bytes.length > copy->length)
		pd_put_repeated(copy, 0, offset + bytes.length - copy->length);
	memcpy(copy->bytes + offset, bytes.bytes, bytes.length);
}

static size_t aligned_end(const struct pd_buf *copy)
{
	return (copy->length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* A table that the ELF header points to; empty unless it is all in the file. */
static struct pd_text table_at(const struct pd_elf_file *file, uint64_t offset, size_t count,
			       Elf_Type type)
{
	return pd_elf_section_bytes(
		file, &(GElf_Shdr){ .sh_offset = offset,
				    .sh_size = gelf_fsize(file->elf, type, count, EV_CURRENT) });
}

/* Copies the sections that are loaded, or the others, and brings their headers up to date. */
static bool copy_sections(const struct pd_elf_file *file, bool loaded, struct pd_buf *copy,
			  char *headers)
{
	size_t header_size = gelf_fsize(file->elf, ELF_T_SHDR, 1, EV_CURRENT), copied = 0;
	bool is_stripped_go = !file->symtab && pd_may_be_go(file);
	GElf_Shdr section;

	for (Elf_Scn *scn = NULL; (scn = pd_elf_next_section(file, scn, &section));) {
		char *header = headers + elf_ndxscn(scn) * header_size;
		struct pd_text bytes = pd_elf_section_bytes(file, &section);
		uint64_t offset = loaded ? section.sh_offset : aligned_end(copy);

		if (loaded != !!(section.sh_flags & SHF_ALLOC))
			continue;
		SET(Shdr, file, header, sh_offset, offset);
		if (!is_needed(file, section, is_stripped_go)) {
			SET(Shdr, file, header, sh_type, SHT_NOBITS);
			SET(Shdr, file, header, sh_flags, section.sh_flags & ~SHF_COMPRESSED);
		} else if ((copied += bytes.length) > file->bytes.length) {
			return false; /* they overlap */
		} else if (bytes.length) {
			put_at(copy, offset, bytes);
		}
	}
	return true;
}

bool pd_slim_copy(const struct pd_elf_file *file, struct pd_buf *copy)
{
	const GElf_Ehdr *header = &file->header;
	struct pd_text segments = table_at(file, header->e_phoff, header->e_phnum, ELF_T_PHDR);
	PD_LOCAL(pd_buf) sections = { 0 };

	pd_put_text(&sections, table_at(file, header->e_shoff, header->e_shnum, ELF_T_SHDR));
	if (!sections.length)
		return false;
	pd_put_text(copy, table_at(file, 0, 1, ELF_T_EHDR));
	if (segments.length)
		put_at(copy, header->e_phoff, segments);
	if (!copy_sections(file, true, copy, sections.bytes) ||
	    !copy_sections(file, false, copy, sections.bytes))
		return false;
	SET(Ehdr, file, copy->bytes, e_shoff, aligned_end(copy));
	put_at(copy, aligned_end(copy), pd_buf_text(&sections));
	return true;
}
