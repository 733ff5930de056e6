#include "debuginfo/files/elf_file.h"

#include "base/file.h"
#include "base/page_out.h"
#include "base/source.h"
#include "debuginfo/files/file_watch.h"
#include "store/content_id.h"
#include "store/identity.h"

#include <errno.h>
#include <linux/fs.h>
#include <lzma.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MAX_UNPACKED = 1 << 30,
	UNPACK_STEP = 256 << 10,
	TINY_FILE = 8 << 10,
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
		binary->has_debug_frame |= pd_text_ends(pd_text_of(name), PD_TEXT("debug_frame"));
		binary->has_dwarf |= !strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info");
		binary->has_mini_symtab |= !strcmp(name, ".gnu_debugdata");
	}
}

static void survey_segments(struct pd_elf_file *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			PD_PUSH(binary->segments, segment);
}

/* objcopy --only-keep-debug empties the segments and moves their offsets; eu-strip keeps both. */
static bool code_segments_are_whole(const struct pd_elf_file *binary)
{
	bool has_any = false;

	PD_EACH (segment, binary->segments) {
		if (!(segment->p_flags & PF_X))
			continue;
		if (segment->p_filesz != segment->p_memsz)
			return false;
		has_any = true;
	}
	return has_any;
}

/* Takes over the bytes. */
static struct pd_elf_file *survey(struct pd_text bytes, bool is_mapped)
{
	PD_AUTO(pd_elf_file) binary = PD_NEW(pd_elf_file);
	Elf *elf = elf_memory((char *)bytes.bytes, bytes.length);

	*binary = (struct pd_elf_file){
		.bytes = bytes, .elf = elf, .is_mapped = is_mapped, .fd = -1
	};
	if (!gelf_getehdr(elf, &binary->header)) {
		errno = ENOEXEC;
		return NULL;
	}
	binary->build_id = pd_build_id_of_elf(elf);
	binary->fingerprint = pd_fingerprint_of(elf);
	survey_sections(binary);
	survey_segments(binary);
	binary->has_layout = binary->has_code || code_segments_are_whole(binary);
	return PD_MOVE(binary);
}

struct pd_elf_file *pd_elf_file_of(struct pd_text bytes)
{
	struct pd_buf copy = { 0 };

	pd_put_text(&copy, bytes);
	return survey((struct pd_text){ copy.bytes, copy.length }, false);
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

/* libelf checks the headers once, and then goes back to them. */
static void pin_headers(struct pd_text mapping, int fd, Elf *elf)
{
	GElf_Ehdr header;
	size_t sections = 0;

	pd_pin_mapped_part(mapping, fd, 0, gelf_fsize(elf, ELF_T_EHDR, 1, EV_CURRENT));
	if (!gelf_getehdr(elf, &header))
		return;
	size_t segments_size = gelf_fsize(elf, ELF_T_PHDR, header.e_phnum, EV_CURRENT);

	elf_getshdrnum(elf, &sections);
	if (header.e_phoff + segments_size > (size_t)getpagesize())
		pd_pin_mapped_part(mapping, fd, header.e_phoff, segments_size);
	pd_pin_mapped_part(mapping, fd, header.e_shoff,
			   gelf_fsize(elf, ELF_T_SHDR, sections, EV_CURRENT));
}

static struct pd_elf_file *map(int fd, uint64_t size)
{
	PD_AUTO_ELF Elf *unmapped = pd_elf_begin(fd, ELF_C_READ);

	if (!unmapped)
		return unpack(fd);
	/* perf inject --jit writes more of these than a process may have mappings. */
	if (size <= TINY_FILE) {
		char bytes[TINY_FILE];
		ssize_t got = pread(fd, bytes, size, 0);

		return got < 0 ? NULL : pd_elf_file_of((struct pd_text){ bytes, got });
	}

	struct pd_text mapping = pd_map_watched(fd, size);

	if (!mapping.bytes)
		return NULL;
	pin_headers(mapping, fd, unmapped);
	return survey(mapping, true);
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
	struct pd_elf_file *binary = fd < 0 ? NULL : map(fd, status.st_size);

