#include "debuginfo/files/elf_file.h"

#include "base/file.h"
#include "base/source.h"
#include "store/identity.h"

#include <errno.h>
#include <linux/fs.h>
#include <lzma.h>
#include <sys/ioctl.h>

enum {
	MAX_UNPACKED = 1 << 30,
	UNPACK_STEP = 256 << 10,
};

Elf_Scn *pd_elf_next_section(const struct pd_elf_file *binary, Elf_Scn *section, GElf_Shdr *header)
{
	section = elf_nextscn(binary->elf, section);
	return section && gelf_getshdr(section, header) ? section : NULL;
}

const char *pd_elf_section_name(const struct pd_elf_file *binary, const GElf_Shdr *header)
{
	size_t names;
	const char *name = NULL;

	if (!elf_getshdrstrndx(binary->elf, &names))
		name = elf_strptr(binary->elf, names, header->sh_name);
	return name ? name : "";
}

struct pd_text pd_elf_section_bytes(const struct pd_elf_file *binary, const GElf_Shdr *header)
{
	if (header->sh_type == SHT_NOBITS || header->sh_offset > binary->bytes.length ||
	    header->sh_size > binary->bytes.length - header->sh_offset)
		return PD_TEXT("");
	return (struct pd_text){ binary->bytes.bytes + header->sh_offset, header->sh_size };
}

struct pd_text pd_elf_section_named(const struct pd_elf_file *binary, const char *name,
				    GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(binary, section, header));)
		if (!strcmp(pd_elf_section_name(binary, header), name))
			return pd_elf_section_bytes(binary, header);
	return PD_TEXT("");
}

bool pd_elf_file_is_swapped(const struct pd_elf_file *binary)
{
	return (binary->header.e_ident[EI_DATA] == ELFDATA2MSB) !=
	       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static void survey_sections(struct pd_elf_file *binary)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(binary, section, &header));) {
		const char *name = pd_elf_section_name(binary, &header);

		if (!pd_elf_section_bytes(binary, &header).length)
			continue;
		if (header.sh_type == SHT_SYMTAB)
			binary->symtab = section;
		if (header.sh_type == SHT_DYNSYM)
			binary->dynsym = section;
		binary->has_code |= !strcmp(name, ".text");
		binary->has_eh_frame |= !strcmp(name, ".eh_frame");
		binary->has_dwarf |= !strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info");
		binary->has_mini_symtab |= !strcmp(name, ".gnu_debugdata");
	}
}

/* objcopy --only-keep-debug empties the segments and moves their offsets; eu-strip keeps both. */
static bool code_segments_are_whole(const struct pd_elf_file *binary)
{
	GElf_Phdr segment;
	bool has_any = false;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (segment.p_filesz != segment.p_memsz)
			return false;
		has_any = true;
	}
	return has_any;
}

/* Takes over `elf`, which may be NULL, and `owned_bytes`. */
static struct pd_elf_file *survey(Elf *elf, char *owned_bytes)
{
	PD_AUTO(pd_elf_file) binary = PD_NEW(pd_elf_file);

	binary->elf = elf;
	binary->owned_bytes = owned_bytes;
	if (!gelf_getehdr(elf, &binary->header) ||
	    !(binary->bytes.bytes = elf_rawfile(elf, &binary->bytes.length))) {
		errno = ENOEXEC;
		return NULL;
	}
	binary->build_id = pd_build_id_of_elf(elf);
	survey_sections(binary);
	binary->has_layout = binary->has_code || code_segments_are_whole(binary);
	return PD_MOVE(binary);
}

struct pd_elf_file *pd_elf_file_of(struct pd_text bytes)
{
	struct pd_buf copy = { 0 };

	pd_put_text(&copy, bytes);
	return survey(elf_memory(copy.bytes, copy.length), copy.bytes);
}

/* Bytes that do not unpack count as none. */
static struct pd_elf_file *from_xz(struct pd_text packed)
{
	PD_LOCAL(pd_buf) plain = { 0 };
	lzma_stream stream = { .next_in = (const uint8_t *)packed.bytes,
			       .avail_in = packed.length };
	lzma_ret result = lzma_stream_decoder(&stream, MAX_UNPACKED, 0);

	while (result == LZMA_OK && plain.length < MAX_UNPACKED) {
		stream.next_out = (uint8_t *)pd_buf_room(&plain, UNPACK_STEP);
		stream.avail_out = UNPACK_STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		plain.length = stream.total_out;
	}
	lzma_end(&stream);
	return pd_elf_file_of(result == LZMA_STREAM_END ? pd_buf_text(&plain) : PD_TEXT(""));
}

struct pd_elf_file *pd_elf_file_mini_symtab(const struct pd_elf_file *binary)
{
	GElf_Shdr header;

	return from_xz(pd_elf_section_named(binary, ".gnu_debugdata", &header));
}

/* Kernel modules come in xz, gzip and zstd, and perf caches them so, under another name. */
static struct pd_elf_file *unpack(int fd)
{
	PD_AUTO_FREE char *path = pd_format("/proc/self/fd/%d", fd);
	PD_AUTO(pd_source) source = NULL;
	struct pd_diag silent = { 0 };

	if (!pd_source_open(&source, path, &silent) || !pd_source_fill(source, SELFMAG))
		return pd_elf_file_of(PD_TEXT(""));

	bool is_xz = pd_text_starts(source->window, PD_TEXT("\3757zX"));

	if (!is_xz && !pd_text_starts(source->window, PD_TEXT(ELFMAG)))
		return pd_elf_file_of(PD_TEXT(""));
	while (source->window.length < MAX_UNPACKED &&
	       pd_source_fill(source, source->window.length + UNPACK_STEP))
		;
	return is_xz ? from_xz(source->window) : pd_elf_file_of(source->window);
}

static struct pd_elf_file *map(int fd)
{
	Elf *elf = pd_elf_begin(fd, ELF_C_READ_MMAP);

	if (elf && !elf_cntl(elf, ELF_C_FDREAD))
		return survey(elf, NULL);
	elf_end(elf);
	return unpack(fd);
}

uint32_t pd_inode_generation(int fd)
{
	union {
		long as_declared;
		uint32_t as_written;
	} generation = { 0 };

	return ioctl(fd, FS_IOC_GETVERSION, &generation) ? 0 : generation.as_written;
}

struct pd_elf_file *pd_elf_file_open(const char *path)
{
	struct stat status;
	PD_AUTO_CLOSE int fd = pd_open_regular(path, 0, &status);
	struct pd_elf_file *binary = fd < 0 ? NULL : map(fd);

	if (!binary)
		return NULL;
	binary->path = pd_format("%s", path);
	binary->status = status;
	binary->generation = pd_inode_generation(fd);
	return binary;
}

void pd_elf_file_free(struct pd_elf_file *binary)
{
	elf_end(binary->elf);
	free(binary->owned_bytes);
	free(binary->path);
	free(binary);
}
