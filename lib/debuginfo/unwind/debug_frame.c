#include "debuginfo/unwind/debug_frame.h"

#define NAMES "\0.debug_frame"

static void show(Elf *shown, unsigned name, uint32_t type, struct pd_text bytes)
{
	GElf_Shdr header = { .sh_name = name, .sh_type = type, .sh_size = bytes.length };
	Elf_Scn *section = elf_newscn(shown);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		pd_out_of_memory();
	data->d_buf = (void *)bytes.bytes;
	data->d_size = bytes.length;
	data->d_align = 1;
}

void pd_debug_frame_open(struct pd_debug_frame *frame, const struct pd_elf_file *binary)
{
	GElf_Ehdr header = binary->header;

	header.e_shstrndx = 1;
	frame->section = pd_section_read_named(binary->elf, "debug_frame");
	frame->shown = elf_clone(binary->elf, ELF_C_EMPTY);
	if (!frame->section.bytes.length ||
	    !gelf_newehdr(frame->shown, gelf_getclass(binary->elf)) ||
	    !gelf_update_ehdr(frame->shown, &header))
		return;
	show(frame->shown, 0, SHT_STRTAB, (struct pd_text){ NAMES, sizeof(NAMES) });
	show(frame->shown, 1, SHT_PROGBITS, frame->section.bytes);
	frame->dwarf = dwarf_begin_elf(frame->shown, DWARF_C_READ, NULL);
}

void pd_debug_frame_release(struct pd_debug_frame *frame)
{
	dwarf_end(frame->dwarf);
	elf_end(frame->shown);
	pd_section_release(&frame->section);
}
