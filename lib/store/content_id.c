#include "store/content_id.h"

#include "store/elf_section.h"
#include "store/identity.h"

#include <sys/stat.h>
#include <unistd.h>
#ifndef __clang_analyzer__ /* which would walk all of xxHash */
#define XXH_INLINE_ALL
#else
#define XXH_STATIC_LINKING_ONLY
#endif
#include <xxhash.h>

#define MARK "pdc1"
#define NOTE_NAME ".note.gnu.build-id"

enum {
	MARK_SIZE = sizeof(MARK) - 1,
	BLOCK = 64 << 10,
	/* The recorder waits for the id, so of a larger file it reads only what decides names. */
	WHOLE_FILE = 16 << 20,
	WHOLE_SECTION = 1 << 20,
	MOST_SECTIONS = 128,
	ALIGNMENT = 8,
};

bool pd_is_content_id(const struct pd_build_id *id)
{
	return !memcmp(id->bytes + PD_BUILD_ID_MAX - MARK_SIZE, MARK, MARK_SIZE);
}

struct hasher {
	XXH3_state_t state;
	uint64_t size;
	uint8_t *block;
	int fd;
	bool has_failed;
};

/* Of a range that is longer than `most`, blocks that are evenly spread. */
static void hash_range(struct hasher *hasher, uint64_t start, uint64_t size, uint64_t most)
{
	uint64_t step = size <= most ? BLOCK : size / (most / BLOCK);

	if (start > hasher->size || size > hasher->size - start)
		return;
	for (uint64_t at = 0; at < size && !hasher->has_failed; at += step) {
		ssize_t length = (ssize_t)PD_MIN(size - at, (uint64_t)BLOCK);

		hasher->has_failed =
			pread(hasher->fd, hasher->block, length, (off_t)(start + at)) != length;
		XXH3_128bits_update(&hasher->state, hasher->block, length);
	}
}

static void hash_sections(struct hasher *hasher, Elf *elf)
{
	const Elf_Scn *go_table = pd_section_next_named(elf, NULL, "gopclntab");
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header) &&
				  elf_ndxscn(scn) < MOST_SECTIONS;) {
		bool holds_names = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM ||
				   header.sh_type == SHT_STRTAB || scn == go_table;

		if (header.sh_type != SHT_NOBITS)
			hash_range(hasher, header.sh_offset, header.sh_size,
				   holds_names ? UINT64_MAX : WHOLE_SECTION);
	}
}

struct pd_build_id pd_content_id_of_fd(int fd)
{
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);
	struct pd_build_id id = { 0 };
	struct stat status;

	if (!elf || fstat(fd, &status))
		return id;
	PD_AUTO_FREE uint8_t *block = pd_resize(NULL, BLOCK, 1);
	struct hasher hasher = { .fd = fd, .size = status.st_size, .block = block };

	XXH3_128bits_reset_withSeed(&hasher.state, hasher.size);
	hash_range(&hasher, 0, hasher.size, WHOLE_FILE);
	if (hasher.size > WHOLE_FILE)
		hash_sections(&hasher, elf);

	XXH128_canonical_t hash;

	XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(&hasher.state));
	memcpy(id.bytes, hash.digest, sizeof(hash.digest));
	memcpy(id.bytes + sizeof(hash.digest), MARK, MARK_SIZE);
	id.length = hasher.has_failed ? 0 : PD_BUILD_ID_MAX;
	return id;
}

/* Appends a native struct of the file's class, in the file's byte order. */
static void put_converted(struct pd_buf *out, Elf *elf, const void *item, Elf_Type type)
{
	size_t size = gelf_fsize(elf, type, 1, EV_CURRENT);
	Elf_Data from = {
		.d_buf = (void *)item, .d_type = type, .d_size = size, .d_version = EV_CURRENT
	};
	PD_AUTO_FREE void *converted = pd_alloc(size, 1);
	Elf_Data to = { .d_buf = converted, .d_size = size, .d_version = EV_CURRENT };

	gelf_xlatetof(elf, &to, &from, elf_getident(elf, NULL)[EI_DATA]);
	pd_put(out, converted, size);
}

