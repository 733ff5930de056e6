#include "store/member.h"

#include "store/identity.h"
#include "store/jit.h"

#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char member_names[PD_MEMBER_COUNT][9] = { "elf",  "debug",    "kallsyms",
						       "vdso", "perf-map", "jitdump" };

const char *pd_member_name(enum pd_member member)
{
	return member_names[member];
}

enum pd_member pd_member_named(struct pd_text name)
{
	enum pd_member member = 0;
	struct pd_text stem = name;
	uint64_t twin;

	pd_text_split(&name, '.', &stem);
	while (member < PD_MEMBER_COUNT && !pd_text_is(stem, member_names[member]))
		member++;
	return !name.bytes || (pd_member_may_have_twins(member) && pd_parse_decimal(name, &twin))
		       ? member
		       : PD_MEMBER_COUNT;
}

static struct pd_appraisal faulty(const char *fault)
{
	return (struct pd_appraisal){ .fault = fault };
}

/* "ADDRESS TYPE NAME" */
static bool parse_kallsyms_line(struct pd_text line, uint64_t *address)
{
	struct pd_text digits;

	return pd_text_split(&line, ' ', &digits) && pd_parse_hex(digits, address) &&
	       line.length >= 2 && line.bytes[1] == ' ';
}

static struct pd_appraisal appraise_kallsyms(struct pd_text table)
{
	uint64_t address, any_address = 0;
	struct pd_text line = { 0 };

	while (pd_text_split(&table, '\n', &line) && table.bytes) {
		if (!parse_kallsyms_line(line, &address))
			return faulty("is not a kernel symbol table");
		any_address |= address;
	}
	if (line.length)
		return faulty("is not a complete kernel symbol table");
	if (!any_address)
		return faulty("has no addresses (see kernel.kptr_restrict)");
	return (struct pd_appraisal){ .holds = PD_CONTAINS_SYMBOLS };
}

static unsigned content_of(const GElf_Shdr *section, const char *name)
{
	if (section->sh_flags & SHF_EXECINSTR)
		return PD_CONTAINS_CODE | PD_CONTAINS_LOADED_TABLES;
	if (section->sh_type == SHT_SYMTAB)
		return PD_CONTAINS_SYMBOLS;
	if (section->sh_type == SHT_DYNSYM || !strcmp(name, ".eh_frame"))
		return PD_CONTAINS_LOADED_TABLES;
	if (!strcmp(name, ".debug_frame"))
		return PD_CONTAINS_FRAMES;
	if (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info"))
		return PD_CONTAINS_DWARF | PD_CONTAINS_FRAMES;
	return 0;
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t file_size)
{
	return !size || (offset <= file_size && size <= file_size - offset);
}

static struct pd_appraisal appraise_segments(Elf *elf, uint64_t file_size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (!lies_within(segment.p_offset, segment.p_filesz, file_size))
			return faulty("is truncated");
	return (struct pd_appraisal){ .holds = PD_CONTAINS_LOADED_TABLES };
}

static struct pd_appraisal appraise_elf(Elf *elf, uint64_t file_size)
{
	struct pd_appraisal file = { 0 };
	GElf_Ehdr header;
	GElf_Shdr section;
	size_t names;
	unsigned lacks = 0;
	bool describes_memory = false;

	if (!gelf_getehdr(elf, &header))
		return faulty("is truncated");
	if (!header.e_shoff)
		return appraise_segments(elf, file_size);
	if (!elf_nextscn(elf, NULL) || elf_getshdrstrndx(elf, &names))
		return faulty("is truncated");
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		if (!gelf_getshdr(scn, &section))
			return faulty("is truncated");
		describes_memory |= section.sh_flags & SHF_ALLOC;
		if (section.sh_type == SHT_NOBITS && section.sh_flags & SHF_EXECINSTR)
			lacks = PD_CONTAINS_CODE;
		if (section.sh_type == SHT_NOBITS || !section.sh_size)
			continue;
		if (!lies_within(section.sh_offset, section.sh_size, file_size))
			return faulty("is truncated");
		file.holds |= content_of(&section, elf_strptr(elf, names, section.sh_name) ?: "");
	}
	/* Stamping gives sections to a file that had none. */
	if (!describes_memory && !file.holds && header.e_phnum)
		return appraise_segments(elf, file_size);
	file.holds &= ~lacks;
	return file;
}

static struct pd_appraisal appraise_build(Elf *elf, uint64_t size, const struct pd_build_id *id)
{
	if (elf_kind(elf) != ELF_K_ELF)
		return faulty("is not an ELF file");
	struct pd_build_id found = pd_build_id_of_elf(elf);

	if (id && !pd_build_id_equal(&found, id))
		return faulty(found.length ? "has another build-id" : "has no build-id");

	struct pd_appraisal appraisal = appraise_elf(elf, size);

	if (!appraisal.fault)
		appraisal.fingerprint = pd_fingerprint_of(elf);
	return appraisal;
}

static struct pd_appraisal appraise_jit(uint64_t size, const struct pd_build_id *id)
{
	return pd_is_jit_id(id) ? (struct pd_appraisal){ .grown_to = size }
				: faulty("is not stored under an id that pd gives to JIT code");
}

struct pd_appraisal pd_member_appraise_bytes(struct pd_text bytes, enum pd_member member,
					     const struct pd_build_id *id)
{
	if (member == PD_MEMBER_KALLSYMS)
		return appraise_kallsyms(bytes);
	if (pd_member_is_jit(member))
		return appraise_jit(bytes.length, id);
	PD_AUTO_ELF Elf *elf = elf_memory((char *)bytes.bytes, bytes.length);

	return appraise_build(elf, bytes.length, id);
}

static struct pd_appraisal appraise_kallsyms_file(int fd, size_t size)
{
	void *table = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

	if (table == MAP_FAILED)
		return faulty(size ? "cannot be read" : "is empty");
	struct pd_appraisal appraisal = appraise_kallsyms((struct pd_text){ table, size });

	munmap(table, size);
	return appraisal;
}

struct pd_appraisal pd_member_appraise(int fd, enum pd_member member, const struct pd_build_id *id)
{
	struct stat status;

	if (fstat(fd, &status))
		return faulty("cannot be read");
	if (member == PD_MEMBER_KALLSYMS)
		return appraise_kallsyms_file(fd, status.st_size);
	if (pd_member_is_jit(member))
		return appraise_jit(status.st_size, id);

	/* Read, not mapped: a file that is being rebuilt must not cost a recorder a SIGBUS. */
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);

	return appraise_build(elf, status.st_size, id);
}
