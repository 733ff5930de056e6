#include "debuginfo/unwind/eh_frame.h"

#include <gelf.h>

#define NAMES "\0.eh_frame_hdr\0.eh_frame"

enum {
	INDEX_NAME = 1,
	FRAMES_NAME = sizeof("\0.eh_frame_hdr"),
	SECTIONS = 4,
	ALIGNMENT = 8,
};

static Elf64_Shdr put_section(struct pd_buf *image, unsigned type, unsigned name,
			      struct pd_section_copy section)
{
	Elf64_Shdr header = { .sh_name = name,
			      .sh_type = type,
			      .sh_addr = section.address,
			      .sh_offset = image->length,
			      .sh_size = section.bytes.length };

	pd_put_text(image, section.bytes);
	pd_put_repeated(image, 0, -image->length % ALIGNMENT);
	return header;
}

void pd_eh_frame_open(struct pd_eh_frame *eh_frame, unsigned machine, struct pd_section_copy frames,
		      struct pd_section_copy index)
{
	struct pd_buf *image = &eh_frame->image;
	Elf64_Shdr sections[SECTIONS] = { 0 };

	*eh_frame = (struct pd_eh_frame){ 0 };
	pd_put_repeated(image, 0, sizeof(Elf64_Ehdr));
	sections[1] = put_section(image, SHT_STRTAB, 0,
				  (struct pd_section_copy){ .bytes = { NAMES, sizeof(NAMES) } });
	if (index.bytes.length)
		sections[2] = put_section(image, SHT_PROGBITS, INDEX_NAME, index);
	sections[3] = put_section(image, SHT_PROGBITS, FRAMES_NAME, frames);

	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = machine,
		.e_shoff = image->length,
		.e_shentsize = sizeof(*sections),
		.e_shnum = SECTIONS,
		.e_shstrndx = 1,
	};

	pd_put(image, sections, sizeof(sections));
	memcpy(image->bytes, &header, sizeof(header));
	eh_frame->elf = elf_memory(image->bytes, image->length);
	eh_frame->table = dwarf_getcfi_elf(eh_frame->elf);
}

void pd_eh_frame_release(struct pd_eh_frame *eh_frame)
{
	dwarf_cfi_end(eh_frame->table);
	elf_end(eh_frame->elf);
	pd_buf_release(&eh_frame->image);
}