static void put_section(struct pd_buf *out, Elf *elf, GElf_Shdr wide)
{
	Elf32_Shdr narrow = { wide.sh_name,      wide.sh_type,   wide.sh_flags, wide.sh_addr,
			      wide.sh_offset,    wide.sh_size,   wide.sh_link,  wide.sh_info,
			      wide.sh_addralign, wide.sh_entsize };

	put_converted(out, elf, gelf_getclass(elf) == ELFCLASS64 ? (void *)&wide : &narrow,
		      ELF_T_SHDR);
}

static void put_header(struct pd_buf *out, Elf *elf, GElf_Ehdr wide)
{
	Elf32_Ehdr narrow = { { 0 },         wide.e_type,      wide.e_machine, wide.e_version,
			      wide.e_entry,  wide.e_phoff,     wide.e_shoff,   wide.e_flags,
			      wide.e_ehsize, wide.e_phentsize, wide.e_phnum,   wide.e_shentsize,
			      wide.e_shnum,  wide.e_shstrndx };

	memcpy(narrow.e_ident, wide.e_ident, EI_NIDENT);
	put_converted(out, elf, gelf_getclass(elf) == ELFCLASS64 ? (void *)&wide : &narrow,
		      ELF_T_EHDR);
}

/* Pads the tail, and gives the offset in the file of what comes next. */
static uint64_t align_tail(struct pd_buf *tail, uint64_t file_size)
{
	pd_put_repeated(tail, 0, -(file_size + tail->length) % ALIGNMENT);
	return file_size + tail->length;
}

static GElf_Shdr put_note(struct pd_buf *tail, Elf *elf, uint64_t file_size,
			  const struct pd_build_id *id)
{
	const uint32_t words[] = { sizeof(ELF_NOTE_GNU), id->length, NT_GNU_BUILD_ID };
	GElf_Shdr note = { .sh_type = SHT_NOTE,
			   .sh_offset = align_tail(tail, file_size),
			   .sh_size = sizeof(words) + sizeof(ELF_NOTE_GNU) + id->length,
			   .sh_addralign = sizeof(*words) };

	for (size_t i = 0; i < PD_COUNT(words); i++)
		put_converted(tail, elf, &words[i], ELF_T_WORD);
	pd_put(tail, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU));
	pd_put(tail, id->bytes, id->length);
	return note;
}

/* The tail is the note, new section names and new section headers. Nothing else moves. */
bool pd_id_stamp_make(struct pd_id_stamp *stamp, Elf *elf, uint64_t file_size,
		      const struct pd_build_id *id)
{
	struct pd_buf *tail = &stamp->tail;
	GElf_Ehdr header;
	size_t count;

	if (!gelf_getehdr(elf, &header) || elf_getshdrnum(elf, &count) ||
	    count + 3 >= SHN_LORESERVE)
		return false;
	PD_LOCAL(pd_section) old_names = pd_section_read(elf, elf_getscn(elf, header.e_shstrndx));
	GElf_Shdr note = put_note(tail, elf, file_size, id);
	GElf_Shdr names = { .sh_type = SHT_STRTAB, .sh_offset = align_tail(tail, file_size) };

	pd_put_text(tail, old_names.bytes);
	pd_put(tail, "\0" NOTE_NAME, 1 + sizeof(NOTE_NAME));
	note.sh_name = old_names.bytes.length + 1;
	names.sh_size = file_size + tail->length - names.sh_offset;

	header.e_shoff = align_tail(tail, file_size);
	header.e_shentsize = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
	header.e_shstrndx = PD_MAX(count, (size_t)1);
	header.e_shnum = header.e_shstrndx + 2;
	for (size_t i = 0; i < header.e_shstrndx; i++) {
		GElf_Shdr section = { 0 };

		gelf_getshdr(elf_getscn(elf, i), &section);
		put_section(tail, elf, section);
	}
	put_section(tail, elf, names);
	put_section(tail, elf, note);
	put_header(&stamp->header, elf, header);
	return true;
}

void pd_id_stamp_release(struct pd_id_stamp *stamp)
{
	pd_buf_release(&stamp->header);
	pd_buf_release(&stamp->tail);
}
