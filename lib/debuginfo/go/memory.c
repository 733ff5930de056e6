#include "debuginfo/go/memory.h"

enum {
	MAX_SEGMENTS = 64
};

struct pd_memory pd_memory_of(const struct pd_elf_file *binary)
{
	struct pd_memory memory = { .binary = binary,
				    .word_size = gelf_getclass(binary->elf) == ELFCLASS64 ? 8 : 4,
				    .swap = pd_elf_file_is_swapped(binary) };
	GElf_Phdr header;

	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(binary->elf, i, &header); i++) {
		/* A copy that was slimmed ends early. */
		struct pd_cursor rest =
			pd_cursor_at(pd_cursor_over(binary->bytes, false), header.p_offset);
		struct pd_text bytes = pd_take(&rest, PD_MIN(header.p_filesz, rest.left));

		if (header.p_type == PT_LOAD)
			PD_PUSH(memory.segments, (struct pd_segment){ header.p_vaddr, bytes,
								      header.p_flags & PF_W });
	}
	return memory;
}

void pd_memory_release(struct pd_memory *memory)
{
	free(memory->segments.items);
	pd_map_release(&memory->relocated);
}

void pd_memory_relocate(struct pd_memory *memory)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Rela relocation;

	while ((section = pd_elf_next_section(memory->binary, section, &header)) &&
	       header.sh_type != SHT_RELA)
		;
	/* The first table is the loader's, and what has no symbol there is a plain address. */
	Elf_Data *data = elf_getdata(section, NULL);

	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		if (!GELF_R_SYM(relocation.r_info))
			pd_map_set(&memory->relocated, relocation.r_offset, relocation.r_addend);
}

struct pd_cursor pd_memory_at(const struct pd_memory *memory, uint64_t address)
{
	PD_EACH (segment, memory->segments)
		if (address - segment->address < segment->bytes.length)
			return pd_cursor_over(
				pd_text_after(segment->bytes, address - segment->address),
				memory->swap);
	return (struct pd_cursor){ 0 };
}

uint64_t pd_memory_word(const struct pd_memory *memory, uint64_t address, uint64_t index)
{
	address += index * memory->word_size;

	struct pd_cursor cursor = pd_memory_at(memory, address);
	uint64_t word = memory->word_size == 8 ? pd_take_u64(&cursor) : pd_take_u32(&cursor);

	return word ?: pd_map_get(&memory->relocated, address);
}
