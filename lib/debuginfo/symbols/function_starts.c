/*
 * Stripping leaves .eh_frame, which still says where each function starts and ends.
 */
#include "base/cursor.h"
#include "debuginfo/symbols/elf_symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct frames {
	const struct pd_elf_file *binary;
	struct pd_text bytes;
	uint64_t address;
	struct pd_map encodings; /* by the offset of a CIE: 1 + its encoding of addresses */
};

static struct pd_cursor cursor_over(const struct frames *frames, const uint8_t *bytes, size_t size)
{
	return pd_cursor_over((struct pd_text){ (const char *)bytes, size },
			      pd_elf_file_is_swapped(frames->binary));
}

static uint64_t take_number(const struct frames *frames, struct pd_cursor *cursor, int encoding)
{
	bool is_64 = frames->binary->header.e_ident[EI_CLASS] == ELFCLASS64;

	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return is_64 ? pd_take_u64(cursor) : pd_take_u32(cursor);
	case DW_EH_PE_udata4:
		return pd_take_u32(cursor);
	case DW_EH_PE_sdata4:
		return (int32_t)pd_take_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return pd_take_u64(cursor);
	default:
		cursor->overrun = true;
		return 0;
	}
}

static int address_encoding(const struct frames *frames, const Dwarf_CIE *cie)
{
	struct pd_cursor data =
		cursor_over(frames, cie->augmentation_data,
			    cie->augmentation_data ? cie->augmentation_data_size : 0);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R') {
			int encoding = pd_take_u8(&data);

			return data.overrun ? DW_EH_PE_omit : encoding;
		}
		if (*letter == 'P')
			take_number(frames, &data, pd_take_u8(&data));
		else if (*letter == 'L')
			pd_take_u8(&data);
	}
	return DW_EH_PE_absptr;
}

static bool is_all_named(const struct pd_symtab *named, uint64_t start, uint32_t size)
{
	struct pd_valid_range valid = PD_VALID_EVERYWHERE;
	const struct pd_symbol *symbol = pd_symtab_find(named, start, &valid);

	return symbol && !symbol->is_label && valid.ahead >= size - 1;
}

static void add_function(struct pd_symtab *table, const struct pd_symtab *named,
			 const struct frames *frames, const Dwarf_FDE *fde)
{
	int encoding = (int)pd_map_get(&frames->encodings, fde->CIE_pointer) - 1;
	struct pd_cursor cursor = cursor_over(frames, fde->start, fde->end - fde->start);
	uint64_t start = take_number(frames, &cursor, encoding);
	uint64_t size = take_number(frames, &cursor, encoding);

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		start += frames->address + ((const char *)fde->start - frames->bytes.bytes);
	else if (encoding & 0xf0)
		return;
	if (!cursor.overrun && size && size <= UINT32_MAX && !is_all_named(named, start, size))
		PD_PUSH(table->symbols,
			(struct pd_symbol){ .start = start, .size = size, .text = PD_NAMELESS });
}

void pd_add_function_starts(struct pd_symtab *table, const struct pd_elf_file *binary,
			    const struct pd_symtab *named)
{
	GElf_Shdr header = { 0 };
	struct frames frames = { .binary = binary,
				 .bytes = pd_elf_section_named(binary, ".eh_frame", &header) };
	Elf_Data data = { .d_buf = (void *)frames.bytes.bytes, .d_size = frames.bytes.length };
	Dwarf_CFI_Entry entry;

	frames.address = header.sh_addr;
	for (Dwarf_Off at = 0, next; at < data.d_size; at = next) {
		int status = dwarf_next_cfi(binary->header.e_ident, &data, true, at, &next, &entry);

		if (status < 0)
			break;
		if (status) /* BOLT puts the old table after the zero that ends its own */
			next = at + sizeof(uint32_t);
		else if (dwarf_cfi_cie_p(&entry))
			pd_map_set(&frames.encodings, at,
				   1 + address_encoding(&frames, &entry.cie));
		else
			add_function(table, named, &frames, &entry.fde);
	}
	pd_map_release(&frames.encodings);
}
