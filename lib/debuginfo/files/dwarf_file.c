#include "debuginfo/files/dwarf_file.h"

/* It doubles as the table of section names. */
static const char names[PD_DWARF_SECTIONS + 1][24] = {
	[PD_DEBUG_FRAME] = ".debug_frame",   [PD_DEBUG_INFO] = ".debug_info",
	[PD_DEBUG_ABBREV] = ".debug_abbrev", [PD_DEBUG_ADDR] = ".debug_addr",
	[PD_DEBUG_LINE] = ".debug_line",     [PD_DEBUG_LINE_STR] = ".debug_line_str",
	[PD_DEBUG_RANGES] = ".debug_ranges", [PD_DEBUG_RNGLISTS] = ".debug_rnglists",
	[PD_DEBUG_STR] = ".debug_str",       [PD_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[PD_DWARF_SECTIONS] = ".shstrtab",
};

struct pd_dwarf_ahead {
	struct section_ahead {
		struct pd_stored_section stored;
		struct pd_section read;
		struct pd_task task;
	} sections[PD_DWARF_SECTIONS];
};

static bool is_for(enum pd_dwarf_section section, enum pd_dwarf_use use)
{
	return (section == PD_DEBUG_FRAME) == (use == PD_FOR_UNWINDING);
}

static void unpack_ahead(void *context)
{
	struct section_ahead *section = context;

	section->read = pd_section_unpack(section->stored);
}

struct pd_dwarf_ahead *pd_dwarf_ahead_new(const struct pd_elf_file *binary, struct pd_crew *crew)
{
	struct pd_dwarf_ahead *ahead = PD_NEW(pd_dwarf_ahead);

	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		struct section_ahead *section = &ahead->sections[i];

		section->stored = pd_section_as_stored(
			binary->elf, pd_section_next_named(binary->elf, NULL, names[i] + 1));
		if (section->stored.is_packed && is_for(i, PD_FOR_SOURCE))
			pd_task_start(&section->task, crew, PD_NEEDED_LATE, unpack_ahead, section);
	}
	return ahead;
}

void pd_dwarf_ahead_take(struct pd_dwarf_ahead *ahead, struct pd_dwarf_file *file)
{
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		pd_task_await(&ahead->sections[i].task);
		file->sections[i] = ahead->sections[i].read;
		ahead->sections[i].read = (struct pd_section){ 0 };
	}
}

void pd_dwarf_ahead_free(struct pd_dwarf_ahead *ahead)
{
	PD_LOCAL(pd_dwarf_file) unused = { 0 };

	pd_dwarf_ahead_take(ahead, &unused);
	free(ahead);
}

static void show(Elf *shown, unsigned name, uint32_t type, struct pd_text bytes)
{
	GElf_Shdr header = { .sh_name = name * sizeof(*names),
			     .sh_type = type,
			     .sh_size = bytes.length };
	Elf_Scn *section = elf_newscn(shown);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		pd_out_of_memory();
	data->d_buf = (void *)bytes.bytes;
	data->d_size = bytes.length;
	data->d_align = 1;
}

Dwarf *pd_dwarf_file_open(struct pd_dwarf_file *file, const struct pd_elf_file *binary,
			  enum pd_dwarf_use use)
{
	GElf_Ehdr header = binary->header;

	/*
	 * libelf gives the clone of a file with no sections no room for any, and then overruns it.
	 */
	if (!elf_nextscn(binary->elf, NULL))
		return NULL;
	header.e_shstrndx = 1;
	file->shown = elf_clone(binary->elf, ELF_C_EMPTY);
	if (!gelf_newehdr(file->shown, gelf_getclass(binary->elf)) ||
	    !gelf_update_ehdr(file->shown, &header))
		return NULL;
	show(file->shown, PD_DWARF_SECTIONS, SHT_STRTAB,
	     (struct pd_text){ (const char *)names, sizeof(names) });
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++) {
		if (is_for(i, use) && !file->sections[i].unpacked)
			file->sections[i] = pd_section_read_named(binary->elf, names[i] + 1);
		if (file->sections[i].bytes.length)
			show(file->shown, i, SHT_PROGBITS, file->sections[i].bytes);
	}
	/* A supplement may hold only strings, and libdw refuses a file with nothing else. */
	if (use == PD_FOR_SOURCE)
		show(file->shown, PD_DEBUG_FRAME, SHT_PROGBITS, PD_TEXT("\0\0\0\0"));
	file->dwarf = dwarf_begin_elf(file->shown, DWARF_C_READ, NULL);
	return file->dwarf;
}

void pd_dwarf_file_release(struct pd_dwarf_file *file)
{
	dwarf_end(file->dwarf);
	elf_end(file->shown);
	for (unsigned i = 0; i < PD_DWARF_SECTIONS; i++)
		pd_section_release(&file->sections[i]);
	*file = (struct pd_dwarf_file){ 0 };
}