	if (!binary)
		return NULL;
	binary->path = pd_format("%s", path);
	binary->status = binary->last_status = status;
	binary->fd = binary->is_mapped ? pd_spare_descriptor(fd) : -1;
	binary->generation = pd_inode_generation(fd);
	return binary;
}

static int reopen(const struct pd_elf_file *binary)
{
	return binary->fd >= 0 ? dup(binary->fd)
			       : pd_open_regular(binary->path, 0, &(struct stat){ 0 });
}

/* Read if it can be, since touching the mapping would double the memory that this takes. */
void pd_elf_file_copy_part(const struct pd_elf_file *binary, struct pd_text part,
			   struct pd_buf *copy)
{
	uintptr_t offset = (uintptr_t)part.bytes - (uintptr_t)binary->bytes.bytes;

	if (offset < binary->bytes.length && !binary->is_pinned &&
	    pread(binary->fd, pd_buf_room(copy, part.length), part.length, (off_t)offset) ==
		    (ssize_t)part.length)
		copy->length += part.length;
	else
		pd_put_text(copy, part);
}

/* Only from between the headers, which are copies. */
void pd_elf_file_page_out(const struct pd_elf_file *binary)
{
	const GElf_Ehdr *header = &binary->header;
	uint64_t page = getpagesize(), end = PD_MIN(header->e_shoff, binary->bytes.length) & -page;
	uint64_t start = (PD_MIN(header->e_phoff, end) + sizeof(*header) +
			  header->e_phnum * sizeof(GElf_Phdr) + page - 1) &
			 -page;

	if (binary->is_mapped && !binary->is_pinned && start < end)
		pd_page_out(binary->bytes.bytes + start, binary->bytes.bytes + end);
}

void pd_elf_file_copy(const struct pd_elf_file *binary, struct pd_buf *copy)
{
	pd_elf_file_copy_part(binary, binary->bytes, copy);
}

struct pd_build_id pd_elf_file_content_id(const struct pd_elf_file *binary)
{
	PD_AUTO_CLOSE int fd = reopen(binary);

	return pd_content_id_of_fd(fd);
}

static bool is_still_its_build(const struct pd_elf_file *binary)
{
	PD_AUTO_CLOSE int fd = reopen(binary);
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);
	struct pd_build_id id = pd_build_id_of_elf(elf);
	struct pd_fingerprint fingerprint = pd_fingerprint_of(elf);

	return !memcmp(id.bytes, binary->build_id.bytes, sizeof(id.bytes)) &&
	       !memcmp(&fingerprint, &binary->fingerprint, sizeof(fingerprint));
}

bool pd_elf_file_has_changed(struct pd_elf_file *binary)
{
	if (binary->has_changed || !binary->is_mapped)
		return binary->has_changed;

	enum pd_file_change change =
		pd_check_for_change(binary->fd, binary->path, &binary->last_status);

	return binary->has_changed = change == PD_CHANGED ||
				     (change == PD_MAY_HAVE_CHANGED && !is_still_its_build(binary));
}

/* The copy is checked before it takes the mapping's place, as libelf still trusts the headers. */
void pd_elf_file_pin(struct pd_elf_file *binary)
{
	size_t size = binary->bytes.length;
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (copy == MAP_FAILED)
		return;
	binary->is_pinned = pread(binary->fd, copy, size, 0) == (ssize_t)size &&
			    !pd_elf_file_has_changed(binary) &&
			    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
				   binary->bytes.bytes) != MAP_FAILED;
	if (!binary->is_pinned)
		munmap(copy, size);
}

void pd_elf_file_free(struct pd_elf_file *binary)
{
	elf_end(binary->elf);
	pd_close_at(&binary->fd);
	if (binary->is_mapped)
		munmap((void *)binary->bytes.bytes, binary->bytes.length);
	else
		free((void *)binary->bytes.bytes);
	free(binary->segments.items);
	free(binary->path);
	free(binary);
}
