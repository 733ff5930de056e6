#include "store/identity.h"

#include "base/cursor.h"
#include "base/file.h"
#include "store/elf_section.h"

#include <endian.h>
#include <gelf.h>

enum {
	MAX_NOTES_SIZE = 1 << 20,
	MAX_NOTE_AREAS = 64,
};

__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

Elf *pd_elf_begin(int fd, Elf_Cmd how)
{
	Elf *elf = elf_begin(fd, how, NULL);

	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

void pd_elf_end_at(Elf **elf)
{
	elf_end(*elf);
}

static struct pd_build_id find_in_notes(struct pd_text notes, bool swap, size_t alignment)
{
	struct pd_cursor cursor = pd_cursor_over(notes, swap);

	while (cursor.left) {
		uint32_t owner_size = pd_take_u32(&cursor), size = pd_take_u32(&cursor);
		uint32_t type = pd_take_u32(&cursor);
		struct pd_text owner = pd_take(&cursor, owner_size);

		pd_take(&cursor, (cursor.left - notes.length) % alignment);
		struct pd_text value = pd_take(&cursor, size);

		if (type == NT_GNU_BUILD_ID && pd_text_equal(owner, PD_TEXT("GNU\0")))
			return pd_build_id_of(value.bytes, value.length);
		pd_take(&cursor, (cursor.left - notes.length) % alignment);
	}
	return (struct pd_build_id){ 0 };
}

static struct pd_build_id find_in_area(Elf *elf, uint64_t offset, uint64_t size, uint64_t alignment)
{
	const char *ident = elf_getident(elf, NULL);
	Elf_Data *data = size <= MAX_NOTES_SIZE && offset <= INT64_MAX
				 ? elf_getdata_rawchunk(elf, (int64_t)offset, size, ELF_T_BYTE)
				 : NULL;

	if (!ident || !data)
		return (struct pd_build_id){ 0 };
	return find_in_notes((struct pd_text){ data->d_buf, data->d_size },
			     (ident[EI_DATA] == ELFDATA2MSB) != (BYTE_ORDER == BIG_ENDIAN),
			     alignment == 8 ? 8 : 4);
}

/* A DWARF 5 supplementary file has no note. What links to it repeats its checksum. */
static struct pd_build_id id_as_supplement(Elf *elf)
{
	PD_LOCAL(pd_section) section = pd_section_read_named(elf, "debug_sup");
	struct pd_debug_sup link = pd_debug_sup_parse(section.bytes);

	return link.is_supplement ? link.id : (struct pd_build_id){ 0 };
}

struct pd_build_id pd_build_id_of_elf(Elf *elf)
{
	struct pd_build_id id = { 0 };
	GElf_Shdr section;
	GElf_Phdr segment;
	int areas = 0;

	/* Sections first: a debug file's segments describe the file that it was split from. */
	for (Elf_Scn *scn = NULL; !id.length && (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &section) && section.sh_type == SHT_NOTE &&
		    areas++ < MAX_NOTE_AREAS)
			id = find_in_area(elf, section.sh_offset, section.sh_size,
					  section.sh_addralign);
	for (int i = 0; !id.length && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE && areas++ < MAX_NOTE_AREAS)
			id = find_in_area(elf, segment.p_offset, segment.p_filesz, segment.p_align);
	return id.length ? id : id_as_supplement(elf);
}

struct pd_build_id pd_build_id_of_fd(int fd)
{
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);

	return pd_build_id_of_elf(elf);
}

/* The kernel shows notes in this machine's byte order, aligned to 4. */
static struct pd_build_id find_in_notes_file(const char *path)
{
	PD_LOCAL(pd_buf) notes = { 0 };

	pd_read_file(path, &notes);
	return find_in_notes(pd_buf_text(&notes), false, 4);
}

struct pd_build_id pd_build_id_of_running_kernel(void)
{
	return find_in_notes_file("/sys/kernel/notes");
}

struct pd_build_id pd_build_id_of_running_module(struct pd_text name)
{
	PD_AUTO_FREE char *path =
		pd_format("/sys/module/%.*s/notes/.note.gnu.build-id", PD_TEXT_ARGS(name));

	if (!name.length || memchr(name.bytes, '/', name.length))
		return (struct pd_build_id){ 0 };
	return find_in_notes_file(path);
}
